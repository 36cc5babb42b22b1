#pragma once

#include "registry-schema/plugins/plugin.hpp"
#include "registry-schema/plugins/plugin_document.hpp"
#include "support/files/source_tree.hpp"
#include "support/reporter.hpp"

namespace skills {

/// One version of a plugin, ready to be published.
struct Submission {
  PluginListing listing;
  /// The publisher sets `archive`, and `date` if it is left at zero.
  PublishedVersion release;
  /// What the archive will hold.
  FileTree files;
};

/// Gathers a plugin's folder. Its `.claude-plugin/plugin.json` is written anew where that is needed for the
/// archive to hold exactly `plugin`, at its root: set the name and version in `plugin.manifest` first, if
/// they differ. Throws `Refused` for a name that a registry cannot hold, or a version that is not a semantic
/// one.
Submission prepareSubmission(SourceTree& tree, const Plugin& plugin, Reporter& reporter);

}  // namespace skills

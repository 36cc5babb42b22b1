#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/files/source_tree.hpp"

namespace skills {

/// What the marketplace.json and plugin.json at a source's base say of its skills.
struct ManifestSkills {
  /// In the order of `npx skills`, with repeats.
  std::vector<RelativePath> folders;
  /// The name of the plugin that a folder belongs to.
  std::map<RelativePath, std::string> plugins;
  std::vector<std::string> warnings;
};

/// Only plugins that hold one of `skillFolders` are read, so that the others' manifests are never fetched.
ManifestSkills readManifestSkills(SourceTree& tree, const RelativePath& base,
                                  const std::vector<RelativePath>& skillFolders);
/// The files that `readManifestSkills` may read.
std::vector<RelativePath> manifestsAbove(SourceTree& tree, const RelativePath& base,
                                         const std::vector<RelativePath>& skillFolders);

}  // namespace skills

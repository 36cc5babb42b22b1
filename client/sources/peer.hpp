#pragma once

#include <string>
#include <string_view>

#include "client/model/locked_plugin.hpp"
#include "support/files/source_tree.hpp"
#include "support/process/environment.hpp"

namespace skills {

class JsonReader;

/// A plugin's source in the terms of `npx skills`, for its locks and for `--json`.
struct PeerSource {
  /// `sourceType`: "github", "gitlab", "git", "local", "well-known" or "node_modules". The peer has no word
  /// for "marketplace" and "download".
  std::string type;
  std::string source;
  /// `sourceUrl`. Empty, and null in JSON, where a project's lock has none.
  std::string url;
};

/// Pass an empty `projectRoot` outside a project.
PeerSource peerSourceOf(const LockedPlugin& plugin, const Path& projectRoot);

/// The source of an entry in that tool's lock. `root` is the project's or the home folder.
Source sourceOfPeerEntry(const JsonReader& entry, const Path& root, const Environment& environment);

/// For an address that another tool recorded as git's, whatever it looks like.
Source parseGitAddress(const std::string& url, const std::string& ref);

/// The `computedHash` that `npx skills` gives a folder of a source.
std::string peerHashOf(SourceTree& tree, const RelativePath& folder);

/// Sorts, bytewise, as JavaScript's `localeCompare` sorts `path` in the root locale.
std::string peerCollationKey(std::string_view path);

}  // namespace skills

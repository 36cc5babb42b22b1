#pragma once

#include <string>

#include "client/project/family.hpp"

namespace skills {

/// A family's source in the terms of `npx skills`, for its locks and for `--json`.
struct PeerSource {
  /// `sourceType`: "github", "gitlab", "git", "local", "well-known" or "node_modules". The peer has no word
  /// for "marketplace" and "download".
  std::string type;
  std::string source;
  /// `sourceUrl`. Empty, and null in JSON, where a project's lock has none.
  std::string url;
};

/// Pass an empty `projectRoot` outside a project.
PeerSource peerSourceOf(const Family& family, const fs::path& projectRoot);

}  // namespace skills

#pragma once

#include <string>
#include <vector>

#include "client/cli/command.hpp"
#include "index/publisher.hpp"

namespace skills {

/// A change to what is published, by the registry's owner or by a plugin's team.
struct Amendment {
  /// "yank", "unyank", "revoke", "deprecate" or "undeprecate".
  std::string action;
  std::string name;
  /// A version or a range. Empty for all.
  std::string versions;
  std::string reason;
  std::string successor;
};

/// From "NAME" or "NAME@VERSIONS", with --reason and --successor. Throws a `Usage` error if they do not suit
/// the action.
Amendment parseAmendment(const std::string& action, const std::string& word, const Arguments& arguments);
/// Returns a line on each version.
std::vector<std::string> applyAmendment(const Amendment& amendment, Publisher& publisher);

}  // namespace skills

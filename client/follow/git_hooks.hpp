#pragma once

#include <string>
#include <vector>

#include "client/follow/records.hpp"

/// Has git call `install --auto` whenever it changes a checkout.
namespace skills {

/// The value of `--caller` in those hooks.
constexpr const char* gitCaller = "git";

struct GitCoverage {
  /// Where the hooks are, for a message.
  std::string place;
  /// The events whose hook is someone else's, and the line that each would need.
  std::vector<std::string> taken;
  std::string line;
  /// Whether a pull, a branch switch, a rebase and a reset reach us.
  bool coversChanges = true;
};

/// Writes over no file. What it wrote goes into `record`.
GitCoverage addGitHooks(const GitFolders& git, const Environment& environment, CloneRecord& record);

/// Returns the hooks that stay, as someone has edited them.
std::vector<Path> removeGitHooks(const GitFolders& git, const Environment& environment,
                                 const CloneRecord& record);

/// False once a hook manager has pointed git elsewhere.
bool gitCallsUs(const GitFolders& git, const Environment& environment);

}  // namespace skills

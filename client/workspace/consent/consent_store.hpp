#pragma once

#include <optional>
#include <set>
#include <string>

#include "client/model/installation.hpp"
#include "client/model/scope.hpp"
#include "client/workspace/repository.hpp"
#include "support/digest.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// Where the state folder keeps what this user has agreed to in one repository, with all of its branches and
/// worktrees, or in one other scope. Each agreement is a file of its own, so two worktrees never write the
/// same. Nothing is created here.
class ConsentStore {
 public:
  ConsentStore(const Scope& scope, const Environment& environment);

  bool exists() const;
  std::set<Digest> contents() const;
  Path agreedFolder() const { return folder_ / "agreed"; }
  Path fileOf(const Digest& content) const { return agreedFolder() / content.hex(); }
  Path grantsFolder(const std::string& site) const { return folder_ / "grants" / Digest::of(site).hex(); }
  /// Names the grants of what was last installed at `place`. Versions that differ only in a command have the
  /// same files.
  Path currentGrantsFile(const Path& place) const {
    return folder_ / "current" / Digest::of(place.string()).hex();
  }
  /// It gives the format's version, and the sign by which a repository is known after a move.
  DocumentChange label() const;

 private:
  Path key_;
  Path folder_;
};

}  // namespace skills

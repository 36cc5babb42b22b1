#pragma once

#include <string>
#include <vector>

#include "client/model/records.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// When the registries were last asked about one scope, and what came of it that the user was not yet told.
/// Its loss costs one more check.
class RecallWatch {
 public:
  RecallWatch(const Environment& environment, const Scope& scope);

  /// True once an hour, or if another command has seen a revocation since, and never on a machine that has
  /// used no registry.
  bool takeTurn() const;
  /// Asks the registries, and takes out what they have revoked. A laptop is often offline, so only a run by
  /// hand says that one did not answer.
  void check(bool tellsOfSilence) const;
  std::vector<std::string> takeNews() const;

 private:
  const Environment& environment_;
  Scope scope_;
  Path file_;
};

}  // namespace skills

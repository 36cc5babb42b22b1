#pragma once

#include <vector>

#include "client/operations/change.hpp"

namespace skills {

/// A change, planned down to the files. Making one writes nothing.
struct Proposal {
  Plan plan;
  /// Every family of the scope afterwards.
  std::vector<Family> outcome;
};

/// `overwriteOccupied` is the user's consent to displace what `Plan::needsConsent` asked about.
Proposal propose(Change& change, bool overwriteOccupied = false);

/// The plan as people read it. Empty if nothing changes.
std::vector<StyledText> describeProposal(const Change& change, const Proposal& proposal);

/// Prints the plan, asks on a terminal unless `--yes`, applies it unless `--dry-run`, and says where backups
/// went. Families that a conflict holds back stay as they are: see `requireNoneHeldBack`.
Proposal carryOut(Change& change, Proposal proposal);

/// `propose`, `carryOut` and `requireNoneHeldBack`.
Proposal commit(Change& change);

/// Throws `conflictError` if the plan holds a family back.
void requireNoneHeldBack(const Change& change, const Proposal& proposal);
/// A `Refused` error with the places of the conflicts and the ways out.
Error conflictError(const Workspace& workspace, const std::vector<HeldBackFamily>& heldBack);

/// The plan for `--json`: `{dryRun, plugins: [{plugin, source, from, to, change, skills, extras}], …}`.
Json proposalToJson(const Change& change, const Proposal& proposal);

}  // namespace skills

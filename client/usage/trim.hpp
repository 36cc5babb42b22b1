#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/reconcile/target.hpp"
#include "client/usage/report.hpp"
#include "client/workspace/part_finder.hpp"

/// Makes the agents' lists fit, at the expense of what is used least.
namespace skills {

struct TrimChange {
  enum class Action { Manual, Off };

  Action action = Action::Manual;
  /// One, or all of a plugin that can only be turned off as a whole. They point into the report.
  std::vector<const UsageRow*> rows;
  bool isWholePlugin = false;
  /// The lists do not fit without it. The others are unused, and merely offered.
  bool isNeeded = false;

  std::size_t tokens = 0;
  /// "kit:pdf", "kit:commands/ship" or "kit".
  std::string name() const;
};

class Trim {
 public:
  /// `workspace` is the report's scope. With `isPersonal`, no file that git tracks is to change.
  Trim(Workspace& workspace, const UsageReport& report, bool isPersonal);

  /// What is worth least comes first.
  const std::vector<TrimChange>& proposal() const { return proposal_; }
  /// What an agent's list would need, uncut, after those changes.
  std::size_t wantedAfter(const AgentUsage& agent, const std::vector<TrimChange>& changes) const;
  void select(const std::vector<TrimChange>& changes, Request& request);

 private:
  /// The agents, by the label of a part, in which an action has no effect.
  using Failures = std::set<std::pair<std::string, std::string>>;

  Named find(const UsageRow& row) const;
  bool isFromAbove(const UsageRow& row) const;
  bool works(const UsageRow& row, TrimChange::Action action, bool isWhole, const std::string& agent) const;
  const Failures& failuresOf(const LockedPlugin& plugin, TrimChange::Action action, bool isWhole) const;
  std::vector<TrimChange> candidatesFor(const AgentUsage& agent) const;
  std::size_t savingOf(const TrimChange& change, const std::string& agent) const;

  Workspace& workspace_;
  const UsageReport& report_;
  bool isPersonal_;
  std::optional<Workspace> global_;
  mutable std::map<std::tuple<const LockedPlugin*, TrimChange::Action, bool>, Failures> failures_;
  std::vector<TrimChange> proposal_;
};

}  // namespace skills

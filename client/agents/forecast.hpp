#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/agents/loading.hpp"

namespace skills {

/// What a change of its skills would do to an agent's list.
struct ListForecast {
  std::string agent;
  ListBudget budget;
  /// The names of the new entries that would be cut, and of those that were whole so far and would no longer
  /// be.
  std::vector<std::string> cut;
  std::vector<std::string> pushedOut;
  /// Whether the model would still see their names.
  bool namesAll = true;

  bool fits() const { return cut.empty() && pushedOut.empty(); }
  /// Completes "In AGENT, ...".
  std::string text() const;
};

/// One part on its way to an agent, in a scope.
struct ArrivingPart {
  Part::Kind kind = Part::Kind::Skill;
  std::string name;  ///< A skill's folder, or what a command is called by.
  const SkillFacts* facts = nullptr;
  /// Set if the agent loads it as a part of that plugin.
  std::string plugin;
  bool isListed = true;
};

/// Each of `arriving` takes the place of an entry of its name. `leaving` has the names of others that go.
ListForecast forecastList(AgentView view, const std::vector<ArrivingPart>& arriving,
                          const std::set<std::string>& leaving, const Scope& scope,
                          const Environment& environment);

}  // namespace skills

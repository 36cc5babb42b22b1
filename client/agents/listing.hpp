#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/agents/agent_settings.hpp"
#include "client/agents/agent_table.hpp"
#include "client/agents/seen_skill.hpp"

/// How an agent fits its skills into the list that its model gets with every request.
namespace skills {

/// The room for that list under one model and the user's settings. Sizes are in the agent's own unit.
struct ListBudget {
  ListRule::Style style = ListRule::Style::Whole;
  /// Empty where the size does not depend on it.
  std::string model;
  std::size_t size = 0;
  /// What the agent's own skills take before any other.
  std::size_t reserved = 0;
  std::size_t longestText = 0;
  bool sendsDescriptions = true;
  /// By name. Claude Code describes the highest first.
  std::map<std::string, double> ranks;
  /// What the list takes, and what it would take uncut.
  std::size_t used = 0;
  std::size_t wanted = 0;

  bool isLimited() const { return style != ListRule::Style::Whole; }
  /// "30,000 characters with claude-opus-5-6".
  std::string text() const;
  /// "412 tokens".
  std::string amount(std::size_t units) const;
};

/// An empty `model` stands for the one that the agent would start with.
ListBudget listBudgetOf(const Agent& agent, const AgentSettings& settings, const std::string& model,
                        const Environment& environment);

/// Decides what the model is shown of each of `entries`, which are in the order in which the agent found
/// them.
void fitList(const Agent& agent, ListBudget& budget, std::vector<SeenSkill*> entries);

}  // namespace skills

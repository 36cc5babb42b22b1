#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

namespace skills {

/// What one user has turned off or on of a team's plugin.
struct PersonalSwitches {
  static constexpr const char* all = "*";

  /// Whether it is on, by part, such as "skills/pdf", and by agent. Either can be `all`.
  std::map<std::string, std::map<std::string, bool>> choices;

  /// The parts that only an explicit call is to reach.
  std::set<std::string> manual;

  bool empty() const { return choices.empty() && manual.empty(); }
  bool isAllOff() const {
    return choices.size() == 1 && choices.contains(all) &&
           choices.at(all) == std::map<std::string, bool>{{all, false}};
  }
  /// The narrowest choice counts. Empty leaves it to the team.
  std::optional<bool> isOn(const std::string& part, const std::string& agent) const {
    for (const std::string& partKey : {part, std::string(all)}) {
      const auto byAgent = choices.find(partKey);
      for (const std::string& agentKey : {agent, std::string(all)}) {
        if (byAgent != choices.end() && byAgent->second.contains(agentKey)) {
          return byAgent->second.at(agentKey);
        }
      }
    }
    return std::nullopt;
  }

  /// Takes back that choice, and each that it covers.
  void clear(const std::string& part, const std::string& agent) {
    for (auto& [partKey, byAgent] : choices) {
      const bool isCovered = part == all || partKey == part;
      std::erase_if(byAgent,
                    [&](const auto& each) { return isCovered && (agent == all || each.first == agent); });
    }
    std::erase_if(choices, [](const auto& each) { return each.second.empty(); });
  }

  bool operator==(const PersonalSwitches&) const = default;
};

}  // namespace skills

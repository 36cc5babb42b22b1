#include "client/present/shares.hpp"

#include <fmt/format.h>

#include <functional>

#include "client/agents/agent_table.hpp"
#include "client/parts/part_kind.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Values by key, in the order in which the keys came.
using Groups = std::vector<std::pair<std::string, std::vector<std::string>>>;

void addToGroup(Groups& groups, const std::string& key, const std::string& value) {
  auto* group = findIf(groups, [&](const auto& each) { return each.first == key; });
  addOnce((group != nullptr ? *group : groups.emplace_back(key, std::vector<std::string>())).second, value);
}

std::string countParts(const LockedPlugin& plugin, const std::function<bool(const Part&)>& arrives) {
  std::vector<std::string> counts;
  using enum Part::Kind;
  for (const auto& [kind, noun] : {std::pair{Skill, "skill"},
                                   {Command, "command"},
                                   {Subagent, "subagent"},
                                   {Rule, "rule"},
                                   {Server, "MCP server"}}) {
    if (const auto count = std::ranges::count_if(plugin.partsOf(kind), arrives); count > 0) {
      counts.push_back(countOf(static_cast<std::size_t>(count), noun));
    }
  }
  return join(counts, ", ");
}

std::string shareOf(const std::string& agent, const PlannedPlugin& planned, const LockedPlugin& plugin) {
  const auto arrives = [&](const Part& part) {
    const auto omitsIt = [&](const Omission& each) {
      return each.agent == agent && each.what == kindOf(part).label(part);
    };
    return (plugin.outputOf(part).isAgreed() || !part.needsConsent()) &&
           contains(kindOf(part).agentsOf(plugin, part), agent) &&
           std::ranges::none_of(planned.omissions, omitsIt);
  };
  std::vector<std::string> counts{countParts(plugin, arrives)};
  std::erase(counts, "");
  if (plugin.hooks() != nullptr && arrives(*plugin.hooks())) {
    const Json runs = Json::parse(plugin.outputOf(*plugin.hooks()).runnable.value_or(Runnable()).definition);
    if (runs.contains("hooks") || runs.contains("frontmatter")) {
      counts.emplace_back("its hooks");
    }
    for (const auto& [key, phrase] : {std::pair{"lspServers", "its LSP servers"}, {"bin", "its programs"}}) {
      if (runs.contains(key) && loadsIntact(plugin, agent)) {
        counts.emplace_back(phrase);
      }
    }
  }
  if (loadsIntact(plugin, agent)) {
    return "the plugin as one folder" + (counts.empty() ? "" : ", with " + join(counts, ", "));
  }
  return counts.empty() ? "nothing" : join(counts, ", ");
}

std::string lacksOf(const std::string& agent, const PlannedPlugin& planned) {
  Groups byReason;
  for (const Omission& omission : planned.omissions) {
    if (omission.agent == agent) {
      addToGroup(byReason, omission.reason, omission.what);
    }
  }
  return join(
      mapped(byReason,
             [](const auto& each) { return fmt::format("{} ({})", join(each.second, ", "), each.first); }),
      "; ");
}

/// The agents that load this part, if it is a whole plugin's folder. Its place names none.
std::vector<std::string> readersOfFolder(const PlannedPlugin& planned, const PlannedPart& part) {
  const std::optional<LockedPlugin>& plugin =
      part.change == PartChange::Dropped ? planned.before : planned.after;
  const Part* folder = plugin ? plugin->files() : nullptr;
  if (!plugin || folder == nullptr || kindOf(*folder).label(*folder) != part.name) {
    return {};
  }
  return filtered(plugin->agents, [&](const std::string& agent) { return loadsIntact(*plugin, agent); });
}

}  // namespace

std::string summarise(const PlannedPlugin& planned) {
  std::vector<std::string> phrases;
  std::vector<std::string> agents;
  using enum PartChange;
  for (const auto& [mark, changes] :
       {std::pair{"+", std::vector{Added}}, {"~", {Changed, Merged, Replaced}}, {"-", {Dropped}}}) {
    std::vector<std::string> names;
    for (const PlannedPart& part : planned.parts) {
      if (contains(changes, part.change)) {
        addOnce(names, part.name);
        append(agents, readersOfFolder(planned, part));
        for (const PlannedPlace& place : part.places) {
          append(agents,
                 place.action == PlannedPlace::Action::Keep ? std::vector<std::string>() : place.agents);
        }
      }
    }
    if (!names.empty()) {
      phrases.push_back(fmt::format("{} {}", mark, foldedList(names, 4)));
    }
  }
  if (!planned.before && planned.after) {
    // Most parts of a whole plugin have no place of their own.
    std::vector<std::string> arriving{
        foldedList(mapped(planned.after->skills(), &Part::name), 4),
        countParts(*planned.after, [](const Part& part) { return !part.isSkill(); })};
    std::erase(arriving, "");
    phrases = arriving.empty() ? phrases : std::vector{"+ " + join(arriving, "; ")};
    agents = planned.after->agents;
  }
  sortAgents(agents);
  return join(phrases, "; ") +
         (phrases.empty() || agents.empty() ? "" : " (" + foldedList(agentNames(agents), 6) + ")");
}

std::string summariseLacks(const PlannedPlugin& planned) {
  Groups byAgent;
  for (const Omission& omission : planned.omissions) {
    addToGroup(byAgent, omission.agent, omission.what);
  }
  Groups byLack;
  for (const auto& [agent, lacks] : byAgent) {
    addToGroup(byLack, foldedList(lacks, 2), agent);
  }
  std::vector<std::string> phrases = mapped(byLack, [](const auto& each) {
    return fmt::format("not for {}: {}", join(agentNames(each.second), ", "), each.first);
  });
  if (std::ranges::any_of(planned.omissions, [](const Omission& each) {
        return each.reason.find("--wider-subagents") != std::string::npos;
      })) {
    phrases.emplace_back("--wider-subagents gives those subagents with all of the agent's tools");
  }
  if (!planned.unused.empty()) {
    phrases.push_back(
        fmt::format("keys and files not used: {} (--verbose names them)", planned.unused.size()));
  }
  return join(phrases, "; ");
}

std::vector<std::string> describeShares(const PlannedPlugin& planned, const LockedPlugin& plugin) {
  if (planned.omissions.empty() && plugin.parts.size() == plugin.skills().size()) {
    return {};
  }
  Groups shares;
  Groups lacks;
  for (const std::string& agent : plugin.agents) {
    addToGroup(shares, shareOf(agent, planned, plugin), agent);
    if (const std::string lack = lacksOf(agent, planned); !lack.empty()) {
      addToGroup(lacks, lack, agent);
    }
  }
  std::vector<std::string> lines;
  for (const auto& [share, agents] : shares) {
    lines.push_back(
        fmt::format("{} {} {}", join(agentNames(agents), ", "), agents.size() == 1 ? "gets" : "get", share));
  }
  for (const auto& [lack, agents] : lacks) {
    lines.push_back(fmt::format("{} {} not get {}", join(agentNames(agents), ", "),
                                agents.size() == 1 ? "does" : "do", lack));
  }
  return lines;
}

}  // namespace skills

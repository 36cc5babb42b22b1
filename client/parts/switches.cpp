#include "client/parts/switches.hpp"

#include <fmt/format.h>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/parts/extras.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string listedNameOf(const FamilySkill& skill, const Agent& agent) {
  return agent.listedName(skill.folder.text(), skill.renamed ? skill.folder.text() : skill.name);
}

/// The real paths of the folders that an agent reads in this scope.
std::vector<fs::path> foldersReadBy(std::string_view agentKey, const Scope& scope,
                                    const Environment& environment) {
  std::vector<fs::path> folders;
  if (const auto destination = destinationOf(agentKey, scope, environment)) {
    folders.push_back(realPath(*destination));
  }
  for (const ReadFolder& folder : requireAgent(agentKey).reads) {
    const bool global = folder.base == ReadFolder::Base::Machine;
    if (global == (scope.kind == Scope::Kind::Global) && !environment.get(folder.unlessVariable)) {
      folders.push_back(
          realPath(global ? expandAgentPath(folder.path, environment) : scope.root / folder.path));
    }
  }
  return folders;
}

/// The enabled agents that would lose the skill if the copies of `parked` went.
std::vector<std::string> deprivedBy(const std::vector<std::string>& parked, const FamilySkill& skill) {
  std::vector<std::string> deprived;
  for (const std::string& agentKey : parked) {
    if (!contains(skill.disabled, agentKey)) {
      deprived.push_back(agentKey);
    }
  }
  return deprived;
}

/// A rule for the user's own file. In a project it names the path, to leave other projects alone.
Json ruleFor(const Family& family, const FamilySkill& skill, std::string_view agentKey, const Scope& scope,
             const Environment& environment) {
  if (scope.kind == Scope::Kind::Global) {
    return {{"name", listedNameOf(skill, requireAgent(agentKey))}, {"enabled", false}};
  }
  const fs::path folder =
      family.link ? realPath(fs::path(family.source.location) / skill.path.text())
                  : realPath(requireDestination(agentKey, scope, environment)) / skill.folder.text();
  return {{"path", (folder / skillFileName).string()}, {"enabled", false}};
}

}  // namespace

std::optional<Setting> offSwitchSetting(const Family& family, const FamilySkill& skill,
                                        std::string_view agentKey, const Scope& scope,
                                        const Environment& environment) {
  const Agent& agent = requireAgent(agentKey);
  if (!agent.offSwitch) {
    return std::nullopt;
  }
  const OffSwitch& offSwitch = *agent.offSwitch;
  auto setting = agent.settings.locate(
      offSwitch.style == OffSwitch::Style::Rules ? globalScope(environment) : scope, environment);
  if (!setting) {
    return std::nullopt;
  }
  setting->label = fmt::format("off switch of {} for {}", skill.folder.text(), agentKey);
  setting->keys = offSwitch.keys;
  if (offSwitch.style == OffSwitch::Style::Map) {
    setting->keys.push_back(listedNameOf(skill, agent));
    setting->value = compactJson(offSwitch.off);
  } else {
    setting->shape = Setting::Shape::Element;
    setting->value = compactJson(offSwitch.style == OffSwitch::Style::List
                                     ? Json(listedNameOf(skill, agent))
                                     : ruleFor(family, skill, agentKey, scope, environment));
  }
  return setting;
}

std::vector<std::string> copiesReadBy(std::string_view reader, const FamilySkill& skill, const Scope& scope,
                                      const Environment& environment) {
  const auto folders = foldersReadBy(reader, scope, environment);
  std::vector<std::string> copies;
  for (const std::string& agentKey : skill.agents) {
    const auto destination = destinationOf(agentKey, scope, environment);
    if (destination && contains(folders, realPath(*destination))) {
      copies.push_back(agentKey);
    }
  }
  return copies;
}

std::vector<std::string> parkedAgents(const FamilySkill& skill, const Scope& scope,
                                      const Environment& environment) {
  std::vector<std::string> parked;
  for (const std::string& agentKey : skill.disabled) {
    if (requireAgent(agentKey).offSwitch) {
      continue;
    }
    const auto copies = copiesReadBy(agentKey, skill, scope, environment);
    if (deprivedBy(copies, skill).empty()) {
      append(parked, copies);
    }
  }
  sortAgents(parked);
  return parked;
}

void requireSwitchable(const FamilySkill& skill, const Scope& scope, const Environment& environment) {
  for (const std::string& agentKey : skill.disabled) {
    const auto deprived = deprivedBy(copiesReadBy(agentKey, skill, scope, environment), skill);
    if (requireAgent(agentKey).offSwitch || deprived.empty()) {
      continue;
    }
    const fs::path folder = requireDestination(deprived.front(), scope, environment) / skill.folder.text();
    throw Error(
        ExitCode::Refused,
        fmt::format("{} has no switch, so {} is off for it only while {} is parked, and {} reads that too",
                    agentKey, skill.folder.text(), environment.display(folder), join(deprived, " and ")),
        fmt::format("name them together: -a {} {}", agentKey, join(deprived, " ")));
  }
}

std::string invocationOf(std::string_view agentKey, const FamilySkill& skill) {
  const Agent& agent = requireAgent(agentKey);
  return agent.invoke.empty() ? "" : agent.invoke + printableLine(listedNameOf(skill, agent));
}

}  // namespace skills

#include "client/parts/part_kind.hpp"

#include <fmt/format.h>

#include "client/agents/agent_table.hpp"
#include "client/model/records.hpp"
#include "client/parts/prompts/foreign_prompts.hpp"
#include "client/parts/skills/skill.hpp"
#include "support/collections.hpp"
#include "support/http/credentials.hpp"
#include "support/json/json.hpp"
#include "support/text/glob.hpp"
#include "support/text/text.hpp"

namespace skills {

const std::vector<const PartKind*>& partKinds() {
  static const std::vector kinds{&skillParts(), &serverParts(), &commandParts(), &subagentParts(),
                                 &ruleParts(),  &hookParts(),   &fileParts()};
  return kinds;
}

const PartKind& kindOf(const Part& part) {
  return *partKinds().at(static_cast<std::size_t>(part.kind));
}

std::string keyOf(const Part& part) {
  return kindOf(part).lockKey() + ("/" + part.name);
}

std::string shortKeyOf(const Part& part) {
  return part.isHooks() ? kindOf(part).lockKey()
                        : kindOf(part).lockKey() + ("/" + (part.isPrompt() ? bareNameOf(part) : part.name));
}

bool isAmongKeys(const std::vector<std::string>& words, const Part& part) {
  return !part.isSkill() && std::ranges::any_of(words, [&](const std::string& word) {
    return word.starts_with(kindOf(part).lockKey()) &&
           (word == keyOf(part) || word == shortKeyOf(part) ||
            (contains(word, '/') && matchesGlob(word, shortKeyOf(part))));
  });
}

std::string callNameOf(const Part& part) {
  return part.isPrompt() ? replaceAll(bareNameOf(part), "/", ":") : part.name;
}

std::vector<std::string> showRuns(const LockedPlugin& plugin, const Part& part) {
  return mapped(kindOf(part).describeRuns(plugin, part), withoutCredentials);
}

bool dropUnusedParts(LockedPlugin& plugin) {
  auto used = filtered(plugin.parts, [&](const Part& part) { return kindOf(part).isUsed(plugin, part); });
  const bool drops = used.size() < plugin.parts.size();
  plugin.parts = std::move(used);
  return drops;
}

Installation layOutParts(const LockedPlugin& plugin, std::span<const Part> parts, const Scope& scope,
                         const Environment& environment) {
  Installation installation{.id = plugin.id, .copy = plugin.copy};
  if (plugin.owner == Owner::Global) {
    installation.settings = projectSwitchesOf(plugin, parts, scope, environment);
    return installation;
  }
  for (const Part& part : parts) {
    kindOf(part).layOut(plugin, part, scope, environment, installation);
  }
  dropRepeats(installation);
  return installation;
}

void dropRepeats(Installation& installation) {
  std::set<std::string> seen;
  std::erase_if(installation.settings,
                [&](const Setting& each) { return !seen.insert(settingIdentity(each)).second; });
  std::erase_if(installation.placements,
                [&](const Placement& each) { return !each.isSkill() && !seen.insert(each.key()).second; });
}

bool loadsIntact(const LockedPlugin& plugin, std::string_view agent) {
  return plugin.isIntact() && requireAgent(agent).loadsPlugins;
}

std::vector<std::string> looseAgents(const LockedPlugin& plugin, std::vector<std::string> agents) {
  std::erase_if(agents, [&](const std::string& agent) { return loadsIntact(plugin, agent); });
  return agents;
}

}  // namespace skills

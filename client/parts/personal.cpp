#include "client/parts/personal.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/parts/entries.hpp"
#include "client/parts/folder/shown_parts.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/skills/skill.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Starts from what the team has of each part. Parks what is off where the files are this user's, and turns
/// to the agents' personal settings for the rest.
class PersonalLayer {
 public:
  PersonalLayer(const LockedPlugin& plugin, const PersonalView& view, const Scope& scope,
                const Environment& environment)
      : plugin_(plugin), view_(view), scope_(scope), environment_(environment) {}

  PersonalLayout run(std::span<const Part> parts) {
    result_.installation = {.id = plugin_.id, .copy = plugin_.copy};
    for (const Part& part : parts) {
      Part teams = part;
      if (isPersonal_ || (view_.isInProfile && scope_.isProject())) {
        teams.disabled.clear();
      }
      Part mine = part;
      mine.disabled = agentsWithItOff(plugin_, part, view_.switches);
      add(teams, mine);
    }
    dropRepeats(result_.installation);
    return std::move(result_);
  }

 private:
  Installation layOut(const Part& part) const {
    return layOutParts(plugin_, {&part, 1}, scope_, environment_);
  }

  void add(const Part& teams, const Part& mine) {
    Installation laid = layOut(teams);
    if (view_.ownsFiles && teams.disabled != mine.disabled) {
      laid.placements = layOut(mine).placements;
      park(mine, laid.placements);
    }
    if (mine.needsConsent() || mine.kind == Part::Kind::Rule) {
      settleEntries(mine, laid.settings);
    }
    const bool isManual = !teams.manual && view_.switches.manual.contains(keyOf(teams));
    // What is parked needs no switch.
    for (const std::string& agent :
         view_.isInProfile&& isAllOff() ? std::vector<std::string>() : holdersOf(plugin_, teams)) {
      const bool isOn = !contains(mine.disabled, agent);
      if (isOn == contains(teams.disabled, agent) && !turn(mine, agent, isOn, laid)) {
        result_.unmet.push_back({agent, kindOf(mine).label(mine), isOn ? "stays off" : "stays on"});
      } else if (isOn && isManual && !keepToCalls(teams, requireAgent(agent), laid)) {
        result_.unmet.push_back({agent, kindOf(mine).label(mine), "stays in the model's list"});
      }
    }
    append(result_.installation.placements, laid.placements);
    append(result_.installation.settings, laid.settings);
  }

  bool isAllOff() const {
    if (!isAllOff_) {
      isAllOff_ = view_.switches.isAllOff() || std::ranges::all_of(plugin_.parts, [&](const Part& part) {
                    return agentsWithItOff(plugin_, part, view_.switches) == holdersOf(plugin_, part);
                  });
    }
    return *isAllOff_;
  }

  /// Returns whether the agent then leaves the part out of its model's list.
  bool keepToCalls(const Part& part, const Agent& agent, Installation& laid) const {
    if (!part.isSkill() && !agent.loadsPlugins) {
      return true;
    }
    if (isRenderedForUser_ && !part.builds && agent.manual != Agent::Manual::Nothing) {
      return true;
    }
    return agent.offSwitch && !agent.offSwitch->manual.empty() && !loadsIntact(plugin_, agent.key) &&
           put(agent, part, {agent.offSwitch->keys.front(), callNameOf(part)}, agent.offSwitch->manual, laid);
  }

  /// Even for an agent that has a switch, since that may lie in a team's file.
  void park(const Part& mine, std::vector<Placement>& placements) const {
    for (Placement& placement : placements) {
      if (mine.isPluginFolder() && isAllOff()) {
        placement.parkedAt = parkingFolderOf(placement.path.parent()) / placement.path.fileName();
      } else if (placement.isSkill()) {
        const bool isOffForAll = std::ranges::is_permutation(placement.agents, mine.disabled);
        placement.parked = filtered(placement.agents, [&](const std::string& agent) {
          return isOffForAll || std::ranges::all_of(placement.agents, [&](const std::string& other) {
                   return contains(mine.disabled, other) || destinationOf(other, scope_, environment_) !=
                                                                destinationOf(agent, scope_, environment_);
                 });
        });
      }
    }
  }

  /// An entry in a team's file stays as the team has it.
  void settleEntries(const Part& mine, std::vector<Setting>& settings) {
    const std::vector<Path> own = ownHookFilesOf(plugin_, scope_, environment_);
    const auto isMine = [&](const Setting& each) {
      return ownsEntries_ || (view_.ownsFiles && contains(own, each.file));
    };
    std::erase_if(settings, isMine);
    append(settings, filtered(layOut(mine).settings, isMine));
    const PartOutput& output = plugin_.outputOf(mine);
    for (const AgentEntry& entry : ownsEntries_ && (output.isAgreed() || !mine.needsConsent())
                                       ? output.entries
                                       : std::vector<AgentEntry>()) {
      const auto setting = settingOf(plugin_, mine, entry, scope_, environment_);
      if (contains(mine.disabled, entry.agent) ||
          (isPersonal_
               ? setting && (setting->syntax == Setting::Syntax::Markdown ? view_.isFree(*setting)
                                                                          : !view_.isTracked(setting->file))
               : !setting || view_.isFree(*setting))) {
        continue;
      }
      std::erase_if(settings, [&](const Setting& each) { return setting && each.file == setting->file; });
      if (const auto other = privatePlaceOf(mine, entry); other && view_.isFree(*other)) {
        settings.push_back(*other);
      } else {
        result_.unmet.push_back({entry.agent, kindOf(mine).label(mine), "is not set up"});
      }
    }
  }

  std::optional<Setting> privatePlaceOf(const Part& part, const AgentEntry& entry) const {
    return part.isServer() && !isPersonal_
               ? settingOf({.owner = Owner::Personal}, part, entry, scope_, environment_)
               : std::nullopt;
  }

  /// Returns whether the agent then has the part as this user wants it.
  bool turn(const Part& part, const std::string& key, bool isOn, Installation& laid) {
    const Agent& agent = requireAgent(key);
    if (part.isPluginFolder()) {
      return put(agent, part, {"enabledPlugins", part.name + "@skills-dir"}, isOn, laid);
    }
    if (loadsIntact(plugin_, key) && part.kind != Part::Kind::Rule) {
      return turnsWithFolder(key, isOn) || stopsInLauncher(part, isOn);
    }
    if (part.needsConsent()) {
      return ownsEntries_ ||
             (part.isHooks() ? turnsHooks(agent, isOn)
                             : !isOn && key == "claude-code" &&
                                   addTo(agent, part, {"disabledMcpjsonServers"}, part.name, laid));
    }
    if (part.isSkill()) {
      return turnSkill(part, agent, isOn, laid);
    }
    if (part.kind == Part::Kind::Rule && agent.rules.holdsBlocks()) {
      return ownsEntries_;
    }
    return view_.ownsFiles || (!isOn && hidePrompt(part, agent, laid));
  }

  /// A folder that is this user's is rendered without what is off.
  bool turnsWithFolder(const std::string& agent, bool isOn) const {
    const bool isFolderOn = !contains(agentsWithItOff(plugin_, *plugin_.files(), view_.switches), agent);
    return isOn ? isFolderOn && (isRenderedForUser_ || contains(plugin_.files()->disabled, agent))
                : !isFolderOn || isRenderedForUser_;
  }

  /// The launcher cannot tell which agent calls it.
  bool stopsInLauncher(const Part& part, bool isOn) const {
    return !isOn && part.isHooks() && view_.switches.isOn(keyOf(part), PersonalSwitches::all) == false;
  }

  bool turnsHooks(const Agent& agent, bool isOn) const {
    return (view_.ownsFiles && hasFileForEachPlugin(agent)) || stopsInLauncher(*plugin_.hooks(), isOn);
  }

  bool turnSkill(const Part& skill, const Agent& agent, bool isOn, Installation& laid) {
    std::vector<std::string> parked;
    for (const Placement& placement : laid.placements) {
      append(parked, placement.parked);
    }
    const auto isParked = [&](const std::string& holder) { return contains(parked, holder); };
    const bool seesNone = std::ranges::all_of(
        copiesReadBy(agent.key, looseCopyOf(plugin_, skill), scope_, environment_), isParked);
    const auto setting = offSwitchSetting(plugin_, skill, agent.key, scope_, environment_);
    if (seesNone || !setting) {
      return seesNone != isOn;
    }
    if (!isWithin(setting->file, scope_.root)) {
      std::erase(laid.settings, *setting);
      append(laid.settings, isOn ? std::vector<Setting>() : std::vector{*setting});
      return true;
    }
    return agent.offSwitch->style == OffSwitch::Style::Map &&
           put(agent, skill, setting->keys, isOn ? agent.offSwitch->on : agent.offSwitch->off, laid);
  }

  bool hidePrompt(const Part& part, const Agent& agent, Installation& laid) {
    const std::string name = callNameOf(part);
    if (agent.key == "claude-code" && part.kind != Part::Kind::Rule) {
      return part.kind == Part::Kind::Command
                 ? put(agent, part, {"skillOverrides", name}, agent.offSwitch->off, laid)
                 : addTo(agent, part, {"permissions", "deny"}, "Agent(" + name + ")", laid);
    }
    // Codex gets a command as a skill.
    const auto folder = agent.commands.folder.locate(scope_, environment_);
    const Placement* placement = findIf(laid.placements, [&](const Placement& each) {
      return folder && each.isFolder && each.path.parent() == folder->file;
    });
    if (placement == nullptr || !agent.offSwitch || agent.offSwitch->style != OffSwitch::Style::Rules) {
      return false;
    }
    Setting setting = offSwitchSetting(plugin_, {.name = name}, agent.key, scope_, environment_).value();
    setting.value = compactJson({{"path", (placement->path / skillFileName).string()}, {"enabled", false}});
    laid.settings.push_back(std::move(setting));
    return true;
  }

  bool put(const Agent& agent, const Part& part, std::vector<std::string> keys, const Json& value,
           Installation& laid) const {
    auto setting = agent.settings.locatePrivate(scope_, environment_);
    if (!setting || view_.isTracked(setting->file)) {
      return false;
    }
    setting->label = fmt::format("your switch of {} for {}", kindOf(part).label(part), agent.key);
    setting->keys = std::move(keys);
    setting->value = compactJson(value);
    laid.settings.push_back(std::move(*setting));
    return true;
  }

  bool addTo(const Agent& agent, const Part& part, std::vector<std::string> keys, const Json& value,
             Installation& laid) const {
    const bool isPut = put(agent, part, std::move(keys), value, laid);
    if (isPut) {
      laid.settings.back().shape = Setting::Shape::Element;
    }
    return isPut;
  }

  const LockedPlugin& plugin_;
  const PersonalView& view_;
  const Scope& scope_;
  const Environment& environment_;
  bool isPersonal_ = plugin_.owner == Owner::Personal;
  bool ownsEntries_ = isPersonal_ || view_.isInProfile;
  bool isRenderedForUser_ = view_.ownsFiles && !plugin_.link;
  mutable std::optional<bool> isAllOff_;
  PersonalLayout result_;
};

}  // namespace

std::vector<std::string> holdersOf(const LockedPlugin& plugin, const Part& part) {
  std::vector<std::string> agents = kindOf(part).agentsOf(plugin, part);
  append(agents, part.disabled);
  sortAgents(agents);
  return agents;
}

Digest digestOfChoices(const LockedPlugin& plugin) {
  std::string text = shownChoicesOf(plugin);
  for (const Part& part : plugin.parts) {
    text += part.manual ? "\n" + keyOf(part) : "";
  }
  return Digest::of(text);
}

std::optional<LockedPlugin> withOwnChoices(const LockedPlugin& plugin, const PersonalSwitches& switches) {
  if (switches.empty() || plugin.link ||
      (switches.manual.empty() && !plugin.isIntact() && plugin.hooks() == nullptr)) {
    return std::nullopt;
  }
  LockedPlugin own = plugin;
  for (Part& part : own.parts) {
    part.disabled = agentsWithItOff(plugin, part, switches);
    part.manual = part.manual || switches.manual.contains(keyOf(part));
  }
  return digestOfChoices(own) == digestOfChoices(plugin) ? std::nullopt : std::optional(std::move(own));
}

std::vector<std::string> agentsWithItOff(const LockedPlugin& plugin, const Part& part,
                                         const PersonalSwitches& switches) {
  return filtered(holdersOf(plugin, part), [&](const std::string& agent) {
    return !switches.isOn(keyOf(part), agent).value_or(!contains(part.disabled, agent));
  });
}

PersonalLayout layOutPersonally(const LockedPlugin& plugin, std::span<const Part> parts,
                                const PersonalView& view, const Scope& scope,
                                const Environment& environment) {
  return PersonalLayer(plugin, view, scope, environment).run(parts);
}

}  // namespace skills

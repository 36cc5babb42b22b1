#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/model/installation.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/model/part.hpp"
#include "client/model/scope.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/published.hpp"
#include "registry-schema/discovery.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// The folder of the source that an agent's copy of the skill comes from.
RelativePath buildFor(const Part& skill, std::string_view agent, SourceTree& source);
/// By agent: the builds that differ from the one whose digest is `source`.
std::map<std::string, FileTree> loadBuilds(const Part& skill, const Digest& source, SourceTree& tree);
/// One placement for each different build. `whole` has all of the skill's agents.
std::vector<Placement> placementsOfBuilds(const Placement& whole, const PartOutput& output,
                                          const Scope& scope, const Environment& environment);
/// Keeps a mended skill to explicit calls, in Claude Code's way and in Codex's.
void keepToExplicitCalls(FileTree& files);

struct ChosenSkill {
  FoundSkill found;
  /// What it was in the installed version, if anything.
  const Part* installed = nullptr;
  bool askedFor = false;
};

/// The skills that are asked for, and those that are installed and still offered, followed by path and then
/// by name. Sets `reading.plugin.whole` to whether these are all that the source offers.
std::vector<ChosenSkill> chooseSkills(PartReading& reading);

/// A skill is turned off by the agent's own switch, or else by parking its folder. Empty for an agent that
/// has no switch outside the skill.
std::optional<Setting> offSwitchSetting(const LockedPlugin& plugin, const Part& skill, std::string_view agent,
                                        const Scope& scope, const Environment& environment);

/// Those of the skill's agents whose copy `reader` finds.
std::vector<std::string> copiesReadBy(std::string_view reader, const Part& skill, const Scope& scope,
                                      const Environment& environment);

/// Those of the skill's agents whose copy must be out of sight for `skill.disabled` to hold. A copy that an
/// enabled agent needs is never among them.
std::vector<std::string> parkedAgents(const Part& skill, const Scope& scope, const Environment& environment);
/// Throws `Refused` if `skill.disabled` cannot hold without taking the skill from an agent that is enabled.
void requireSwitchable(const Part& skill, const Scope& scope, const Environment& environment);

/// The skill as those agents have it that take it loose.
Part looseCopyOf(const LockedPlugin& plugin, Part skill);
/// What turns off an intact plugin, of which `files` is the folder.
std::optional<Setting> pluginOffSwitch(const Part& files, std::string_view agent, const Scope& scope,
                                       const Environment& environment);
/// The agents for which the plugin as a whole is off, so that a part which arrives later starts off too.
std::vector<std::string> agentsWithAllOff(const LockedPlugin& plugin);
/// What turns off these parts of a global plugin in one project, for the agents that have a switch there.
std::vector<Setting> projectSwitchesOf(const LockedPlugin& plugin, std::span<const Part> parts,
                                       const Scope& project, const Environment& environment);

/// What to type in an agent to call a skill: "/pdf", "$pdf". Empty where it has no known way.
std::string invocationOf(std::string_view agent, const LockedPlugin& plugin, const Part& skill);

}  // namespace skills

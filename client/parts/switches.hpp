#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/agents/scopes.hpp"
#include "client/model/setting.hpp"
#include "client/project/family.hpp"

/// Turning an installed skill off: by the agent's own switch, or else by parking its folder.
namespace skills {

/// Empty for an agent that has no switch outside the skill.
std::optional<Setting> offSwitchSetting(const Family& family, const FamilySkill& skill,
                                        std::string_view agent, const Scope& scope,
                                        const Environment& environment);

/// Those of the skill's agents whose copy `reader` finds.
std::vector<std::string> copiesReadBy(std::string_view reader, const FamilySkill& skill, const Scope& scope,
                                      const Environment& environment);

/// Those of the skill's agents whose copy must be out of sight for `skill.disabled` to hold. A copy that an
/// enabled agent needs is never among them.
std::vector<std::string> parkedAgents(const FamilySkill& skill, const Scope& scope,
                                      const Environment& environment);
/// Throws `Refused` if `skill.disabled` cannot hold without taking the skill from an agent that is enabled.
void requireSwitchable(const FamilySkill& skill, const Scope& scope, const Environment& environment);

}  // namespace skills

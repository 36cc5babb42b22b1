#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/installer/scope.hpp"
#include "client/project/family.hpp"
#include "client/settings/setting.hpp"

/// Turning an installed skill off: by the agent's own switch, or else by parking its folder.
namespace skills {

/// Empty for a runtime that has no switch outside the skill.
std::optional<Setting> offSwitchSetting(const Family& family, const FamilySkill& skill,
                                        std::string_view runtime, const Scope& scope,
                                        const Environment& environment);

/// Those of the skill's runtimes whose copy `reader` finds.
std::vector<std::string> copiesReadBy(std::string_view reader, const FamilySkill& skill, const Scope& scope,
                                      const Environment& environment);

/// Those of the skill's runtimes whose copy must be out of sight for `skill.disabled` to hold. A copy that an
/// enabled runtime needs is never among them.
std::vector<std::string> parkedRuntimes(const FamilySkill& skill, const Scope& scope,
                                        const Environment& environment);
/// Throws `Refused` if `skill.disabled` cannot hold without taking the skill from a runtime that is enabled.
void requireSwitchable(const FamilySkill& skill, const Scope& scope, const Environment& environment);

}  // namespace skills

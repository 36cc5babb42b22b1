#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "registry-schema/skill_document.hpp"

namespace skills {

struct LoadRefusal {
  std::string runtime;  ///< A key of the runtime table.
  std::string reason;   ///< Such as "it has no description".
};

/// Why a runtime would not offer this SKILL.md to its model. Empty if it would, or if nothing is known of it.
std::optional<std::string> loadRefusal(std::string_view runtime, const SkillDocument& document);
/// The same for each agent whose loader was measured.
std::vector<LoadRefusal> loadRefusals(const SkillDocument& document);

}  // namespace skills

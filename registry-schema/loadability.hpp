#pragma once

#include <string>
#include <vector>

#include "registry-schema/skill_document.hpp"

namespace skills {

struct LoadRefusal {
  std::string agent;   ///< A key of the agent table.
  std::string reason;  ///< Such as "it has no description".
};

/// False where agents find no frontmatter, though `parseSkillDocument` may have.
bool agentsSeeFrontmatter(const SkillDocument& document);
/// Each agent, of those whose loader was measured, that would not offer this SKILL.md to its model.
std::vector<LoadRefusal> loadRefusals(const SkillDocument& document);

}  // namespace skills

#pragma once

#include <vector>

#include "client/operations/change.hpp"
#include "client/operations/wish.hpp"

namespace skills {

struct ChosenSkill {
  FoundSkill found;
  /// What it was in the installed version, if anything.
  const FamilySkill* installed = nullptr;
  bool askedFor = false;
};

struct SkillChoice {
  std::vector<ChosenSkill> skills;
  /// Whether these are all that the source offers, so that the family follows its additions.
  bool whole = false;
};

/// The skills of `package` that the family has after `wish`: those asked for, and those that `installed`
/// (which may be null) has and the package still offers, followed by path and then by name.
SkillChoice chooseSkills(Change& change, const Package& package, const Wish& wish, const Family* installed);

}  // namespace skills

#include "client/operations/skill_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/operations/reading.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t mentionedSiblings = 5;

ChosenSkill* chosenAt(SkillChoice& choice, const RelativePath& path) {
  return findIf(choice.skills, [&](const ChosenSkill& skill) { return skill.found.path == path; });
}

const FoundSkill* successorOf(const FamilySkill& skill, const std::vector<FoundSkill>& offered) {
  const auto samePath = [&](const FoundSkill& found) { return found.path == skill.path; };
  const auto sameName = [&](const FoundSkill& found) { return found.name == skill.name; };
  if (const auto* same =
          findIf(offered, [&](const auto& found) { return samePath(found) && sameName(found); })) {
    return same;
  }
  const FoundSkill* moved = findIf(offered, sameName);
  return moved != nullptr ? moved : findIf(offered, samePath);
}

/// Looks for the installed skills where they were, and for those that are gone from there by name.
std::vector<FoundSkill> findAgain(const Package& package, const Environment& environment,
                                  const Family& family) {
  std::vector<std::string> paths;
  for (const FamilySkill& skill : family.skills) {
    paths.push_back(pathSelector(skill.path));
  }
  if (paths.empty()) {
    return {};
  }
  std::vector<FoundSkill> found = discoverIn(package, environment, paths, family.fullDepth).skills;
  std::vector<std::string> names;
  for (const FamilySkill& skill : family.skills) {
    const FoundSkill* successor = successorOf(skill, found);
    if (successor == nullptr || successor->name != skill.name) {
      names.push_back(skill.name);
    }
  }
  if (!names.empty()) {
    append(found, discoverIn(package, environment, names, family.fullDepth).skills);
  }
  return found;
}

/// Names the siblings that a release brings to a family whose skills were chosen one by one.
void mentionNewSiblings(Change& change, const Package& package, const Family& installed,
                        SkillChoice& choice) {
  const Environment& environment = change.workspace.session().environment;
  std::vector<std::string> others;
  for (const FoundSkill& found : discoverIn(package, environment, {}, installed.fullDepth).skills) {
    if (chosenAt(choice, found.path) == nullptr) {
      others.push_back(found.name);
    }
  }
  if (others.empty()) {
    return;
  }
  const std::size_t count = others.size();
  others.resize(std::min(count, mentionedSiblings));
  change.notes[installed.id].push_back(
      fmt::format("also offered: {}{} (take one with `skills add {} -s NAME`)", join(others, ", "),
                  count > others.size() ? fmt::format(" and {} more", count - others.size()) : "",
                  shellQuote(installed.source.identity()) +
                      (installed.plugin.empty() ? "" : " --plugin " + installed.plugin)));
}

}  // namespace

SkillChoice chooseSkills(Change& change, const Package& package, const Wish& wish, const Family* installed) {
  Session& session = change.workspace.session();
  const bool fullDepth = wish.fullDepth || (installed != nullptr && installed->fullDepth);
  SkillChoice choice{.whole = wish.whole || (installed != nullptr && installed->whole)};
  std::vector<FoundSkill> offered;
  if (choice.whole) {
    Discovery all = discoverIn(package, session.environment, {}, fullDepth);
    if (wish.whole) {
      reportDiscovery(all, session.terminal);
    }
    for (const FoundSkill& found : all.skills) {
      choice.skills.push_back({found, nullptr, wish.whole});
    }
    offered = std::move(all.skills);
  }
  if (installed != nullptr) {
    if (!installed->whole) {
      append(offered, findAgain(package, session.environment, *installed));
    }
    for (const FamilySkill& skill : installed->skills) {
      const FoundSkill* successor = successorOf(skill, offered);
      if (successor == nullptr) {
        continue;
      }
      if (ChosenSkill* chosen = chosenAt(choice, successor->path); chosen == nullptr) {
        choice.skills.push_back({*successor, &skill});
        choice.whole = false;
      } else if (chosen->installed == nullptr || successor->name == skill.name) {
        chosen->installed = &skill;
      }
    }
  }
  if (!wish.skills.empty()) {
    const Discovery named = discoverIn(package, session.environment, wish.skills, fullDepth);
    reportDiscovery(named, session.terminal);
    requireAllMatched(named, package.release.source.text());
    for (const FoundSkill& found : named.skills) {
      // Naming another path for an installed name chooses that one instead.
      ChosenSkill* chosen =
          findIf(choice.skills, [&](const auto& each) { return each.found.folder == found.folder; });
      if (chosen == nullptr || chosen->found.path != found.path) {
        choice.whole = false;
      }
      if (chosen == nullptr) {
        chosen = &choice.skills.emplace_back(ChosenSkill{found});
      }
      chosen->found = found;
      chosen->askedFor = true;
    }
  }
  if (installed != nullptr && !choice.whole && wish.skills.empty() && !installed->skills.empty()) {
    mentionNewSiblings(change, package, *installed, choice);
  }
  return choice;
}

}  // namespace skills

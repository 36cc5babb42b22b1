#include "client/operations/dependants.hpp"

#include <algorithm>

#include "client/installer/runtimes.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

std::vector<std::string> without(std::vector<std::string> runtimes, const std::vector<std::string>& removed) {
  std::erase_if(runtimes, [&](const std::string& key) { return contains(removed, key); });
  return runtimes;
}

/// For each family that one asked for leads to, the runtimes of all that lead to it.
std::map<std::string, std::vector<std::string>> neededRuntimes(const Change& change) {
  std::map<std::string, std::vector<std::string>> needed;
  for (const Family* root : change.families()) {
    if (!root->direct) {
      continue;
    }
    std::vector<const Family*> reached{root};
    for (std::size_t next = 0; next < reached.size(); ++next) {
      for (const Requirement& requirement : reached[next]->dependencies) {
        const Family* dependency = change.find(familyId(requirement));
        if (dependency != nullptr && !contains(reached, dependency)) {
          reached.push_back(dependency);
          append(needed[dependency->id], root->runtimes);
        }
      }
    }
  }
  return needed;
}

}  // namespace

std::vector<const Family*> dependantsOf(const std::vector<const Family*>& families, const std::string& id) {
  std::vector<const Family*> dependants;
  std::ranges::copy_if(families, std::back_inserter(dependants), [&](const Family* family) {
    return std::ranges::any_of(family->dependencies, [&](const auto& each) { return familyId(each) == id; });
  });
  return dependants;
}

std::vector<std::string> runtimesOfDependants(const Change& change, const std::string& id) {
  std::vector<std::string> runtimes;
  for (const Family* dependant : dependantsOf(change.families(), id)) {
    append(runtimes, dependant->runtimes);
  }
  sortRuntimes(runtimes);
  return runtimes;
}

void followDependants(Change& change) {
  auto needed = neededRuntimes(change);
  for (const Family* family : change.families()) {
    const auto need = needed.find(family->id);
    if (need == needed.end()) {
      if (!family->direct) {
        change.drop(family->id);
      }
      continue;
    }
    std::vector<std::string>& runtimes = need->second;
    if (family->direct) {
      append(runtimes, family->runtimes);
    }
    sortRuntimes(runtimes);
    if (runtimes != family->runtimes && !runtimes.empty()) {
      Family changed = *family;
      setRuntimes(changed, runtimes);
      change.put(std::move(changed));
    }
  }
}

void changeRuntimes(Family& family, const std::vector<std::string>& added,
                    const std::vector<std::string>& removed) {
  const auto emptiedBy = [&](std::vector<std::string>& runtimes, const std::vector<std::string>& more) {
    const bool hadAny = !runtimes.empty();
    append(runtimes, more);
    runtimes = without(runtimes, removed);
    sortRuntimes(runtimes);
    return hadAny && runtimes.empty();
  };
  emptiedBy(family.runtimes, added);
  std::vector<FamilySkill> skills;
  for (FamilySkill& skill : family.skills) {
    skill.disabled = without(skill.disabled, removed);
    if (emptiedBy(skill.runtimes, added)) {
      family.whole = false;
    } else {
      skills.push_back(std::move(skill));
    }
  }
  family.skills = std::move(skills);
  // A server runs code, so it never spreads to a runtime by itself.
  for (FamilyServer& server : family.servers) {
    emptiedBy(server.runtimes, {});
  }
  std::erase_if(family.servers, [](const FamilyServer& server) { return server.runtimes.empty(); });
}

void setRuntimes(Family& family, const std::vector<std::string>& runtimes) {
  changeRuntimes(family, without(runtimes, family.runtimes), without(family.runtimes, runtimes));
}

}  // namespace skills

#include "client/operations/dependants.hpp"

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

std::vector<std::string> without(std::vector<std::string> agents, const std::vector<std::string>& removed) {
  std::erase_if(agents, [&](const std::string& key) { return contains(removed, key); });
  return agents;
}

/// For each family that one asked for leads to, the agents of all that lead to it.
std::map<std::string, std::vector<std::string>> neededAgents(const Change& change) {
  std::map<std::string, std::vector<std::string>> needed;
  for (const Family* root : change.families()) {
    if (!root->direct) {
      continue;
    }
    std::vector<const Family*> reached{root};
    for (std::size_t next = 0; next < reached.size(); ++next) {
      for (const Dependency& requirement : reached[next]->dependencies) {
        const Family* dependency = change.find(familyId(requirement));
        if (dependency != nullptr && !contains(reached, dependency)) {
          reached.push_back(dependency);
          append(needed[dependency->id], root->agents);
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

std::vector<std::string> agentsOfDependants(const Change& change, const std::string& id) {
  std::vector<std::string> agents;
  for (const Family* dependant : dependantsOf(change.families(), id)) {
    append(agents, dependant->agents);
  }
  sortAgents(agents);
  return agents;
}

void followDependants(Change& change) {
  auto needed = neededAgents(change);
  for (const Family* family : change.families()) {
    const auto need = needed.find(family->id);
    if (need == needed.end()) {
      if (!family->direct) {
        change.drop(family->id);
      }
      continue;
    }
    std::vector<std::string>& agents = need->second;
    if (family->direct) {
      append(agents, family->agents);
    }
    sortAgents(agents);
    if (agents != family->agents && !agents.empty()) {
      Family changed = *family;
      setAgents(changed, agents);
      change.put(std::move(changed));
    }
  }
}

void changeAgents(Family& family, const std::vector<std::string>& added,
                  const std::vector<std::string>& removed) {
  const auto emptiedBy = [&](std::vector<std::string>& agents, const std::vector<std::string>& more) {
    const bool hadAny = !agents.empty();
    append(agents, more);
    agents = without(agents, removed);
    sortAgents(agents);
    return hadAny && agents.empty();
  };
  emptiedBy(family.agents, added);
  std::vector<FamilySkill> skills;
  for (FamilySkill& skill : family.skills) {
    skill.disabled = without(skill.disabled, removed);
    if (emptiedBy(skill.agents, added)) {
      family.whole = false;
    } else {
      skills.push_back(std::move(skill));
    }
  }
  family.skills = std::move(skills);
  // A server runs code, so it never spreads to an agent by itself.
  for (FamilyServer& server : family.servers) {
    emptiedBy(server.agents, {});
  }
  std::erase_if(family.servers, [](const FamilyServer& server) { return server.agents.empty(); });
}

void setAgents(Family& family, const std::vector<std::string>& agents) {
  changeAgents(family, without(agents, family.agents), without(family.agents, agents));
}

}  // namespace skills

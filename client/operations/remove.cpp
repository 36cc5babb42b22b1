#include "client/operations/remove.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "client/operations/dependants.hpp"
#include "client/operations/naming.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::vector<Named> selectNamed(const Workspace& workspace, const RemoveOptions& options) {
  std::vector<Named> selected;
  if (contains(options.names, "*") || contains(options.skills, "*")) {
    for (const Family& family : workspace.families()) {
      selected.push_back({&family});
    }
    return selected;
  }
  for (const std::string& name : options.names) {
    append(selected, requireNamed(workspace, name));
  }
  for (const std::string& name : options.skills) {
    const auto found = lookUpSkill(workspace, name);
    if (found.empty()) {
      throw notInstalled(workspace, name);
    }
    append(selected, found);
  }
  return selected;
}

/// Whether the item goes altogether. No agents stands for all.
bool takeAgents(std::vector<std::string>& held, const std::vector<std::string>& agents) {
  std::erase_if(held, [&](const std::string& key) { return contains(agents, key); });
  return agents.empty() || held.empty();
}

void removeSkill(Family& family, const SkillName& folder, const std::vector<std::string>& agents) {
  const auto skill = std::ranges::find(family.skills, folder, &FamilySkill::folder);
  if (skill == family.skills.end()) {
    return;
  }
  takeAgents(skill->disabled, agents);
  if (takeAgents(skill->agents, agents)) {
    family.skills.erase(skill);
    family.whole = false;
  }
}

void removeServer(Change& change, const std::string& name, const std::vector<std::string>& agents) {
  bool found = false;
  for (const Family* holder : change.families()) {
    Family family = *holder;
    const auto server = std::ranges::find(family.servers, name, &FamilyServer::name);
    if (server != family.servers.end()) {
      found = true;
      if (takeAgents(server->agents, agents)) {
        family.servers.erase(server);
      }
      change.put(std::move(family));
    }
  }
  if (!found) {
    throw notInstalled(change.workspace, "an MCP server named " + name);
  }
}

bool isSpent(const Family& family) {
  const bool keepsPrompts = !family.prompts.empty() && family.whole && !family.agents.empty();
  const bool onlyGathers = family.whole && !family.dependencies.empty() && !family.agents.empty();
  return family.skills.empty() && family.servers.empty() && !keepsPrompts && !onlyGathers;
}

void requireInstalledFor(const Workspace& workspace, const Named& named,
                         const std::vector<std::string>& agents) {
  std::vector<std::string> held = named.skill != nullptr ? named.skill->agents : named.family->agents;
  for (const FamilyServer& server :
       named.skill != nullptr ? std::vector<FamilyServer>() : named.family->servers) {
    append(held, server.agents);
  }
  if (std::ranges::find_first_of(held, agents) == held.end()) {
    throw Error(ExitCode::Refused,
                fmt::format("{} is not installed for {} in {}",
                            named.skill != nullptr ? named.skill->folder.text() : named.family->name,
                            join(agents, ", "), describeScope(workspace)),
                held.empty() ? "leave out -a" : "it is installed for " + join(held, ", "));
  }
}

/// A plugin that another needs only stops being asked for.
void keepWhatIsNeeded(Change& change, const std::vector<const Family*>& going) {
  for (const Family* family : going) {
    Family demoted = *family;
    demoted.direct = false;
    demoted.source.range.clear();
    change.put(std::move(demoted));
  }
  followDependants(change);
  for (const Family* family : going) {
    if (change.find(family->id) == nullptr) {
      continue;
    }
    const std::string dependant = dependantsOf(change.families(), family->id).front()->name;
    if (!family->direct) {
      throw Error(ExitCode::Refused, fmt::format("{} needs {}", dependant, family->name),
                  fmt::format("remove {}, and {} goes with it", dependant, family->name));
    }
    change.warnings[family->id].push_back(
        fmt::format("{} stays while {} needs it, and goes with that", family->name, dependant));
  }
}

}  // namespace

void removePlugins(Change& change, const RemoveOptions& options) {
  const Workspace& workspace = change.workspace;
  const std::vector<std::string> agents =
      contains(options.agents, "*")
          ? std::vector<std::string>()
          : expandAgents(options.agents, workspace.scope(), workspace.session().environment);
  const std::vector<Named> selected = selectNamed(workspace, options);
  const bool everything = contains(options.names, "*") || contains(options.skills, "*");
  std::vector<const Family*> going;
  for (const Named& named : selected) {
    if (!agents.empty() && !everything) {
      requireInstalledFor(workspace, named, agents);
    }
    if (named.skill == nullptr && agents.empty()) {
      addOnce(going, named.family);
    } else if (const Family* current = change.find(named.family->id)) {
      Family family = *current;
      if (named.skill == nullptr) {
        changeAgents(family, {}, agents);
      } else {
        removeSkill(family, named.skill->folder, agents);
      }
      change.put(std::move(family));
    }
  }
  for (const std::string& name : options.servers) {
    removeServer(change, name, agents);
  }
  for (const Family& family : workspace.families()) {
    const auto changed = change.wanted().find(family.id);
    if (changed != change.wanted().end() && isSpent(changed->second)) {
      addOnce(going, &family);
    }
  }
  keepWhatIsNeeded(change, going);
}

}  // namespace skills

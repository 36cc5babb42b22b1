#include "client/reconcile/target.hpp"

#include <algorithm>

#include "client/agents/agent_table.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

std::vector<std::string> without(std::vector<std::string> agents, const std::vector<std::string>& removed) {
  std::erase_if(agents, [&](const std::string& key) { return contains(removed, key); });
  return agents;
}

/// Those that `root` needs, directly or not.
std::vector<const LockedPlugin*> dependenciesOf(const LockedPlugin& root, const Target& target) {
  std::vector<const LockedPlugin*> reached{&root};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const Dependency& requirement : reached[next]->dependencies) {
      if (const LockedPlugin* dependency = target.find(pluginId(requirement))) {
        addOnce(reached, dependency);
      }
    }
  }
  reached.erase(reached.begin());
  return reached;
}

/// For each plugin that one asked for leads to, the agents of all that lead to it.
std::map<std::string, std::vector<std::string>> neededAgents(const Target& target) {
  std::map<std::string, std::vector<std::string>> needed;
  for (const LockedPlugin* root : filtered(target.plugins(), std::mem_fn(&LockedPlugin::direct))) {
    for (const LockedPlugin* dependency : dependenciesOf(*root, target)) {
      if (root->owner != Owner::Personal || dependency->owner == Owner::Personal) {
        append(needed[dependency->id], root->agents);
      }
    }
  }
  return needed;
}

/// The team's lock holds what the team's plugins need, and nothing that only a personal one does.
void settleOwners(Target& target) {
  const std::vector<const LockedPlugin*> plugins = target.plugins();
  if (!contains(mapped(plugins, &LockedPlugin::owner), Owner::Personal)) {
    return;
  }
  std::vector<const LockedPlugin*> teams;
  for (const LockedPlugin* root : plugins) {
    if (root->direct && root->owner != Owner::Personal) {
      append(teams, dependenciesOf(*root, target));
    }
  }
  for (const LockedPlugin* plugin : plugins) {
    if (plugin->owner == Owner::Personal && contains(teams, plugin)) {
      target.put(plugin->asDependency()).after.value().owner = Owner::Us;
    } else if (plugin->owner == Owner::Us && !plugin->direct && !contains(teams, plugin)) {
      target.put(*plugin).after.value().owner = Owner::Personal;
    }
  }
}

}  // namespace

std::vector<const LockedPlugin*> Target::plugins() const {
  std::vector<const LockedPlugin*> result;
  for (const LockedPlugin& plugin : state_.plugins) {
    if (!changes.contains(plugin.id)) {
      result.push_back(&plugin);
    }
  }
  for (const auto& entry : changes) {
    if (const auto& after = entry.second.after) {
      result.push_back(&*after);
    }
  }
  std::ranges::sort(result, {}, &LockedPlugin::id);
  return result;
}

const LockedPlugin* Target::find(std::string_view id) const {
  const auto found = changes.find(id);
  if (found == changes.end()) {
    return state_.find(id);
  }
  const auto& after = found->second.after;
  return after ? &*after : nullptr;
}

PlannedPlugin& Target::change(const std::string& id) {
  return changes.try_emplace(id, PlannedPlugin{.id = id, .edits = edits_}).first->second;
}

PlannedPlugin& Target::put(LockedPlugin plugin) {
  PlannedPlugin& planned = change(plugin.id);
  planned.after = std::move(plugin);
  return planned;
}

Consent& Target::consentIn(Workspace& workspace) {
  return consent_ ? *consent_ : consent_.emplace(workspace.consent());
}

void Target::drop(const std::string& id) {
  change(id).after.reset();
}

LockedPlugin Target::asWritten(LockedPlugin plugin) const {
  plugin.id = newIds.contains(plugin.id) ? newIds.at(plugin.id) : plugin.id;
  for (Dependency& dependency : plugin.dependencies) {
    if (const auto moved = newIds.find(pluginId(dependency)); moved != newIds.end()) {
      dependency.name = moved->second.substr(0, moved->second.rfind('@'));
    }
  }
  return plugin;
}

std::vector<const LockedPlugin*> Target::pluginsAsWritten(std::list<LockedPlugin>& storage) const {
  return mapped(plugins(), [&](const LockedPlugin* plugin) {
    return newIds.empty() ? plugin : &storage.emplace_back(asWritten(*plugin));
  });
}

void Target::attempt(const std::string& id, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.code() == ExitCode::Unverified && !outlastsTampering) {
      throw;
    }
    failures.push_back({id, error});
  }
}

std::vector<const LockedPlugin*> dependantsOf(const std::vector<const LockedPlugin*>& plugins,
                                              const std::string& id) {
  return filtered(plugins, [&](const LockedPlugin* plugin) {
    return std::ranges::any_of(plugin->dependencies, [&](const auto& each) { return pluginId(each) == id; });
  });
}

std::vector<std::string> agentsOfDependants(const Target& target, const std::string& id) {
  std::vector<std::string> agents;
  for (const LockedPlugin* dependant : dependantsOf(target.plugins(), id)) {
    append(agents, dependant->agents);
  }
  sortAgents(agents);
  return agents;
}

std::vector<std::string> followDependants(Target& target) {
  std::vector<std::string> grown;
  settleOwners(target);
  auto needed = neededAgents(target);
  for (const LockedPlugin* plugin : target.plugins()) {
    const auto need = needed.find(plugin->id);
    if (need == needed.end()) {
      if (!plugin->direct) {
        target.drop(plugin->id);
      }
      continue;
    }
    std::vector<std::string>& agents = need->second;
    if (plugin->direct) {
      append(agents, plugin->agents);
    }
    sortAgents(agents);
    if (agents != plugin->agents && !agents.empty()) {
      if (!without(agents, plugin->agents).empty()) {
        grown.push_back(plugin->id);
      }
      LockedPlugin changed = *plugin;
      setAgents(changed, agents);
      target.put(std::move(changed));
    }
  }
  return grown;
}

void changeAgents(LockedPlugin& plugin, const std::vector<std::string>& added,
                  const std::vector<std::string>& removed) {
  const auto emptiedBy = [&](std::vector<std::string>& agents, const std::vector<std::string>& more) {
    const bool hadAny = !agents.empty();
    append(agents, more);
    agents = without(agents, removed);
    sortAgents(agents);
    return hadAny && agents.empty();
  };
  emptiedBy(plugin.agents, added);
  std::vector<Part> parts;
  for (Part& part : plugin.parts) {
    part.disabled = without(part.disabled, removed);
    if (part.builds) {
      std::erase_if(*part.builds, [&](const auto& build) { return contains(removed, build.first); });
    }
    // A server runs code, so it never spreads to an agent by itself.
    if (!emptiedBy(part.agents, part.isSkill() ? added : std::vector<std::string>())) {
      parts.push_back(std::move(part));
    } else if (part.isSkill()) {
      plugin.whole = false;
    }
  }
  plugin.parts = std::move(parts);
}

void setAgents(LockedPlugin& plugin, const std::vector<std::string>& agents) {
  changeAgents(plugin, without(agents, plugin.agents), without(plugin.agents, agents));
}

}  // namespace skills

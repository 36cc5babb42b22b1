#include "client/workspace/agreement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/installer/merge/patch.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/resolver/resolver.hpp"
#include "client/workspace/manifest.hpp"
#include "client/workspace/session.hpp"
#include "client/workspace/workspace.hpp"
#include "registry-schema/dependency.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool sameSkills(const Selection& entry, const LockedPlugin& plugin) {
  if (entry.whole || plugin.whole) {
    return entry.whole && plugin.whole && std::ranges::is_permutation(entry.except, plugin.except);
  }
  const SkillWords words(entry.skills);
  const std::set<std::string> locked = words.naming(plugin.skills());
  return std::ranges::all_of(entry.skills, [&](const std::string& word) { return locked.contains(word); }) &&
         std::ranges::all_of(plugin.skills(), [&](const Part& skill) { return words.name(skill); });
}

bool sameNames(const Selection& entry, const LockedPlugin& plugin) {
  return std::ranges::all_of(plugin.skills(), [&](const Part& skill) {
    const auto* rename =
        findIf(entry.renames, [&](const auto& each) { return SkillWords({each.first}).name(skill); });
    return rename == nullptr ? !skill.renamed : rename->second == skill.name;
  });
}

}  // namespace

const LockedPlugin* lockedPluginFor(const Workspace& workspace, const Selection& entry) {
  return findIf(workspace.plugins(), [&](const LockedPlugin& plugin) {
    return plugin.owner == Owner::Us && entry.describes(plugin);
  });
}

std::vector<std::string> agentsOf(const Workspace& workspace, const Selection& entry) {
  Session& session = workspace.session();
  try {
    return expandAgents(entry.agents.empty() ? session.manifest()->defaultAgents() : entry.agents,
                        workspace.scope(), session.environment);
  } catch (const Error& error) {
    throw Error(ExitCode::Failed, fmt::format("skills.json: {}", error.what()), error.hint());
  }
}

std::vector<std::string> projectAgents(const Workspace& workspace) {
  const Manifest* manifest = workspace.session().manifest();
  std::vector<std::string> agents =
      manifest == nullptr ? std::vector<std::string>() : agentsOf(workspace, {});
  if (manifest != nullptr && agents.empty() && workspace.scope().isProject()) {
    for (const Selection& entry : manifest->entries()) {
      const LockedPlugin* plugin = entry.agents.empty() ? lockedPluginFor(workspace, entry) : nullptr;
      append(agents, plugin != nullptr ? plugin->agents : agentsOf(workspace, entry));
    }
    sortAgents(agents);
  }
  return agents;
}

std::string differenceBetween(const Workspace& workspace, const Selection& entry,
                              const LockedPlugin& plugin) {
  if (!plugin.direct) {
    return "is locked only as a dependency";
  }
  if (entry.source.range != plugin.source.range || !rangeAllows(entry.source.range, plugin.pin.version) ||
      entry.source.ref != plugin.source.ref) {
    return "is locked for another version";
  }
  if (!sameSkills(entry, plugin) || !sameNames(entry, plugin) || entry.fullDepth != plugin.fullDepth) {
    return "is locked with other skills";
  }
  if (!std::ranges::is_permutation(entry.only, plugin.only)) {
    return "is locked with other parts";
  }
  if (const auto agents = agentsOf(workspace, entry);
      !agents.empty() && !plugin.agents.empty() && agents != plugin.agents) {
    return "is locked for other agents";
  }
  if (!std::ranges::is_permutation(entry.servers, plugin.servers(), {}, {}, &Part::name)) {
    return "is locked with other MCP servers";
  }
  if (entry.layout != PluginLayout::Unset && (entry.layout == PluginLayout::Intact) != plugin.isIntact()) {
    return "is locked in another layout";
  }
  if (entry.hooks != plugin.wantsHooks) {
    return plugin.wantsHooks ? "is locked with hooks" : "is locked without hooks";
  }
  if (entry.options != plugin.options || entry.widensSubagents != plugin.widensSubagents) {
    return "is locked with other options";
  }
  if (entry.copy != plugin.copy || entry.link != plugin.link) {
    return "is locked with another choice of copies or links";
  }
  if (entry.patch != (plugin.patch ? plugin.patch->path : RelativePath())) {
    return plugin.patch ? "is locked with the patch " + plugin.patch->path.text()
                        : "is locked without a patch";
  }
  if (plugin.patch) {
    const auto text = workspace.session().readPatch(plugin.patch->path);
    if (!text || digestOfPatch(*text) != plugin.patch->digest) {
      return fmt::format("has the patch {}, which {}", plugin.patch->path.text(),
                         text ? "has changed since it was locked" : "is not there");
    }
  }
  return {};
}

std::vector<std::string> findDisagreements(const Workspace& workspace) {
  const Manifest* manifest = workspace.session().manifest();
  std::vector<std::string> found;
  // The global scope has only its records until it first changes.
  if (manifest == nullptr ||
      (workspace.scope().isGlobal() && !manifest->exists() && !workspace.state().hasLock)) {
    return found;
  }
  for (const Selection& entry : manifest->entries()) {
    const LockedPlugin* plugin = workspace.state().hasLock ? lockedPluginFor(workspace, entry) : nullptr;
    const std::string difference =
        plugin == nullptr ? "is not in skills.lock" : differenceBetween(workspace, entry, *plugin);
    if (!difference.empty()) {
      found.push_back(fmt::format("{} of skills.json {}", entry.key, difference));
    }
  }
  append(found, manifest->profiles().describeStrays(workspace.state().pointers(), workspace.files()));
  for (const LockedPlugin& plugin : workspace.plugins()) {
    if (plugin.owner == Owner::Us && plugin.direct && manifest->entryFor(plugin) == nullptr) {
      found.push_back(fmt::format("{} is locked, but skills.json does not ask for it", plugin.id));
    }
    for (const Dependency& requirement :
         plugin.owner == Owner::Personal ? std::vector<Dependency>() : plugin.dependencies) {
      const LockedPlugin* dependency = workspace.find(pluginId(requirement));
      if (dependency == nullptr || dependency->owner == Owner::Personal ||
          !rangeAllows(requirement.range, dependency->pin.version)) {
        found.push_back(fmt::format("{} needs {}, which the lock does not give", plugin.id,
                                    trim(pluginId(requirement) + " " + requirement.range)));
      }
    }
  }
  return found;
}

}  // namespace skills

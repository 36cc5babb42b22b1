#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "client/parts/part_kind.hpp"
#include "client/reconcile/select/select.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Whether the part goes altogether. No agents stands for all.
bool takeAgents(Part& part, const std::vector<std::string>& agents) {
  const auto isTaken = [&](const std::string& key) { return contains(agents, key); };
  std::erase_if(part.disabled, isTaken);
  std::erase_if(part.agents, isTaken);
  return agents.empty() || part.agents.empty();
}

/// A whole plugin can live on for its commands or its dependencies alone.
bool isSpent(const LockedPlugin& plugin) {
  const bool hasMore = !plugin.parts.empty() || !plugin.dependencies.empty();
  return plugin.skills().empty() && plugin.servers().empty() &&
         !(hasMore &&
           (plugin.whole || !plugin.only.empty() || (plugin.isIntact() && plugin.parts.size() > 1)) &&
           !plugin.agents.empty());
}

/// What stays of a plugin. A null among `taken` stands for all of it.
LockedPlugin remainderOf(const LockedPlugin& installed, const std::set<const Part*>& taken,
                         const std::vector<std::string>& agents) {
  if (taken.contains(nullptr) && agents.empty()) {
    return installed.asDependency();
  }
  LockedPlugin plugin = installed;
  plugin.parts.clear();
  for (const Part& original : installed.parts) {
    if (Part part = original; !taken.contains(&original) || !takeAgents(part, agents)) {
      plugin.parts.push_back(std::move(part));
    } else if (part.isSkill()) {
      plugin.whole = false;
    }
  }
  if (taken.contains(nullptr)) {
    changeAgents(plugin, {}, agents);
  }
  dropUnusedParts(plugin);
  return isSpent(plugin) ? installed.asDependency() : plugin;
}

}  // namespace

void selectRemovals(const Workspace& workspace, const std::vector<Named>& named,
                    const std::vector<std::string>& agents, Request& request) {
  std::map<const LockedPlugin*, std::set<const Part*>> taken;
  for (const Named& each : named) {
    if (each.part != nullptr && each.part->isPrompt()) {
      const std::string label = kindOf(*each.part).label(*each.part);
      throw Error(
          ExitCode::Refused, fmt::format("the {} comes and goes with its plugin, {}", label, each.plugin->id),
          fmt::format("`skills disable {}{}` turns it off",
                      shellQuote(fmt::format(
                          "{} {}:{}", split(label, ' ').front(),
                          each.plugin->files() != nullptr ? each.plugin->files()->name : each.plugin->name,
                          each.part->name)),
                      scopeFlag(workspace)));
    }
    taken[each.plugin].insert(each.part);
  }
  Target target(workspace.state(), Edits::Keep);
  std::vector<const LockedPlugin*> going;
  for (const auto& [plugin, parts] : taken) {
    LockedPlugin remainder = remainderOf(*plugin, parts, agents);
    if (!remainder.direct && (plugin->direct || remainder.parts == plugin->parts)) {
      going.push_back(plugin);
    }
    target.put(remainder);
    request.selections.emplace_back(Selection::keeping(std::move(remainder))).edits = Edits::Keep;
  }

  // A plugin that another needs only stops being asked for.
  followDependants(target);
  for (const LockedPlugin* plugin : going) {
    if (target.find(plugin->id) == nullptr) {
      continue;
    }
    const std::string dependant = dependantsOf(target.plugins(), plugin->id).front()->name;
    if (!plugin->direct) {
      throw Error(ExitCode::Refused, fmt::format("{} needs {}", dependant, plugin->name),
                  fmt::format("remove {}, and {} goes with it", dependant, plugin->name));
    }
    request.warnings.push_back(
        fmt::format("{} stays while {} needs it, and goes with that", plugin->name, dependant));
  }
}

void requireInstalledFor(const Workspace& workspace, const Named& named,
                         const std::vector<std::string>& agents) {
  std::vector<std::string> held = named.part != nullptr ? named.part->agents : named.plugin->agents;
  for (const Part& server : named.part != nullptr ? std::span<const Part>() : named.plugin->servers()) {
    append(held, server.agents);
  }
  if (std::ranges::find_first_of(held, agents) == held.end()) {
    throw Error(ExitCode::Refused,
                fmt::format("{} is not installed for {} in {}",
                            named.part != nullptr ? named.part->name : named.plugin->name, join(agents, ", "),
                            describeScope(workspace)),
                held.empty() ? "leave out -a" : "it is installed for " + join(held, ", "));
  }
}

}  // namespace skills

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "client/model/plan.hpp"
#include "client/parts/hints.hpp"
#include "client/parts/render.hpp"
#include "client/parts/servers/server.hpp"
#include "client/reconcile/plan/plan.hpp"
#include "client/reconcile/target.hpp"
#include "client/workspace/naming.hpp"
#include "support/collections.hpp"
#include "support/process/environment.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string shortNameOf(LockedPlugin plugin) {
  plugin.name = plugin.name.substr(plugin.name.rfind('/') + 1);
  return folderNameOf(plugin);
}

/// How the newcomer can do without the names of its skills that others have.
std::string wayAround(const Clash& clash, const std::vector<Clash>& clashes, const Workspace& workspace,
                      const Target& target) {
  const PlannedPlugin& planned = target.changes.at(clash.newcomer);
  const LockedPlugin& plugin = planned.after.value();
  if (const LockedPlugin* owner = workspace.find(clash.owner);
      owner != nullptr && owner->owner == Owner::Personal && plugin.owner != Owner::Personal) {
    return fmt::format(
        "that plugin is your own: run `skills remove {} --local`, and add it again with --except or --as",
        shellQuote(owner->id));
  }
  const bool isAdded = planned.edits == Edits::Replace;
  // An option is about every source of its command, unless it names one.
  const std::string qualifier = isAdded && target.selected.size() > 1 ? plugin.id + ":" : "";
  std::vector<std::string> skills;
  std::vector<std::string> renames;
  for (const Clash& each : clashes) {
    const Part* skill =
        each.isSkill && each.newcomer == clash.newcomer ? plugin.findSkill(each.name) : nullptr;
    if (skill != nullptr) {
      addOnce(skills, shellQuote(qualifier + skill->publishedName));
      addOnce(renames, shellQuote(fmt::format("{}{}={}-{}", qualifier, skill->publishedName,
                                              shortNameOf(plugin), skill->name)));
    }
  }
  const std::string start =
      isAdded ? "" : fmt::format("skills {}{} ", addCommandOf(plugin), scopeFlag(workspace));
  std::vector<std::string> ways;
  if (!skills.empty() && plugin.whole && skills.size() < plugin.parts.size()) {
    ways.push_back(fmt::format("`{}--except {}` to leave it out", start, join(skills, " ")));
  }
  if (!skills.empty() && !plugin.link) {
    ways.push_back(fmt::format("`{}--as {}` to rename it", start, join(renames, " --as ")));
  }
  ways.push_back(fmt::format("`{}--force` to move the ownership", start));
  return (isAdded ? "repeat with " : "run ") + join(ways, ", or ");
}

Error refusalOf(const Clash& clash, const std::vector<Clash>& clashes, const Workspace& workspace,
                const Target& target) {
  const std::string where = workspace.session().environment.display(clash.path);
  if (clash.owner == clash.newcomer) {
    return {ExitCode::Refused, fmt::format("{} would write {} twice", clash.owner, where),
            "choose one of the two, or give one another name with --as"};
  }
  return {ExitCode::Refused,
          fmt::format("`{}` in {} belongs to {}, so {} cannot install it there", clash.name, where,
                      clash.owner, clash.newcomer),
          wayAround(clash, clashes, workspace, target)};
}

/// By the name of a placement or a setting, the agents for which it is lost. None stands for all.
using Losses = std::map<std::string, std::vector<std::string>>;

/// Takes the lost agents from the part, and returns whether it goes altogether.
bool loses(const Installation& installation, Part& part, const Losses& losses) {
  auto names = mapped(installation.placements, &Placement::name);
  std::ranges::transform(installation.settings, std::back_inserter(names), &Setting::label);
  return std::ranges::any_of(names, [&](const std::string& name) {
    const auto lost = losses.find(name);
    if (lost == losses.end()) {
      return false;
    }
    const auto isLost = [&](const std::string& agent) { return contains(lost->second, agent); };
    std::erase_if(part.agents, isLost);
    std::erase_if(part.disabled, isLost);
    return lost->second.empty() || part.agents.empty();
  });
}

/// Returns whether the owner had anything to give up.
bool giveUp(const Workspace& workspace, const std::string& id, const Losses& losses, Target& target) {
  const LockedPlugin* owner = target.find(id);
  if (owner == nullptr) {
    const bool isLeftover = !target.changes.contains(id);
    target.drop(id);
    return isLeftover;
  }
  LockedPlugin plugin = *owner;
  plugin.parts.clear();
  for (Part part : owner->parts) {
    if (!loses(workspace.layOut(*owner, part), part, losses)) {
      plugin.parts.push_back(std::move(part));
    } else if (!part.isServer()) {
      plugin.whole = false;
    }
  }
  const bool wasChanging = target.changes.contains(id);
  const bool gaveUp = !wasChanging || plugin.parts != owner->parts;
  if (!plugin.parts.empty() && !rendersAlike(*owner, plugin)) {
    target.stale.insert(id);
  }
  PlannedPlugin& planned = target.put(plugin.parts.empty() ? plugin.asDependency() : std::move(plugin));
  planned.edits = wasChanging ? planned.edits : Edits::Keep;
  return gaveUp;
}

}  // namespace

bool settleClashes(Workspace& workspace, const std::vector<Clash>& clashes, bool force, Target& target) {
  std::set<std::string> refused;
  std::map<std::string, Losses> losses;
  for (const Clash& clash : clashes) {
    if (force && clash.owner != clash.newcomer) {
      if (!losses[clash.owner].contains(clash.name)) {
        target.changes.at(clash.newcomer)
            .notes.push_back(fmt::format("takes the name {} from {}", clash.name, clash.owner));
      }
      append(losses[clash.owner][clash.name], clash.agents);
    } else if (refused.insert(clash.newcomer).second) {
      target.failures.push_back({clash.newcomer, refusalOf(clash, clashes, workspace, target)});
    }
  }
  if (!refused.empty()) {
    return false;
  }
  for (const auto& [id, lost] : losses) {
    if (!giveUp(workspace, id, lost, target)) {
      throw refusalOf(clashes.front(), clashes, workspace, target);
    }
  }
  followDependants(target);
  return true;
}

}  // namespace skills

#include "client/reconcile/plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/agent_settings.hpp"
#include "client/agents/agent_table.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/fetch/patches.hpp"
#include "client/reconcile/plan/conflicts.hpp"
#include "client/reconcile/target.hpp"
#include "client/workspace/other_tools/other_tools.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Brings into the records the other tools' plugins that the target touches, and clears leftovers that are in
/// its way.
void claimTouched(Workspace& workspace, Target& target, const FileStore& files) {
  std::set<std::string> names;
  for (const auto& entry : target.changes) {
    if (const auto& after = entry.second.after) {
      std::ranges::transform(after->skills(), std::inserter(names, names.end()), &Part::name);
    }
  }
  const auto isTouched = [&](const LockedPlugin& plugin) {
    return target.changes.contains(plugin.id) || std::ranges::any_of(plugin.skills(), [&](const Part& skill) {
             return names.contains(skill.name);
           });
  };
  for (const LockedPlugin& plugin : workspace.plugins()) {
    if (!plugin.isLocked() && isTouched(plugin)) {
      claimPlugin(workspace, plugin,
                  target.find(pluginId(plugin.source, plugin.nameInSource, workspace.projectRoot())), files);
    }
  }
  for (const LockedPlugin& plugin : workspace.state().leftovers) {
    if (!target.changes.contains(plugin.id) && isTouched(plugin)) {
      target.drop(plugin.id);
    }
  }
}

/// Adds what the earlier stages know of the plugin to what the installer found.
void complete(PlannedPlugin& planned, const Workspace& workspace, const Target& target) {
  const PlannedPlugin& change = target.changes.at(planned.id);
  if (const LockedPlugin* locked = workspace.find(planned.id)) {
    planned.before = change.edits == Edits::Keep ? *locked : workspace.state().installed(*locked);
  } else if (const auto* off = findIf(workspace.state().switchedOff,
                                      [&](const auto& each) { return each.id == planned.id; })) {
    planned.before = *off;
  }
  planned.after = change.after;
  planned.wasRead = change.wasRead;
  planned.askedFor = change.askedFor;
  planned.summary = change.summary;
  planned.notes = change.notes;
  planned.details = change.details;
  planned.unused = change.unused;
  planned.omissions = change.omissions;
  planned.renewsNotes = change.renewsNotes;
  if (planned.after && !planned.after->direct) {
    const auto dependants = dependantsOf(target.plugins(), planned.id);
    planned.neededBy = dependants.empty() ? "" : dependants.front()->name;
  }
  for (PlannedPart& part : planned.parts) {
    // What a lock names was looked at when it was locked.
    if (!planned.wasRead) {
      part.newExecutables.clear();
    }
  }
}

void addCaveats(const Workspace& workspace, const LockedPlugin& plugin, std::set<std::string>& considered,
                std::vector<std::string>& caveats) {
  const Scope& scope = workspace.scope();
  for (const Part& part : plugin.parts) {
    if (part.isSkill() || (part.needsConsent() && !plugin.outputOf(part).isAgreed())) {
      continue;
    }
    const std::string kind = kindOf(part).lockKey();
    for (const std::string& key : kindOf(part).agentsOf(plugin, part)) {
      const Agent& agent = requireAgent(key);
      for (const auto& [subject, caveat] : agent.caveats) {
        const bool isAboutTrust = scope.isProject() && subject == "project " + kind;
        if ((subject == kind || isAboutTrust) && considered.insert(key + subject).second &&
            !(isAboutTrust && agent.key != "gemini-cli" &&
              trustsProject(key, scope, workspace.session().environment))) {
          caveats.push_back(fmt::format("{} {}.", agent.name, caveat));
        }
      }
    }
  }
}

}  // namespace

bool arrives(const PlannedPlugin& planned) {
  const auto isWritten = [](const PlannedPlace& place) {
    return !place.parked &&
           (place.action == PlannedPlace::Action::Copy || place.action == PlannedPlace::Action::Link);
  };
  return !planned.missing.empty() || std::ranges::any_of(planned.parts, [&](const PlannedPart& part) {
    const bool isEntry = part.name.starts_with("hook ") || part.name.starts_with("MCP server ");
    return std::ranges::any_of(part.places, isWritten) ||
           (isEntry && part.change != PartChange::Unchanged && part.change != PartChange::Dropped);
  });
}

Plan planTarget(Workspace& workspace, const Request& request, Target& target, const FileStore& files) {
  claimTouched(workspace, target, files);
  Plan plan;
  do {
    plan = workspace.installer().plan(layOut(workspace, target, request.force), files);
  } while (!plan.clashes.empty() && settleClashes(workspace, plan.clashes, request.force, target));

  plan.summary = request.summary;
  // A caveat is said when the scope gets its first such part.
  std::set<std::string> considered;
  for (const LockedPlugin& plugin : workspace.plugins()) {
    if (std::vector<std::string> said; !workspace.state().unrecorded.contains(plugin.id)) {
      addCaveats(workspace, plugin, considered, said);
    }
  }
  for (PlannedPlugin& planned : plan.plugins) {
    complete(planned, workspace, target);
    if (planned.after && planned.changes()) {
      append(planned.marked, planned.edits == Edits::Keep ? std::vector<Path>()
                                                          : filesMarkedByPatch(workspace, *planned.after));
    }
    if (planned.after && planned.changes() && target.changes.at(planned.id).edits != Edits::Keep) {
      addCaveats(workspace, *planned.after, considered, plan.caveats);
    }
    if (planned.failure) {
      target.failures.push_back({planned.id, *planned.failure});
    } else if (planned.missing.empty() && planned.wished.empty() && !planned.conflicts.empty()) {
      const bool isSwitch =
          request.edits == Edits::Keep && !planned.wasRead && !workspace.state().behind.contains(planned.id);
      target.failures.push_back(isSwitch ? heldBackBySwitch(workspace, planned)
                                         : heldBackBy(workspace, planned.id, planned.conflicts));
    }
  }
  return plan;
}

}  // namespace skills

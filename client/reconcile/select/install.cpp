#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "client/parts/part_kind.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/resolver/resolver.hpp"
#include "client/workspace/agreement.hpp"
#include "registry-schema/version.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

void requireAgreement(const Workspace& workspace) {
  std::vector<std::string> problems = findDisagreements(workspace);
  // After a pull that removed the last plugin, there is only what it left behind.
  if (!workspace.state().hasLock && problems.empty() && workspace.state().leftovers.empty()) {
    problems.emplace_back("there is no skills.lock");
  }
  if (!problems.empty()) {
    throw Error(
        ExitCode::Refused, "--frozen needs a lock that matches the manifest:\n  " + join(problems, "\n  "),
        fmt::format("run `skills install{}`, and commit skills.json and skills.lock", scopeFlag(workspace)));
  }
}

/// Of a conflicted lock's two entries the higher version wins. Two commits have no order, so that source is
/// resolved anew.
void settleConflict(const LockedPlugin& ours, const LockedPlugin& theirs, Selection& selection) {
  const auto ourVersion = Version::parse(ours.pin.version);
  const auto theirVersion = Version::parse(theirs.pin.version);
  if (ours.trust != Trust::Signed && (ours.pin != theirs.pin || ours.source.kind->local)) {
    selection.release = Selection::Release::Newest;
  } else if (ourVersion && theirVersion && *theirVersion > *ourVersion) {
    selection = Selection::keeping(theirs);
  }
}

/// Takes from the locked plugin what `entry` no longer asks for, and reads what it adds from the locked
/// release. Only a version that no longer fits is left to be resolved.
Selection followEntry(const Workspace& workspace, Selection entry, LockedPlugin plugin) {
  const bool versionFits =
      entry.source.ref == plugin.source.ref && rangeAllows(entry.source.range, plugin.pin.version);
  if (const auto agents = agentsOf(workspace, entry); !agents.empty()) {
    setAgents(plugin, agents);
  }
  const SkillWords words(entry.skills);
  std::erase_if(plugin.parts, [&](const Part& part) {
    return part.isSkill()    ? !entry.whole && !words.name(part)
           : part.isServer() ? !contains(entry.servers, part.name)
                             : part.isPrompt() && !entry.whole &&
                                   (plugin.whole ? !entry.only.empty() : isAmongKeys(plugin.only, part)) &&
                                   !isAmongKeys(entry.only, part);
  });
  const std::set<std::string> locked = words.naming(plugin.skills());
  std::erase_if(entry.skills, [&](const std::string& word) { return locked.contains(word); });
  for (Part& part : plugin.parts) {
    part.renamed = false;
  }
  plugin.whole = entry.whole;
  plugin.except = entry.except;
  plugin.only = entry.only;
  plugin.options = entry.options;
  plugin.widensSubagents = entry.widensSubagents;
  plugin.direct = true;
  plugin.fullDepth = entry.fullDepth;
  plugin.copy = entry.copy;
  plugin.link = entry.link;
  plugin.wantsHooks = entry.hooks.value_or(false);
  plugin.source.range = entry.source.range;

  entry.key = plugin.id;
  entry.release = versionFits ? Selection::Release::ReadAgain : Selection::Release::Newest;
  entry.source.marketplace = plugin.source.marketplace;
  entry.agents = plugin.agents;
  entry.kept = std::move(plugin);
  return entry;
}

/// `locked` has a selection for each plugin of ours, by id.
void followManifest(const Workspace& workspace, std::map<std::string, Selection>& locked, Request& request) {
  const Manifest& manifest = *workspace.session().manifest();
  std::set<std::string> asked;
  for (Selection entry : manifest.entries()) {
    if (const LockedPlugin* plugin = lockedPluginFor(workspace, entry)) {
      asked.insert(plugin->id);
      Selection& selection = locked.at(plugin->id);
      if (const LockedPlugin kept = selection.kept.value_or(*plugin);
          !differenceBetween(workspace, entry, kept).empty()) {
        selection = followEntry(workspace, std::move(entry), kept);
      }
    } else {
      std::erase_if(locked,
                    [&](const auto& each) { return each.second.kept && entry.describes(*each.second.kept); });
      entry.agents = agentsOf(workspace, entry);
      entry.agents = entry.agents.empty() ? defaultAgentsFor(workspace) : entry.agents;
      request.selections.push_back(std::move(entry));
    }
  }
  for (auto& [id, selection] : locked) {
    if (manifest.exists() && selection.kept && selection.kept->direct && selection.kept->owner == Owner::Us &&
        !asked.contains(id)) {
      selection = Selection::keeping(selection.kept->asDependency());
    }
  }
}

/// Another worktree can have changed the consent.
bool lacksWhatWasAgreed(Workspace& workspace, const LockedPlugin& plugin) {
  return std::ranges::any_of(plugin.parts, [&](const Part& part) {
    const auto& runnable = plugin.outputOf(part).runnable;
    return part.needsConsent() && (!part.isHooks() || plugin.wantsHooks) &&
           (runnable ? runnable->isAgreed != workspace.consent().allows(runnable->content, part.isHooks())
                     : !plugin.outputs.isRendered());
  });
}

/// From the keys of the parts that were off, and of those that are.
std::string describeTurns(const LockedPlugin& plugin, const std::set<std::string>& before,
                          const std::set<std::string>& after) {
  const auto isOff = [](const std::set<std::string>& keys, const Part& part) {
    return keys.contains(PersonalSwitches::all) || keys.contains(keyOf(part));
  };
  std::vector<std::string> phrases;
  for (const bool turnsOff : {false, true}) {
    const auto parts = filtered(plugin.parts, [&](const Part& part) {
      return !part.isPluginFolder() && isOff(after, part) == turnsOff && isOff(before, part) != turnsOff;
    });
    if (!parts.empty()) {
      phrases.push_back((turnsOff ? "off: " : "on: ") + foldedList(mapped(parts, partWordOf), 4));
    }
  }
  return join(phrases, "; ");
}

bool lacksASkill(Workspace& workspace, const LockedPlugin& plugin) {
  return std::ranges::any_of(plugin.skills(), [&](const Part& skill) {
    return std::ranges::all_of(workspace.inspect(plugin, skill), [](const PlaceReport& place) {
      return place.state == PlaceReport::State::Missing;
    });
  });
}

}  // namespace

std::vector<Selection> selectCatchUp(Workspace& workspace) {
  std::vector<Selection> selections = selectRepairs(workspace, Edits::Merge);
  std::erase_if(selections, [](const Selection& each) { return !each.kept || !each.kept->isLocked(); });
  for (const LockedPlugin& plugin : workspace.plugins()) {
    if (plugin.isLocked() && !workspace.doesWithout(plugin) &&
        !contains(mapped(selections, &Selection::key), plugin.id) &&
        (workspace.state().unrecorded.contains(plugin.id) || lacksWhatWasAgreed(workspace, plugin) ||
         workspace.isLaidOutOtherwise(plugin))) {
      selections.push_back(Selection::keeping(plugin));
    }
  }
  return selections;
}

std::vector<Selection> selectProfiles(Workspace& workspace) {
  const UnchosenParts before = workspace.unchosen();
  workspace.followProfiles(workspace.state().pointers());
  std::vector<Selection> selections;
  for (const auto& entry : workspace.unchosen()) {
    const LockedPlugin& plugin = *workspace.find(entry.first);
    const bool isOff = workspace.isUnchosen(plugin.id);
    if (!isOff || (workspace.isLaidOutOtherwise(plugin) && !workspace.doesWithout(plugin))) {
      Selection& selection = selections.emplace_back(Selection::keeping(plugin));
      selection.edits = isOff ? Edits::Keep : Edits::Merge;
      selection.summary = describeTurns(plugin, before.at(plugin.id), entry.second);
    }
  }
  return selections;
}

void selectProject(Workspace& workspace, Request& request) {
  if (request.frozen) {
    requireAgreement(workspace);
  }
  std::map<std::string, Selection> locked;
  for (const LockedPlugin& plugin : workspace.plugins()) {
    if (plugin.isLocked()) {
      locked.emplace(plugin.id, Selection::keeping(plugin));
    } else if (!request.frozen && plugin.owner == Owner::OtherTool && lacksASkill(workspace, plugin)) {
      // `npx skills` pins nothing, so what its lock lists and the disk lacks comes from the newest release.
      request.selections.push_back({.key = plugin.id, .source = plugin.source});
    }
  }
  for (const LockedPlugin& theirs : workspace.state().otherSide) {
    settleConflict(*workspace.find(theirs.id), theirs, locked.at(theirs.id));
  }
  if (!request.frozen) {
    followManifest(workspace, locked, request);
  }
  for (auto& [id, selection] : locked) {
    if (!selection.kept || selection.release != Selection::Release::Locked ||
        (!selection.kept->direct && !workspace.isUnchosen(id)) || !workspace.doesWithout(*selection.kept)) {
      request.selections.push_back(std::move(selection));
    }
  }
}

}  // namespace skills

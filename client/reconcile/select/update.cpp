#include <algorithm>

#include "client/reconcile/releases.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/workspace/past_answers.hpp"

namespace skills {
namespace {

bool needsRepair(const PlaceReport& place, Edits edits) {
  using enum PlaceReport::State;
  return place.state == Edited ? edits == Edits::Restore || place.lostItsSkillFile
                               : place.state != Intact && place.state != Source && place.state != Unreadable;
}

bool needsRepair(const Setting& setting, Edits edits, const Workspace& workspace) {
  try {
    const SettingPresence presence = workspace.presenceOf(setting);
    return presence == SettingPresence::Absent ||
           (presence == SettingPresence::Different && edits == Edits::Restore);
  } catch (const Error&) {
    // The diagnosis names a file that cannot be read.
    return false;
  }
}

}  // namespace

std::vector<Selection> selectUpdates(const Workspace& workspace,
                                     const std::vector<const LockedPlugin*>& plugins, bool latest,
                                     Edits edits, const Agreement& agreement) {
  Session& session = workspace.session();
  std::vector<Selection> selections;
  for (const LockedPlugin* plugin : plugins) {
    // A skill inside node_modules moves with its package, by `sync`.
    if (plugin->owner == Owner::Sync && plugin->source.kind->local) {
      continue;
    }
    Selection& selection = selections.emplace_back(
        Selection{.key = plugin->id,
                  .source = wantedSource(session, *plugin),
                  .nameInSource = plugin->nameInSource,
                  .release = latest ? Selection::Release::PastRange : Selection::Release::Newest,
                  .direct = plugin->direct,
                  .edits = edits});
    const bool mayAgree = plugin->needsConsent() && (agreement.hooks || !agreement.servers.empty());
    if (plugin->owner != Owner::OtherTool &&
        (edits == Edits::Restore || mayAgree || workspace.state().unrecorded.contains(plugin->id))) {
      selection.kept = *plugin;
    }
  }
  if (!selections.empty()) {
    expectVersions(workspace, plugins);
  }
  return selections;
}

std::vector<Selection> selectRepairs(Workspace& workspace, Edits edits) {
  std::vector<Selection> selections;

  for (const LockedPlugin& plugin : workspace.plugins()) {
    if (plugin.owner == Owner::OtherTool || workspace.doesWithout(plugin)) {
      continue;
    }
    bool needed = workspace.state().behind.contains(plugin.id);
    std::vector<std::string> gutted;
    for (const Part& part : plugin.parts) {
      for (const PlaceReport& place : workspace.inspect(plugin, part)) {
        needed = needed || needsRepair(place, edits);
        if (place.lostItsSkillFile) {
          gutted.push_back(part.name);
        }
      }
    }
    if (needed || std::ranges::any_of(workspace.layOut(plugin).settings, [&](const Setting& each) {
          return needsRepair(each, edits, workspace);
        })) {
      selections.emplace_back(Selection::keeping(plugin)).skills = std::move(gutted);
    }
  }
  return selections;
}

}  // namespace skills

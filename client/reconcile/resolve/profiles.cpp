#include "client/reconcile/resolve/profiles.hpp"

#include <fmt/format.h>

#include "client/parts/part_kind.hpp"
#include "client/workspace/naming.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// The plugin, or only those of its parts that the selection takes.
std::vector<std::string> membersFor(const Selection& selection, const PlannedPlugin& planned, bool isNew,
                                    const ScopeFiles& files) {
  const LockedPlugin& plugin = planned.after.value();
  const std::string name = files.withoutHome(plugin.id);
  std::vector<std::string> members;
  for (const Part& part : plugin.parts) {
    if (part.isSkill() ? planned.askedFor.contains(part.name)
                       : isAmongKeys(selection.only, part) ||
                             (part.isServer() && contains(selection.servers, part.name))) {
      members.push_back(name + ":" + partWordOf(part));
    }
  }
  // Its folder, and what else comes along unasked, would stay on.
  const bool isAll = selection.whole || (isNew && members.size() < plugin.parts.size());
  return isAll || members.empty() ? std::vector{name} : members;
}

void fillProfiles(Workspace& workspace, const Request& request, const Target& target) {
  for (const Selection& selection : request.selections) {
    for (const auto& [id, change] : target.changes) {
      if (!change.after || !selection.describes(*change.after)) {
        continue;
      }
      for (const std::string& member :
           membersFor(selection, change, workspace.find(id) == nullptr, workspace.files())) {
        for (const std::string& profile : request.profiles) {
          addOnce(workspace.profiles().members[profile], member);
        }
      }
    }
  }
}

}  // namespace

void leaveTeamsFiles(Workspace& workspace, const std::set<std::string>& heldBack, Target& target) {
  const std::set<Path>& files = workspace.noteTeamsFiles(target.plugins());
  const auto isInTheWay = [&](const Setting& setting) { return files.contains(setting.file); };
  for (const auto& entry : workspace.unchosen()) {
    const std::string& id = entry.first;
    if (const Installation* record = workspace.installer().find(id);
        record != nullptr && !target.changes.contains(id) && !heldBack.contains(id) &&
        std::ranges::any_of(record->settings, isInTheWay)) {
      target.put(*target.find(id)).edits = Edits::Keep;
    }
  }
}

void settleProfiles(Workspace& workspace, const Request& request, const std::set<std::string>& heldBack,
                    Target& target) {
  if (!request.profiles.empty()) {
    fillProfiles(workspace, request, target);
  }
  workspace.profileChoice().requireKnown(workspace.profiles());
  if (workspace.profiles().members.empty()) {
    return;
  }
  const UnchosenParts before = workspace.unchosen();
  workspace.followProfiles(target.plugins());
  const bool isChosenAnew = !workspace.profileChoice().documents(workspace.profiles()).empty();
  for (const LockedPlugin* plugin : target.plugins()) {
    const std::string id = plugin->id;
    const auto partsIn = [&](const UnchosenParts& all) {
      return all.contains(id) ? std::optional(all.at(id)) : std::nullopt;
    };
    const bool mayMove =
        partsIn(before) != partsIn(workspace.unchosen()) || (isChosenAnew && partsIn(before));
    if (mayMove && !target.changes.contains(id) && !heldBack.contains(id) &&
        !workspace.doesWithout(*plugin) && workspace.isLaidOutOtherwise(*plugin)) {
      target.put(*plugin).edits = workspace.isUnchosen(id) ? Edits::Keep : Edits::Merge;
    }
  }
  const std::vector<std::string> chosen = workspace.profileChoice().inForce(workspace.profiles());
  if (!request.profiles.empty() &&
      std::ranges::find_first_of(request.profiles, chosen) == request.profiles.end()) {
    std::vector<std::string> words = chosen;
    words.push_back(request.profiles.front());
    target.warnings.push_back(
        fmt::format("the profile {} is not chosen, so this stays off until `skills profile {}{}`",
                    request.profiles.front(), join(words, " "), scopeFlag(workspace)));
  }
}

}  // namespace skills

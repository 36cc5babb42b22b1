#include <fmt/format.h>

#include <functional>
#include <span>

#include "client/doctor/checks.hpp"
#include "client/installer/reports.hpp"
#include "client/reconcile/fetch/patches.hpp"
#include "client/settings/editor.hpp"
#include "client/sources/sources.hpp"
#include "client/workspace/lock/lock.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using State = PlaceReport::State;

class RecordCheck {
 public:
  RecordCheck(ScopeExam& exam, const LockedPlugin& plugin) : exam_(exam), plugin_(plugin) {}

  void run() {
    const Installation state = exam_.workspace.layOut(plugin_);
    for (const Placement& placement : filtered(state.placements, std::mem_fn(&Placement::isSkill))) {
      const Part& skill = *plugin_.findSkill(placement.name);
      const auto places = inspector_.inspect(state, placement);
      for (const PlaceReport& place : places) {
        const bool linked = exam_.workspace.scope().isGlobal() && !plugin_.copy && &place != &places.front();
        checkSkill(skill, place, plugin_.link || linked);
      }
    }
    for (const Placement& placement : filtered(state.placements, std::not_fn(&Placement::isSkill))) {
      const PlaceReport place = inspector_.inspect(state, placement).front();
      checkPlace(place, placement.name);
      if (place.state == State::Intact) {
        exam_.intact.insert(place.isLink ? realPath(place.path) : place.real);
      }
    }
    for (const Setting& setting : state.settings) {
      checkSetting(setting);
    }
  }

 private:
  void addFault(const char* kind, const Path& path, std::string message) {
    if (kind == std::string_view(issue::missing) && exam_.workspace.state().unrecorded.contains(plugin_.id) &&
        !exam_.workspace.state().behind.contains(plugin_.id) && !statusOf(path).exists()) {
      addOnce(exam_.awaitingInstall, plugin_.id);
      return;
    }
    const bool fixable = plugin_.owner != Owner::OtherTool;
    exam_.diagnosis.addFinding(
        {kind, path, std::move(message),
         fixable ? "`skills doctor --fix` restores it"
                 : exam_.command("update " + shellQuote(plugin_.id)) + " fetches it again"});
  }

  void checkSkill(const Part& skill, const PlaceReport& place, bool shouldBeLink) {
    const std::string label = "the skill " + skill.name;
    if (place.state == State::WrongKind && shouldBeLink && statusOf(place.path).kind == FileKind::File) {
      addFault(issue::linkTurnedText, place.path,
               fmt::format("a plain file stands where the link to {} was", label));
    } else if (place.lostItsSkillFile) {
      addFault(issue::missing, place.path, fmt::format("{} has lost its {}", label, skillFileName));
    } else if (place.state != State::Edited || !place.isLink) {
      checkPlace(place, label);
    }
    if (place.state == State::Intact && skill.source && !plugin_.link) {
      exam_.intact.insert(place.isLink ? realPath(place.path) : place.real);
    }
  }

  void checkPlace(const PlaceReport& place, const std::string& label) {
    if (place.state == State::Missing) {
      addFault(issue::missing, place.path, fmt::format("{} of {} is not there", label, plugin_.id));
    } else if (place.state == State::BrokenLink) {
      addFault(issue::danglingLink, place.path, fmt::format("the link to {} leads nowhere", label));
    } else if (place.state == State::WrongKind) {
      addFault(pathHeldBy(place.path) ? issue::linkTurnedText : issue::missing, place.path,
               fmt::format("something else stands where {} of {} should be", label, plugin_.id));
    } else if (place.state == State::Unreadable) {
      exam_.diagnosis.addFinding({issue::unreadable, place.path, place.problem, "correct its permissions"});
    } else if (place.state == State::Outdated) {
      addFault(issue::missing, place.path,
               fmt::format("{} is not at the version that the lock names", label));
    } else if (!place.markedFiles.empty()) {
      exam_.diagnosis.addFinding(
          {issue::conflictMarkers, place.path,
           fmt::format("{} has conflict markers in {}", label, join(place.markedFiles, ", ")),
           "merge those lines by hand"});
    } else if (place.state == State::Edited) {
      exam_.diagnosis.addNotice({issue::edited, place.path,
                                 label + " has local edits: " + describeEdits(place, exam_.environment()),
                                 exam_.command("diff " + shellQuote(plugin_.id)) + " shows them"});
    }
  }

  void checkSetting(const Setting& setting) {
    try {
      const SettingPresence presence = exam_.workspace.presenceOf(setting);
      if (presence == SettingPresence::Absent && exam_.workspace.state().unrecorded.contains(plugin_.id)) {
        addOnce(exam_.awaitingInstall, plugin_.id);
      } else if (presence == SettingPresence::Absent) {
        addFault(issue::missing, setting.file, fmt::format("the {} is not in this file", setting.label));
      } else if (presence == SettingPresence::Different) {
        exam_.diagnosis.addNotice(
            {issue::edited, setting.file, fmt::format("the {} has local edits", setting.label)});
      }
    } catch (const Error& error) {
      exam_.diagnosis.addFinding({issue::unreadable, setting.file, error.what(), "correct the file"});
    }
  }

  ScopeExam& exam_;
  const LockedPlugin& plugin_;
  PlaceInspector inspector_{exam_.workspace, plugin_};
};

/// Where to point at for a fault of the plugin as a whole.
Path placeOf(Workspace& workspace, const LockedPlugin& plugin) {
  const auto places = plugin.skills().empty() ? std::vector<PlaceReport>()
                                              : workspace.inspect(plugin, plugin.skills().front());
  return places.empty() ? workspace.scope().root : places.front().path;
}

}  // namespace

void checkRecord(ScopeExam& exam, const LockedPlugin& plugin) {
  if (const LockedPlugin& installed = exam.workspace.state().installed(plugin); &installed != &plugin) {
    exam.diagnosis.addFinding(
        {issue::behindLock, exam.workspace.files().folder() / lockFileName,
         fmt::format("the files of {} are behind the lock: {} is installed, and {} is locked", plugin.id,
                     installed.revision(), plugin.revision()),
         exam.command("update") + " brings them along, and merges your edits"});
  }
  for (const Path& file : filesMarkedByPatch(exam.workspace, plugin)) {
    exam.diagnosis.addFinding(
        {issue::conflictMarkers, file, fmt::format("the patch of {} puts conflict markers here", plugin.id),
         "merge those lines by hand, then run " + exam.command("patch " + shellQuote(plugin.id))});
  }
  RecordCheck(exam, plugin).run();
}

bool checkRevocation(ScopeExam& exam, const LockedPlugin& plugin) {
  if (!plugin.source.kind->hasVersions) {
    return false;
  }
  const std::string release = fmt::format("{} {}", plugin.id, plugin.revision());
  const auto noteUnknown = [&](std::string_view cause) {
    exam.diagnosis.addNotice({issue::revocationUnknown, placeOf(exam.workspace, plugin),
                              fmt::format("whether {} is revoked is unknown: {}", release, cause)});
  };
  try {
    const RevocationStatus status = exam.workspace.session().sources().revocation(plugin.source, plugin.pin);
    if (status.reason) {
      exam.diagnosis.addFinding({issue::revoked, placeOf(exam.workspace, plugin),
                                 fmt::format("{} is revoked: {}", release, *status.reason),
                                 fmt::format("{} or {}", exam.command("update " + shellQuote(plugin.id)),
                                             exam.command("remove " + shellQuote(plugin.id)))});
    } else if (!status.checkedOnline) {
      noteUnknown("its registry was not reached");
    }
    return status.reason.has_value();
  } catch (const Error& error) {
    noteUnknown(error.what());
    return false;
  }
}

}  // namespace skills

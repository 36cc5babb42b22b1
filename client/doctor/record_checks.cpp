#include <fmt/format.h>

#include "client/doctor/checks.hpp"
#include "client/settings/editor.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using State = PlaceReport::State;

class RecordCheck {
 public:
  RecordCheck(ScopeExam& exam, const Family& family) : exam_(exam), family_(family) {}

  void run() {
    for (const FamilySkill& skill : family_.skills) {
      const auto places = exam_.workspace.inspect(family_, skill);
      for (const PlaceReport& place : places) {
        const bool linked =
            exam_.workspace.scope().kind == Scope::Kind::Global && !family_.copy && &place != &places.front();
        checkSkill(skill, place, family_.link || linked);
      }
    }
    const FamilyState state = exam_.workspace.stateOf(family_);
    for (const AssetState& asset : state.assets) {
      checkPlace(exam_.workspace.installer().inspect(asset), asset.label);
    }
    for (const Setting& setting : state.settings) {
      checkSetting(setting);
    }
  }

 private:
  void addFault(const char* kind, const fs::path& path, std::string message) {
    const bool fixable = family_.keeper != Family::Keeper::OtherTool;
    exam_.diagnosis.addFinding(
        {kind, path, std::move(message),
         fixable ? "`skills doctor --fix` restores it"
                 : exam_.command("update " + shellQuote(family_.id)) + " fetches it again"});
  }

  void checkSkill(const FamilySkill& skill, const PlaceReport& place, bool shouldBeLink) {
    const std::string label = "the skill " + skill.folder.text();
    if (place.state == State::WrongKind && shouldBeLink && statusOf(place.path).kind == FileKind::File) {
      addFault(issue::linkTurnedText, place.path,
               fmt::format("a plain file stands where the link to {} was", label));
    } else if (lostItsSkillFile(place)) {
      addFault(issue::missing, place.path, fmt::format("{} has lost its {}", label, skillFileName));
    } else if (place.state != State::Edited || !place.isLink) {
      checkPlace(place, label);
    }
    if (place.state == State::Intact && skill.digest && !family_.link) {
      exam_.intact.insert(realPath(place.path));
    }
  }

  void checkPlace(const PlaceReport& place, const std::string& label) {
    if (place.state == State::Missing) {
      addFault(issue::missing, place.path, fmt::format("{} of {} is not there", label, family_.id));
    } else if (place.state == State::BrokenLink) {
      addFault(issue::danglingLink, place.path, fmt::format("the link to {} leads nowhere", label));
    } else if (place.state == State::WrongKind) {
      addFault(pathHeldBy(place.path) ? issue::linkTurnedText : issue::missing, place.path,
               fmt::format("something else stands where {} of {} should be", label, family_.id));
    } else if (place.state == State::Outdated) {
      addFault(issue::missing, place.path,
               fmt::format("{} is not at the version that the lock names", label));
    } else if (place.state == State::Edited) {
      exam_.diagnosis.addNotice({issue::edited, place.path, label + " has local edits",
                                 exam_.command("diff " + shellQuote(family_.id)) + " shows them"});
    }
  }

  void checkSetting(const Setting& setting) {
    try {
      const SettingPresence presence = findSetting(readFileIfExists(setting.file), setting);
      if (presence == SettingPresence::Absent) {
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
  const Family& family_;
};

/// Where to point at for a fault of the family as a whole.
fs::path placeOf(Workspace& workspace, const Family& family) {
  const auto places =
      family.skills.empty() ? std::vector<PlaceReport>() : workspace.inspect(family, family.skills.front());
  return places.empty() ? workspace.scope().root : places.front().path;
}

}  // namespace

bool lostItsSkillFile(const PlaceReport& place) {
  return place.state == State::Edited && !statusOf(place.path / skillFileName).exists();
}

void checkRecord(ScopeExam& exam, const Family& family) {
  RecordCheck(exam, family).run();
}

void checkRevocation(ScopeExam& exam, const Family& family) {
  if (family.source.kind != Source::Kind::Marketplace) {
    return;
  }
  const std::string release = fmt::format("{} {}", family.id, family.revision());
  const auto noteUnknown = [&](std::string_view cause) {
    exam.diagnosis.addNotice({issue::revocationUnknown, placeOf(exam.workspace, family),
                              fmt::format("whether {} is revoked is unknown: {}", release, cause)});
  };
  try {
    const RevocationStatus status = exam.workspace.session().sources().revocation(family.source, family.pin);
    if (status.reason) {
      exam.diagnosis.addFinding({issue::revoked, placeOf(exam.workspace, family),
                                 fmt::format("{} is revoked: {}", release, *status.reason),
                                 fmt::format("{} or {}", exam.command("update " + shellQuote(family.id)),
                                             exam.command("remove " + shellQuote(family.id)))});
    } else if (!status.checkedOnline) {
      noteUnknown("its registry was not reached");
    }
  } catch (const Error& error) {
    noteUnknown(error.what());
  }
}

}  // namespace skills

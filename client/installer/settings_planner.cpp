#include <algorithm>

#include "client/installer/planning.hpp"
#include "client/settings/editor.hpp"
#include "support/collections.hpp"
#include "support/files/file_moves.hpp"

namespace skills {
namespace {

const Setting* findSameKey(const std::vector<Setting>& settings, const Setting& setting) {
  const std::string identity = settingIdentity(setting);
  return findIf(settings, [&](const Setting& other) { return settingIdentity(other) == identity; });
}

/// One settings file, as the steps planned so far leave it.
class SettingsFile {
 public:
  SettingsFile(Planning& planning, const fs::path& path)
      : planning_(planning), path_(path), real_(resolveLinks(path)), text_(readFileIfExists(real_)) {
    if (const Step* step = findStep()) {
      text_ = applyKeyChanges(text_, step->keys);
    }
  }

  const std::optional<std::string>& text() const { return text_; }

  void change(const KeyChange& key, bool displacesUserWork) {
    requireInsideProject(planning_.context, path_, real_, planning_.request.force, planning_.work.records);
    Step* step = findStep();
    if (step == nullptr) {
      step = &planning_.work.steps.emplace_back(Step{.kind = StepKind::Settings, .path = real_});
    }
    step->keys.push_back(key);
    step->before.isUserWork = step->before.isUserWork || displacesUserWork;
  }

 private:
  Step* findStep() const {
    return findIf(planning_.work.steps,
                  [&](const Step& step) { return step.kind == StepKind::Settings && step.path == real_; });
  }

  Planning& planning_;
  fs::path path_;
  fs::path real_;
  std::optional<std::string> text_;
};

std::vector<std::string> notesOfFile(const Records& records, const fs::path& file) {
  std::vector<std::string> notes;
  for (const auto& [identity, note] : records.settingNotes) {
    if (identity.starts_with(file.native() + '\n')) {
      notes.push_back(note);
    }
  }
  return notes;
}

bool anyFamilyHas(const Records& records, const Setting& setting) {
  return std::ranges::any_of(records.families, [&](const FamilyState& family) {
    return findSameKey(family.settings, setting) != nullptr;
  });
}

void dropSetting(Planning& planning, const Setting& setting) {
  Records& records = planning.work.records;
  if (anyFamilyHas(records, setting) ||
      records.marks.erase({PathMark::UsersSetting, settingIdentity(setting)}) > 0) {
    return;
  }
  const auto note = records.settingNotes.extract(settingIdentity(setting));
  SettingsFile file(planning, setting.file);
  const SettingPresence presence = findSetting(file.text(), setting);
  if (presence == SettingPresence::Absent) {
    return;
  }
  const bool edited = presence == SettingPresence::Different;
  if (edited) {
    planning.plan.occupied.push_back({setting.file, "holds an edited " + setting.label});
  }
  file.change({setting, edited ? readSetting(file.text(), setting) : setting.value, std::nullopt,
               note ? note.mapped() : std::string()},
              edited);
}

/// Whether a value that is not ours gives way. Lists the file as occupied, or as a conflict.
bool displacesValue(Planning& planning, FamilyPlanning& family, const Setting* old, const Setting& setting) {
  const bool restores = family.edits == Request::Edits::Restore;
  if (old == nullptr) {
    planning.plan.occupied.push_back(
        {setting.file, "already holds another " + setting.label, !planning.mayOverwrite()});
    return true;
  }
  if (old->value == setting.value && !restores) {
    return false;
  }
  if (family.edits != Request::Edits::Replace && !restores) {
    family.conflicts.push_back(
        {setting.file, "holds an edited " + setting.label + ", which also changed upstream"});
    return false;
  }
  const bool asks = !restores && planning.context.scope.kind != Scope::Kind::Project;
  planning.plan.occupied.push_back(
      {setting.file, "holds an edited " + setting.label, asks && !planning.mayOverwrite()});
  return true;
}

/// Returns whether the file changes.
bool putSettingInFile(Planning& planning, FamilyPlanning& family, const Setting* old,
                      const Setting& setting) {
  SettingsFile file(planning, setting.file);
  const SettingPresence presence = findSetting(file.text(), setting);
  Records& records = planning.work.records;
  const std::pair usersMark(PathMark::UsersSetting, settingIdentity(setting));
  if (!anyFamilyHas(planning.context.records, setting) &&
      findSetting(readFileIfExists(setting.file), setting) == SettingPresence::Same) {
    records.marks.insert(usersMark);
  } else if (records.marks.contains(usersMark) && old != nullptr && old->value != setting.value) {
    old = nullptr;  // It was never ours to change.
  }
  const bool isUsers = presence == SettingPresence::Different &&
                       (old == nullptr || findSetting(file.text(), *old) != SettingPresence::Same);
  if (presence == SettingPresence::Same || (isUsers && !displacesValue(planning, family, old, setting))) {
    return false;
  }
  records.marks.erase(usersMark);
  const std::string note = putSetting(file.text(), setting, notesOfFile(records, setting.file)).note;
  records.settingNotes.erase(settingIdentity(setting));
  if (!note.empty()) {
    records.settingNotes.emplace(settingIdentity(setting), note);
  }
  file.change(
      {setting, presence == SettingPresence::Absent ? std::nullopt : readSetting(file.text(), setting),
       setting.value, note},
      isUsers);
  return true;
}

}  // namespace

std::vector<PlannedExtra> planSettings(Planning& planning, FamilyPlanning& family,
                                       const std::vector<Setting>& before,
                                       const std::vector<Setting>& after) {
  std::vector<PlannedExtra> extras;
  for (const Setting& setting : after) {
    const Setting* old = findSameKey(before, setting);
    const bool writes = putSettingInFile(planning, family, old, setting);
    ItemChange change = writes ? ItemChange::Replaced : ItemChange::Unchanged;
    if (old == nullptr || old->value != setting.value) {
      change = old == nullptr ? ItemChange::Added : ItemChange::Changed;
    }
    extras.push_back({setting.label, setting.file, change});
  }
  for (const Setting& setting : before) {
    if (findSameKey(after, setting) == nullptr) {
      dropSetting(planning, setting);
      extras.push_back({setting.label, setting.file, ItemChange::Dropped});
    }
  }
  return extras;
}

}  // namespace skills

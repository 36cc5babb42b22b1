#include <algorithm>
#include <utility>

#include "client/installer/plan/planning.hpp"
#include "client/settings/editor.hpp"
#include "support/files/file_moves.hpp"

namespace skills {
namespace {

/// One settings file, as the steps planned so far leave it. Its text is brought up to date only when an
/// answer depends on that, so that a run of changes costs one parse.
class SettingsFile {
 public:
  explicit SettingsFile(const Path& real) : real_(real), text_(readFileIfExists(real)) {}

  SettingsReader& readerFor(const Setting& setting) {
    if (changed_.contains(keyOf(setting)) || setting.file != readAs_) {
      reader_.assume(setting, text());
      readAs_ = setting.file;
      changed_.clear();
    }
    return reader_;
  }

  std::string noteForPutting(const Setting& setting, const Records& records) {
    // The sibling that was put just before has made all that this one needs.
    if (readerFor(setting).find(setting) == SettingPresence::Absent && !unapplied_.empty() &&
        unapplied_.back().after && areSiblings(unapplied_.back().setting, setting)) {
      return unapplied_.back().note;
    }
    std::vector<std::string> notes;
    for (const auto& [identity, note] : records.settingNotes) {
      if (identity.starts_with(setting.file.string() + '\n')) {
        notes.push_back(note);
      }
    }
    return putSetting(text(), setting, notes).note;
  }

  void change(Planning& planning, const KeyChange& key, bool displacesUserWork) {
    std::vector<Step>& steps = planning.plan.steps;
    requireInsideProject(planning.context, key.setting.file, real_, planning.plan.force,
                         planning.plan.records);
    if (!step_) {
      step_ = steps.size();
      steps.push_back({.kind = StepKind::Settings, .path = real_});
    }
    steps[*step_].keys.push_back(key);
    steps[*step_].before.isUserWork |= displacesUserWork;
    unapplied_.push_back(key);
    changed_.insert(keyOf(key.setting));
  }

 private:
  /// The same for each link that leads to this file.
  static std::string keyOf(const Setting& setting) {
    return settingIdentity(setting).substr(setting.file.string().size());
  }

  const std::optional<std::string>& text() {
    return text_ = applyKeyChanges(text_, std::exchange(unapplied_, {}));
  }

  Path real_;
  std::optional<std::string> text_;
  std::vector<KeyChange> unapplied_;
  SettingsReader reader_;
  Path readAs_;
  /// The keys that `reader_` is out of date about.
  std::set<std::string> changed_;
  std::optional<std::size_t> step_;
};

std::set<std::string> identitiesIn(const Records& records) {
  std::set<std::string> identities;
  for (const Installation& plugin : records.plugins) {
    std::ranges::transform(plugin.settings, std::inserter(identities, identities.end()), settingIdentity);
  }
  return identities;
}

}  // namespace

struct SettingsPlanning {
  std::set<std::string> ownedBefore;
  std::set<std::string> ownedAfter;
  SettingsReader onDisk;
  std::map<Path, SettingsFile> files;

  SettingsFile& fileOf(const Setting& setting) {
    const Path real = resolveLinks(setting.file);
    return files.try_emplace(real, real).first->second;
  }
};

namespace {

void dropSetting(Planning& planning, const Setting& setting) {
  Records& records = planning.plan.records;
  if (planning.settings->ownedAfter.contains(settingIdentity(setting)) ||
      records.marks.erase({PathMark::UsersSetting, settingIdentity(setting)}) > 0) {
    return;
  }
  const auto note = records.settingNotes.extract(settingIdentity(setting));
  SettingsFile& file = planning.settings->fileOf(setting);
  SettingsReader& reader = file.readerFor(setting);
  const SettingPresence presence = reader.find(setting);
  if (presence == SettingPresence::Absent) {
    return;
  }
  const bool edited = presence == SettingPresence::Different;
  if (edited) {
    planning.plan.occupied.push_back({setting.file, "holds an edited " + setting.label});
  }
  file.change(planning,
              {setting, edited ? reader.read(setting) : setting.value, std::nullopt,
               note ? note.mapped() : std::string()},
              edited);
}

/// Whether a value that is not ours gives way. Lists the file as occupied, or as a conflict.
bool displacesValue(Planning& planning, PlannedPlugin& plugin, const Setting* old, const Setting& setting) {
  const bool restores = plugin.edits == Edits::Restore;
  if (old == nullptr) {
    planning.plan.occupied.push_back({setting.file, "already holds another " + setting.label, true});
    return true;
  }
  if (old->value == setting.value && !restores) {
    return false;
  }
  if (plugin.edits != Edits::Replace && !restores) {
    plugin.conflicts.push_back(
        {setting.file, "holds an edited " + setting.label + ", which also changed upstream"});
    return false;
  }
  const bool asks = !restores && !planning.context.scope.isProject();
  planning.plan.occupied.push_back({setting.file, "holds an edited " + setting.label, asks && true});
  return true;
}

/// Returns whether the file changes.
bool putSettingInFile(Planning& planning, PlannedPlugin& plugin, const Setting* old, const Setting& setting) {
  SettingsFile& file = planning.settings->fileOf(setting);
  SettingsReader& reader = file.readerFor(setting);
  const SettingPresence presence = reader.find(setting);
  Records& records = planning.plan.records;
  const std::pair usersMark(PathMark::UsersSetting, settingIdentity(setting));
  if (!planning.settings->ownedBefore.contains(settingIdentity(setting)) &&
      planning.settings->onDisk.find(setting) == SettingPresence::Same) {
    records.marks.insert(usersMark);
  } else if (records.marks.contains(usersMark) && old != nullptr && old->value != setting.value) {
    old = nullptr;  // It was never ours to change.
  }
  const bool isUsers = presence == SettingPresence::Different &&
                       (old == nullptr || reader.find(*old) != SettingPresence::Same);
  if (presence == SettingPresence::Same || (isUsers && !displacesValue(planning, plugin, old, setting))) {
    return false;
  }
  records.marks.erase(usersMark);
  const std::string note = file.noteForPutting(setting, records);
  records.settingNotes[settingIdentity(setting)] = note;
  file.change(planning,
              {setting, presence == SettingPresence::Absent ? std::nullopt : reader.read(setting),
               setting.value, note},
              isUsers);
  return true;
}

}  // namespace

std::vector<PlannedPart> planSettings(Planning& planning, PlannedPlugin& plugin,
                                      const std::vector<Setting>& before, const std::vector<Setting>& after) {
  if (!planning.settings) {
    planning.settings = std::make_shared<SettingsPlanning>(
        SettingsPlanning{identitiesIn(planning.context.records), identitiesIn(planning.plan.records)});
  }
  std::map<std::string, const Setting*> former;
  for (const Setting& setting : before) {
    former.emplace(settingIdentity(setting), &setting);
  }
  // An entry whose position counts makes room for its successor.
  for (const Setting& setting : before) {
    const auto isIt = [&](const Setting& each) { return settingIdentity(each) == settingIdentity(setting); };
    if (setting.syntax == Setting::Syntax::PositionalJson && std::ranges::none_of(after, isIt)) {
      dropSetting(planning, setting);
    }
  }
  std::vector<PlannedPart> extras;
  for (const Setting& setting : after) {
    const auto kept = former.extract(settingIdentity(setting));
    const Setting* old = kept ? kept.mapped() : nullptr;
    const bool writes = putSettingInFile(planning, plugin, old, setting);
    PartChange change = writes ? PartChange::Replaced : PartChange::Unchanged;
    if (old == nullptr || (writes && old->value != setting.value)) {
      change = old == nullptr ? PartChange::Added : PartChange::Changed;
    }
    extras.push_back({setting.label, setting.file, change});
  }
  for (const Setting& setting : before) {
    if (former.contains(settingIdentity(setting))) {
      if (setting.syntax != Setting::Syntax::PositionalJson) {
        dropSetting(planning, setting);
      }
      extras.push_back({setting.label, setting.file, PartChange::Dropped});
    }
  }
  return extras;
}

}  // namespace skills

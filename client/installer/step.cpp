#include "client/installer/step.hpp"

#include "client/settings/editor.hpp"

namespace skills {

std::optional<std::string> applyKeyChanges(std::optional<std::string> text,
                                           const std::vector<KeyChange>& keys) {
  for (const KeyChange& key : keys) {
    Setting setting = key.setting;
    setting.value = key.after ? *key.after : key.before.value_or("null");
    const SettingPresence presence = findSetting(text, setting);
    if (key.after && presence != SettingPresence::Same) {
      text = putSetting(text, setting).text;
    } else if (!key.after && presence != SettingPresence::Absent) {
      text = removeSetting(text, setting, key.note);
    }
  }
  return text;
}

Standing Standing::of(const PlaceScan& scan) {
  return {.kind = scan.kind,
          .stamp = scan.stamp,
          .linkTarget = scan.kind == FileKind::Link ? readLink(scan.path) : std::string()};
}

}  // namespace skills

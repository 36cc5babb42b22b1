#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/model/setting.hpp"

/// Edits one entry of another program's settings and keeps every other byte. Nothing here touches the disk:
/// `text` is the content of `setting.file`, or empty if there is no such file. Text that does not parse, or
/// has something else where a container should be, is a `Refused` error that names the file.
namespace skills {

enum class SettingPresence {
  Absent,
  Same,       ///< An equal value, however it is laid out.
  Different,  ///< Another value under our key. Never for an element.
};
SettingPresence findSetting(const std::optional<std::string>& text, const Setting& setting);

/// The value that `setting.keys` lead to, as JSON text. With no keys, the whole document.
std::optional<std::string> readSetting(const std::optional<std::string>& text, const Setting& setting);

struct SettingEdit {
  std::string text;
  /// What had to be created. Record it with the setting, and hand it to `removeSetting`.
  std::string note;
};

/// Adds the setting, or replaces the value under its key. `earlierNotes` are those of all settings of ours in
/// this file, this one's included, so that whichever goes last clears away what the first created.
SettingEdit putSetting(const std::optional<std::string>& text, const Setting& setting,
                       const std::vector<std::string>& earlierNotes = {});

/// The text without the setting, and without the containers of `note` that are now empty. Empty if the file
/// itself should go. A member goes whatever its value: ask `findSetting` first.
std::optional<std::string> removeSetting(const std::optional<std::string>& text, const Setting& setting,
                                         const std::string& note);

}  // namespace skills

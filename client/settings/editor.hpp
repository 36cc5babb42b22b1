
/// Edits one entry of another program's settings and keeps every other byte. Nothing here writes to the disk:
/// `text` is the content of `setting.file`, or empty if there is no such file. Text that does not parse, or
/// has something else where a container should be, is a `Refused` error that names the file.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/model/step.hpp"

namespace skills {

enum class SettingPresence {
  Absent,
  Same,       ///< An equal value, however it is laid out.
  Different,  ///< Another value under our key. Never for an element.
};
SettingPresence findSetting(const std::optional<std::string>& text, const Setting& setting);

/// The value that `setting.keys` lead to, as JSON text. With no keys, the whole document.
std::optional<std::string> readSetting(const std::optional<std::string>& text, const Setting& setting);

class ParsedSettings;

/// `findSetting` for many questions: each file is read and parsed once.
class SettingsReader {
 public:
  SettingPresence find(const Setting& setting);
  /// As `readSetting`.
  std::optional<std::string> read(const Setting& setting);
  /// From now on, answers as if `setting.file` held this text.
  void assume(const Setting& setting, const std::optional<std::string>& text);

 private:
  ParsedSettings& parsed(const Setting& setting);

  std::map<std::string, std::shared_ptr<ParsedSettings>> files_;
};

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

/// Whether the two are members of one object, or elements of one array.
bool areSiblings(const Setting& left, const Setting& right);

/// A run of additions or of removals among siblings takes one pass over the text.
std::optional<std::string> applyKeyChanges(std::optional<std::string> text,
                                           const std::vector<KeyChange>& keys);

}  // namespace skills

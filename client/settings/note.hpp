#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace skills {

using KeyPath = std::vector<std::string>;

/// What adding settings did to a file besides adding them, so that removing them can take it back.
struct SettingNote {
  bool createdFile = false;
  /// The size of a TOML file that lacked a final line break, or 0.
  std::size_t unterminatedSize = 0;
  /// The text of a JSON file that held no value.
  std::optional<std::string> blankText;
  std::set<KeyPath> createdContainers;
  /// The white space that stood between the brackets of an empty container.
  std::map<KeyPath, std::string> emptyInteriors;

  /// The union of recorded notes.
  static SettingNote parse(const std::vector<std::string>& texts);
  std::string text() const;
};

}  // namespace skills

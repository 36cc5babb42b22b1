#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "client/model/installation.hpp"
#include "support/json/json_fwd.hpp"

/// What the editor needs from each syntax. The editor has checked that the text parses, and that the
/// containers on the way to the setting are of the right kind.

namespace skills {

using KeyPath = std::vector<std::string>;

/// What adding settings did to a file besides adding them, so that removing them can take it back.
struct SettingNote {
  bool createdFile = false;
  /// The size of a TOML or Markdown file that lacked a final line break, or 0.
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

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

/// The line break that the text already uses.
inline std::string lineBreakOf(std::string_view text) {
  return text.find("\r\n") == std::string_view::npos ? "\n" : "\r\n";
}

/// Which part of the document goes: the value at `keys`, or one element of it.
struct SettingPlace {
  KeyPath keys;
  std::optional<std::size_t> element;
};

Json valueOf(const Setting& setting);

/// A text with no value in it reads as an empty object.
Json parseJsonSettings(std::string_view text, const Setting& setting);
std::string putIntoJson(std::string text, const Setting& setting, SettingNote& note);
std::string eraseFromJson(std::string text, const SettingPlace& place, const SettingNote& note);
/// Puts `value` in the place of an element.
std::string replaceInJson(std::string text, const SettingPlace& place, const Json& value);
/// These two need a container that has another child, before and afterwards.
std::string appendSiblingsToJson(std::string text, const std::vector<Setting>& siblings);
std::string eraseSiblingsFromJson(std::string text, const std::vector<SettingPlace>& siblings);

/// An object with the text of each marked block.
Json parseMarkdownBlocks(std::string_view text, const Setting& setting);
std::string putIntoMarkdown(std::string text, const Setting& setting, SettingNote& note);
std::string eraseFromMarkdown(std::string text, const Setting& setting, const SettingNote& note);

/// Dates and times read as strings.
Json parseTomlSettings(std::string_view text, const Setting& setting);
/// Appends a table for each, so whatever stood under the same key must have been erased.
std::string putIntoToml(std::string text, const std::vector<Setting>& settings, SettingNote& note);
std::string eraseFromToml(std::string text, const std::vector<SettingPlace>& siblings,
                          const SettingNote& note);

}  // namespace skills

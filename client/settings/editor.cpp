#include "client/settings/editor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/settings/syntax.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool isToml(const Setting& setting) {
  return setting.syntax == Setting::Syntax::Toml;
}

Json parseDocument(std::string_view text, const Setting& setting) {
  return isToml(setting) ? parseTomlSettings(text, setting) : parseJsonSettings(text, setting);
}

Json valueOf(const Setting& setting) {
  return parseJson(setting.value, {setting.label});
}

/// As `==`, but the order of members does not count.
bool sameValue(const Json& left, const Json& right) {
  if (left.is_array() && right.is_array()) {
    return std::equal(left.begin(), left.end(), right.begin(), right.end(), sameValue);
  }
  if (!left.is_object() || !right.is_object()) {
    return left == right;
  }
  for (const auto& member : left.items()) {
    if (!right.contains(member.key()) || !sameValue(member.value(), right.at(member.key()))) {
      return false;
    }
  }
  return left.size() == right.size();
}

Error wrongKind(const Setting& setting, const KeyPath& keys, std::string_view wanted) {
  return {ExitCode::Refused,
          fmt::format("{}: {} must be {}", setting.file.string(),
                      keys.empty() ? "the document" : printableLine(join(keys, ".")), wanted),
          "correct the file, then try again; it was not changed"};
}

/// Null if a key is missing.
const Json* valueAt(const Json& document, const Setting& setting) {
  const Json* value = &document;
  KeyPath followed;
  for (const std::string& key : setting.keys) {
    if (!value->is_object()) {
      throw wrongKind(setting, followed, isToml(setting) ? "a table" : "an object");
    }
    if (!value->contains(key)) {
      return nullptr;
    }
    value = &value->at(key);
    followed.push_back(key);
  }
  if (setting.shape == Setting::Shape::Element && !value->is_array()) {
    throw wrongKind(setting, followed, "an array");
  }
  return value;
}

struct FoundSetting {
  SettingPresence presence = SettingPresence::Absent;
  SettingPlace place;
};

FoundSetting locate(std::string_view text, const Setting& setting) {
  const Json document = parseDocument(text, setting);
  const Json* found = valueAt(document, setting);
  if (found == nullptr) {
    return {};
  }
  const Json ours = valueOf(setting);
  if (setting.shape == Setting::Shape::Member) {
    return {sameValue(*found, ours) ? SettingPresence::Same : SettingPresence::Different, {setting.keys}};
  }
  for (std::size_t index = found->size(); index-- > 0;) {
    if (sameValue(found->at(index), ours)) {
      return {SettingPresence::Same, {setting.keys, index}};
    }
  }
  return {};
}

/// TOML cannot extend an inline table or array from outside, and those are not edited in place.
Error writtenInline(const Setting& setting) {
  return {ExitCode::Refused,
          fmt::format("cannot edit {} in {}: what holds it is written inline", printableLine(setting.label),
                      setting.file.string()),
          fmt::format("rewrite `{}` with [table] headers, then try again", setting.keys.front())};
}

std::string putIntoCheckedToml(std::string text, const Setting& setting, const FoundSetting& found,
                               SettingNote& note) {
  if (found.presence == SettingPresence::Different) {
    text = eraseFromToml(std::move(text), found.place, note);
  }
  text = putIntoToml(std::move(text), setting, valueOf(setting), note);
  try {
    parseDocument(text, setting);
  } catch (const Error&) {
    throw writtenInline(setting);
  }
  return text;
}

}  // namespace

SettingPresence findSetting(const std::optional<std::string>& text, const Setting& setting) {
  return text ? locate(*text, setting).presence : SettingPresence::Absent;
}

std::optional<std::string> readSetting(const std::optional<std::string>& text, const Setting& setting) {
  if (!text) {
    return std::nullopt;
  }
  const Json document = parseDocument(*text, setting);
  const Json* found = valueAt(document, setting);
  return found == nullptr ? std::nullopt : std::optional(compactJson(*found));
}

SettingEdit putSetting(const std::optional<std::string>& text, const Setting& setting,
                       const std::vector<std::string>& earlierNotes) {
  SettingNote note = text ? SettingNote::parse(earlierNotes) : SettingNote{.createdFile = true};
  std::string edited = text.value_or("");
  const FoundSetting found = locate(edited, setting);
  if (found.presence != SettingPresence::Same) {
    edited = isToml(setting) ? putIntoCheckedToml(std::move(edited), setting, found, note)
                             : putIntoJson(std::move(edited), setting, valueOf(setting), note);
  }
  return {std::move(edited), note.text()};
}

std::optional<std::string> removeSetting(const std::optional<std::string>& text, const Setting& setting,
                                         const std::string& note) {
  const FoundSetting found = text ? locate(*text, setting) : FoundSetting{};
  if (!text || found.presence == SettingPresence::Absent) {
    return text;
  }
  const SettingNote created = SettingNote::parse({note});
  std::string edited = isToml(setting) ? eraseFromToml(*text, found.place, created)
                                       : eraseFromJson(*text, found.place, created);
  if (edited == *text) {
    throw writtenInline(setting);
  }
  if (created.createdFile && edited.empty()) {
    return std::nullopt;
  }
  return edited;
}

}  // namespace skills

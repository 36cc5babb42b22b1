#include "client/settings/editor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "client/settings/syntax.hpp"
#include "support/files/files.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool isToml(const Setting& setting) {
  return setting.syntax == Setting::Syntax::Toml;
}

bool isMarkdown(const Setting& setting) {
  return setting.syntax == Setting::Syntax::Markdown;
}

bool keepsPositions(const Setting& setting) {
  return setting.syntax == Setting::Syntax::PositionalJson && setting.shape == Setting::Shape::Element;
}

Json gapValue() {
  return {{"hooks", Json::array()}};
}

Json parseDocument(std::string_view text, const Setting& setting) {
  return isMarkdown(setting) ? parseMarkdownBlocks(text, setting)
         : isToml(setting)   ? parseTomlSettings(text, setting)
                             : parseJsonSettings(text, setting);
}

/// The same text for equal values, whatever the order of members and the spelling of numbers.
std::string canonicalText(const Json& value) {
  if (!value.is_structured()) {
    return value.is_number() ? fmt::format("{}", value.get<long double>()) : compactJson(value);
  }
  std::vector<std::string> parts;
  for (const auto& item : value.items()) {
    parts.push_back(compactJson(item.key()) + canonicalText(item.value()));
  }
  std::ranges::sort(parts);
  return (value.is_object() ? "{" : "[") + join(parts, ",") + ")";
}

Error wrongKind(const Setting& setting, const KeyPath& keys, std::string_view wanted) {
  return {ExitCode::Refused,
          fmt::format("{}: {} must be {}", setting.file.string(),
                      keys.empty() ? "the document" : printableLine(join(keys, ".")), wanted),
          "correct the file, then try again; it was not changed"};
}

struct FoundSetting {
  SettingPresence presence = SettingPresence::Absent;
  SettingPlace place;
};

}  // namespace

/// One text, with an index of each container that was looked into.
class ParsedSettings {
 public:
  ParsedSettings(std::string_view text, const Setting& setting) : document_(parseDocument(text, setting)) {}

  /// Null if a key is missing.
  const Json* valueAt(const Setting& setting) {
    const Json* value = &document_;
    KeyPath followed;
    for (const std::string& key : setting.keys) {
      if (!value->is_object()) {
        throw wrongKind(setting, followed, isToml(setting) ? "a table" : "an object");
      }
      value = childOf(*value, key).value;
      if (value == nullptr) {
        return nullptr;
      }
      followed.push_back(key);
    }
    if (setting.shape == Setting::Shape::Element && !value->is_array()) {
      throw wrongKind(setting, followed, "an array");
    }
    return value;
  }

  std::optional<std::string> read(const Setting& setting) {
    const Json* found = valueAt(setting);
    return found == nullptr ? std::nullopt : std::optional(compactJson(*found));
  }

  FoundSetting locate(const Setting& setting) {
    const Json* found = valueAt(setting);
    if (found == nullptr) {
      return {};
    }
    const std::string ours = canonicalText(valueOf(setting));
    if (setting.shape == Setting::Shape::Member) {
      return {canonicalText(*found) == ours ? SettingPresence::Same : SettingPresence::Different,
              {setting.keys}};
    }
    const Child element = childOf(*found, ours);
    return element.value == nullptr ? FoundSetting{}
                                    : FoundSetting{SettingPresence::Same, {setting.keys, element.position}};
  }

 private:
  struct Child {
    const Json* value = nullptr;
    std::size_t position = 0;
  };

  /// A member by its key, or the last element with that canonical text.
  Child childOf(const Json& container, const std::string& name) {
    auto& children = indexes_[&container];
    if (children.empty()) {
      std::size_t position = 0;
      for (const auto& item : container.items()) {
        children[container.is_object() ? item.key() : canonicalText(item.value())] = {&item.value(),
                                                                                      position++};
      }
    }
    const auto child = children.find(name);
    return child == children.end() ? Child{} : child->second;
  }

  Json document_;
  std::map<const Json*, std::map<std::string, Child>> indexes_;
};

namespace {

FoundSetting locate(std::string_view text, const Setting& setting) {
  return ParsedSettings(text, setting).locate(setting);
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
    text = eraseFromToml(std::move(text), {found.place}, note);
  }
  text = putIntoToml(std::move(text), {setting}, note);
  try {
    parseDocument(text, setting);
  } catch (const Error&) {
    throw writtenInline(setting);
  }
  return text;
}

Json elementsOf(const std::string& text, const Setting& setting) {
  ParsedSettings parsed(text, setting);
  const Json* elements = parsed.valueAt(setting);
  return elements == nullptr ? Json::array() : *elements;
}

std::string putIntoGap(std::string text, const Setting& setting, SettingNote& note) {
  const Json elements = elementsOf(text, setting);
  const auto gap = std::find(elements.begin(), elements.end(), gapValue());
  return gap == elements.end()
             ? putIntoJson(std::move(text), setting, note)
             : replaceInJson(std::move(text), {setting.keys, gap - elements.begin()}, valueOf(setting));
}

/// The last element takes the gaps before it along.
std::string eraseLeavingGap(std::string text, const Setting& setting, std::size_t position,
                            const SettingNote& note) {
  const Json elements = elementsOf(text, setting);
  if (position + 1 < elements.size()) {
    return replaceInJson(std::move(text), {setting.keys, position}, gapValue());
  }
  for (; position > 0 && elements.at(position - 1) == gapValue(); --position) {
    text = eraseSiblingsFromJson(std::move(text), {{setting.keys, position}});
  }
  return eraseFromJson(std::move(text), {setting.keys, position}, note);
}

/// Applies the changes at the front that can go together, and returns how many those are.
std::size_t applyRun(std::optional<std::string>& text, std::span<const KeyChange> changes) {
  const KeyChange& first = changes.front();
  const bool removes = !first.after;
  ParsedSettings parsed(text.value_or(""), first.setting);
  std::vector<Setting> settings;
  std::vector<SettingPlace> places;
  std::string lastNote;
  std::set<std::string> seen;
  std::size_t count = 0;
  for (auto [setting, before, after, note] : changes) {
    setting.value = after.value_or(before.value_or("null"));
    const bool isMember = setting.shape == Setting::Shape::Member;
    if (removes == after.has_value() || !areSiblings(setting, first.setting) ||
        !seen.insert(isMember ? setting.keys.back() : canonicalText(valueOf(setting))).second) {
      break;
    }
    const FoundSetting found = parsed.locate(setting);
    const bool replaces = !removes && found.presence == SettingPresence::Different;
    if (replaces && !settings.empty()) {
      break;
    }
    ++count;
    if (found.presence != (removes ? SettingPresence::Absent : SettingPresence::Same)) {
      settings.push_back(setting);
      places.push_back(found.place);
      lastNote = note;
    }
    if (replaces || isMarkdown(setting) || keepsPositions(setting)) {
      break;
    }
  }
  // Only the first addition can create a container, and only the last removal can empty one.
  SettingNote unused;
  if (!settings.empty() && removes) {
    places.pop_back();
    if (!places.empty()) {
      text = isToml(first.setting) ? eraseFromToml(text.value_or(""), places, unused)
                                   : eraseSiblingsFromJson(text.value_or(""), places);
    }
    text = removeSetting(text, settings.back(), lastNote);
  } else if (!settings.empty()) {
    text = putSetting(text, settings.front()).text;
    settings.erase(settings.begin());
    if (!settings.empty()) {
      text = isToml(first.setting) ? putIntoToml(*text, settings, unused)
                                   : appendSiblingsToJson(*text, settings);
    }
  }
  return count;
}

}  // namespace

Json valueOf(const Setting& setting) {
  return parseJson(setting.value, {setting.label});
}

ParsedSettings& SettingsReader::parsed(const Setting& setting) {
  if (!files_.contains(setting.file)) {
    assume(setting, readFileIfExists(setting.file));
  }
  return *files_.at(setting.file);
}

SettingPresence SettingsReader::find(const Setting& setting) {
  return parsed(setting).locate(setting).presence;
}

std::optional<std::string> SettingsReader::read(const Setting& setting) {
  return parsed(setting).read(setting);
}

void SettingsReader::assume(const Setting& setting, const std::optional<std::string>& text) {
  files_[setting.file] = std::make_shared<ParsedSettings>(text.value_or(""), setting);
}

SettingPresence findSetting(const std::optional<std::string>& text, const Setting& setting) {
  return text ? locate(*text, setting).presence : SettingPresence::Absent;
}

std::optional<std::string> readSetting(const std::optional<std::string>& text, const Setting& setting) {
  return text ? ParsedSettings(*text, setting).read(setting) : std::nullopt;
}

SettingEdit putSetting(const std::optional<std::string>& text, const Setting& setting,
                       const std::vector<std::string>& earlierNotes) {
  SettingNote note = text ? SettingNote::parse(earlierNotes) : SettingNote{.createdFile = true};
  std::string edited = text.value_or("");
  const FoundSetting found = locate(edited, setting);
  if (found.presence != SettingPresence::Same) {
    edited = isToml(setting)           ? putIntoCheckedToml(std::move(edited), setting, found, note)
             : isMarkdown(setting)     ? putIntoMarkdown(std::move(edited), setting, note)
             : keepsPositions(setting) ? putIntoGap(std::move(edited), setting, note)
                                       : putIntoJson(std::move(edited), setting, note);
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
  std::string edited = isToml(setting)       ? eraseFromToml(*text, {found.place}, created)
                       : isMarkdown(setting) ? eraseFromMarkdown(*text, setting, created)
                       : keepsPositions(setting)
                           ? eraseLeavingGap(*text, setting, found.place.element.value(), created)
                           : eraseFromJson(*text, found.place, created);
  if (edited == *text) {
    throw writtenInline(setting);
  }
  if (created.createdFile && edited.empty()) {
    return std::nullopt;
  }
  return edited;
}

bool areSiblings(const Setting& left, const Setting& right) {
  const std::ptrdiff_t ownKeys = left.shape == Setting::Shape::Member ? 1 : 0;
  return left.syntax == right.syntax && left.shape == right.shape &&
         std::equal(left.keys.begin(), left.keys.end() - ownKeys, right.keys.begin(),
                    right.keys.end() - ownKeys);
}

std::optional<std::string> applyKeyChanges(std::optional<std::string> text,
                                           const std::vector<KeyChange>& keys) {
  for (std::span rest(keys); !rest.empty();) {
    rest = rest.subspan(applyRun(text, rest));
  }
  return text;
}

}  // namespace skills

#include <utility>

#include "client/settings/json_outline.hpp"
#include "client/settings/syntax.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::string_view whiteSpace = " \t\r\n";

/// The white space before `position`, if nothing else precedes it on its line.
std::optional<std::string> indentAt(std::string_view text, std::size_t position) {
  const std::size_t before = position == 0 ? std::string::npos : text.find_last_not_of(" \t", position - 1);
  if (before != std::string::npos && text[before] != '\n') {
    return std::nullopt;
  }
  return std::string(text.substr(before + 1, position - before - 1));
}

/// One parse of a text, for one edit.
class JsonSplicer {
 public:
  explicit JsonSplicer(std::string text) : text_(std::move(text)), outline_(text_) {}

  /// The root, then the value of each key for as long as they exist.
  std::vector<JsonSpan> follow(const KeyPath& keys) const {
    std::vector<JsonSpan> trail{outline_.root()};
    for (const std::string& key : keys) {
      const auto children = childrenOf(trail.back());
      const JsonSpan* child = findIf(children, [&](const JsonSpan& span) { return span.key == key; });
      if (child == nullptr) {
        break;
      }
      trail.push_back(*child);
    }
    return trail;
  }

  std::vector<JsonSpan> childrenOf(const JsonSpan& container) const { return outline_.childrenOf(container); }

  /// What stands between the brackets, if it is only white space.
  std::optional<std::string> blankInterior(const JsonSpan& container) const {
    if (text_.find_first_not_of(whiteSpace, container.valueStart + 1) != container.end - 1) {
      return std::nullopt;
    }
    return text_.substr(container.valueStart + 1, container.end - container.valueStart - 2);
  }

  std::string withInterior(const JsonSpan& container, const std::string& interior) const {
    return std::string(text_).replace(container.valueStart + 1, container.end - container.valueStart - 2,
                                      interior);
  }

  std::string withValue(const JsonSpan& span, const Json& value) const {
    return std::string(text_).replace(span.valueStart, span.end - span.valueStart,
                                      render(value, indentAt(text_, span.start)));
  }

  /// Each child has a label: its key and colon, or nothing for an element. An empty container takes only one.
  std::string withLastChildren(const JsonSpan& container,
                               const std::vector<std::pair<std::string, Json>>& added) const {
    const auto outer = container.start == outline_.root().start ? "" : indentAt(text_, container.start);
    auto indent = outer ? std::optional(*outer + indentUnit_) : std::nullopt;
    if (blankInterior(container)) {
      const std::string entry = added.front().first + render(added.front().second, indent);
      return withInterior(container, outer ? lineBreak_ + *indent + entry + lineBreak_ + *outer : entry);
    }
    const auto children = childrenOf(container);
    if (!children.empty()) {
      indent = indentAt(text_, children.back().start);
    }
    // After any comments, so that each stays beside what it describes.
    std::size_t position = text_.find_last_not_of(whiteSpace, container.end - 2) + 1;
    const std::size_t lineEnd = text_.find_first_not_of(" \t", position);
    if (outline_.endsLineComment(lineEnd)) {
      position = lineEnd;
      indent = indent.value_or(indentUnit_);
    }
    const bool trailingComma = !children.empty() && children.back().comma;
    std::vector<std::string> entries;
    entries.reserve(added.size());
    for (const auto& [label, value] : added) {
      entries.push_back((indent ? lineBreak_ + *indent : " ") + label + render(value, indent));
    }
    std::string text = text_;
    text.insert(position, join(entries, ",") + (trailingComma ? "," : ""));
    if (!children.empty() && !trailingComma) {
      text.insert(children.back().end, ",");
    }
    return text;
  }

  std::string withoutChildren(const JsonSpan& container, const std::vector<SettingPlace>& places) const {
    std::set<std::string> names;
    for (const SettingPlace& place : places) {
      names.insert(place.element ? std::to_string(*place.element) : place.keys.back());
    }
    std::vector<JsonSpan> children = childrenOf(container);
    std::string text = text_;
    // From the end, so that the spans still to go stay where they are.
    for (std::size_t index = children.size(); index-- > 0;) {
      if (names.contains(places.front().element ? std::to_string(index) : children[index].key)) {
        eraseChild(text, children, index);
      }
    }
    return text;
  }

 private:
  void eraseChild(std::string& text, std::vector<JsonSpan>& children, std::size_t index) const {
    const JsonSpan& child = children[index];
    if (child.comma) {
      text.erase(*child.comma, 1);
    }
    std::size_t from = text.find_last_not_of(" \t", child.start - 1) + 1;
    if (text[from - 1] == '\n') {
      const std::size_t lineBreak = from - (text[from - 2] == '\r' ? 2 : 1);
      const char following = text[text.find_first_not_of(" \t", child.end)];
      // What follows on this line must not be pulled up into a comment.
      if (following == '\r' || following == '\n' || !outline_.endsLineComment(lineBreak)) {
        from = lineBreak;
      }
    }
    text.erase(from, child.end - from);
    if (index > 0 && !child.comma) {
      if (const auto previousComma = std::exchange(children[index - 1].comma, std::nullopt)) {
        text.erase(*previousComma, 1);
      }
    }
  }

  std::string findIndentUnit() const {
    const auto members = childrenOf(outline_.root());
    const std::string unit = members.empty() ? "" : indentAt(text_, members.front().start).value_or("");
    return unit.empty() ? "  " : unit;
  }

  /// On one line if there is no indent.
  std::string render(const Json& value, const std::optional<std::string>& indent) const {
    if (!indent) {
      return compactJson(value);
    }
    return replaceAll(value.dump(static_cast<int>(indentUnit_.size()), indentUnit_.front()), "\n",
                      lineBreak_ + *indent);
  }

  std::string text_;
  JsonOutline outline_;
  std::string lineBreak_ = lineBreakOf(text_);
  std::string indentUnit_ = findIndentUnit();
};

std::string withEmptyRoot(const std::string& blankText) {
  const bool atLineStart = blankText.empty() || blankText.ends_with('\n') || blankText == byteOrderMark;
  return blankText + (atLineStart ? "" : lineBreakOf(blankText)) + "{}" + lineBreakOf(blankText);
}

KeyPath firstKeys(const KeyPath& keys, std::size_t count) {
  return {keys.begin(), keys.begin() + static_cast<std::ptrdiff_t>(count)};
}

KeyPath containerOf(const KeyPath& keys, bool isElement) {
  return firstKeys(keys, keys.size() - (isElement ? 0 : 1));
}

/// Removes the container at `keys` if we made it and it is empty, and so on towards the root.
std::string tidyContainers(std::string text, KeyPath keys, const SettingNote& note) {
  for (;; keys.pop_back()) {
    const JsonSplicer splicer(text);
    const JsonSpan container = splicer.follow(keys).back();
    if (!splicer.blankInterior(container)) {
      return text;
    }
    if (keys.empty() || !note.createdContainers.contains(keys)) {
      const auto interior = note.emptyInteriors.find(keys);
      return splicer.withInterior(container, interior == note.emptyInteriors.end() ? "" : interior->second);
    }
    text = eraseSiblingsFromJson(std::move(text), {SettingPlace{keys}});
  }
}

}  // namespace

Json parseJsonSettings(std::string_view text, const Setting& setting) {
  const JsonOrigin origin{setting.file.string(), ExitCode::Refused,
                          "correct the file, then try again; it was not changed"};
  const JsonOutline outline(text);
  if (setting.syntax == Setting::Syntax::JsonWithComments) {
    return outline.hasValue() ? parseJson(outline.strictText(), origin) : Json::object();
  }
  if (text.starts_with(byteOrderMark)) {
    text.remove_prefix(byteOrderMark.size());
  }
  if (text.starts_with(byteOrderMark)) {  // The parser would pass over it, but the outline would not.
    throw Error(origin.code, origin.name + " starts with two byte order marks", origin.hint);
  }
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) {
    return Json::object();
  }
  // The reader of edited files names the usual slips, but would also take encodings that cannot be spliced.
  return isValidUtf8(text) && text.find('\0') == std::string_view::npos ? parseEditedJson(text, origin)
                                                                        : parseJson(text, origin);
}

std::string putIntoJson(std::string text, const Setting& setting, SettingNote& note) {
  const Json value = valueOf(setting);
  if (!JsonOutline(text).hasValue()) {
    note.blankText = text;
    text = withEmptyRoot(text);
  }
  const JsonSplicer splicer(std::move(text));
  const KeyPath& keys = setting.keys;
  const auto trail = splicer.follow(keys);
  const std::size_t found = trail.size() - 1;
  const bool isElement = setting.shape == Setting::Shape::Element;
  if (found == keys.size() && !isElement) {
    return splicer.withValue(trail.back(), value);
  }
  if (const auto interior = splicer.blankInterior(trail.back())) {
    note.emptyInteriors[firstKeys(keys, found)] = *interior;
  }
  if (found == keys.size()) {
    return splicer.withLastChildren(trail.back(), {{"", value}});
  }
  Json wrapped = value;
  if (isElement) {
    wrapped = Json::array({value});
    note.createdContainers.insert(keys);
  }
  for (std::size_t depth = keys.size() - 1; depth > found; --depth) {
    wrapped = Json::object({{keys[depth], wrapped}});
    note.createdContainers.insert(firstKeys(keys, depth));
  }
  return splicer.withLastChildren(trail.back(), {{compactJson(keys[found]) + ": ", wrapped}});
}

std::string replaceInJson(std::string text, const SettingPlace& place, const Json& value) {
  const JsonSplicer splicer(std::move(text));
  return splicer.withValue(splicer.childrenOf(splicer.follow(place.keys).back()).at(place.element.value()),
                           value);
}

std::string appendSiblingsToJson(std::string text, const std::vector<Setting>& siblings) {
  const bool isElement = siblings.front().shape == Setting::Shape::Element;
  std::vector<std::pair<std::string, Json>> added;
  added.reserve(siblings.size());
  for (const Setting& setting : siblings) {
    added.emplace_back(isElement ? "" : compactJson(setting.keys.back()) + ": ", valueOf(setting));
  }
  const JsonSplicer splicer(std::move(text));
  return splicer.withLastChildren(splicer.follow(containerOf(siblings.front().keys, isElement)).back(),
                                  added);
}

std::string eraseSiblingsFromJson(std::string text, const std::vector<SettingPlace>& siblings) {
  const JsonSplicer splicer(std::move(text));
  const KeyPath container = containerOf(siblings.front().keys, siblings.front().element.has_value());
  return splicer.withoutChildren(splicer.follow(container).back(), siblings);
}

std::string eraseFromJson(std::string text, const SettingPlace& place, const SettingNote& note) {
  text = tidyContainers(eraseSiblingsFromJson(std::move(text), {place}),
                        containerOf(place.keys, place.element.has_value()), note);
  return note.blankText && text == withEmptyRoot(*note.blankText) ? *note.blankText : text;
}

}  // namespace skills

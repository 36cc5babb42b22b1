#include <algorithm>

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

  /// `label` is a key and its colon, or empty for an element.
  std::string withLastChild(const JsonSpan& container, const std::string& label, const Json& value) const {
    const auto outer = container.start == outline_.root().start ? "" : indentAt(text_, container.start);
    auto indent = outer ? std::optional(*outer + indentUnit()) : std::nullopt;
    if (blankInterior(container)) {
      const std::string entry = label + render(value, indent);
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
      indent = indent.value_or(indentUnit());
    }
    const bool trailingComma = !children.empty() && children.back().comma;
    std::string text = text_;
    text.insert(position, (indent ? lineBreak_ + *indent : " ") + label + render(value, indent) +
                              (trailingComma ? "," : ""));
    if (!children.empty() && !trailingComma) {
      text.insert(children.back().end, ",");
    }
    return text;
  }

  std::string withoutChild(const std::vector<JsonSpan>& children, std::size_t index) const {
    const JsonSpan& child = children[index];
    std::string text = text_;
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
    if (const auto previousComma = index > 0 ? children[index - 1].comma : std::nullopt;
        previousComma && !child.comma) {
      text.erase(*previousComma, 1);
    }
    return text;
  }

 private:
  std::string indentUnit() const {
    const auto members = childrenOf(outline_.root());
    const std::string unit = members.empty() ? "" : indentAt(text_, members.front().start).value_or("");
    return unit.empty() ? "  " : unit;
  }

  /// On one line if there is no indent.
  std::string render(const Json& value, const std::optional<std::string>& indent) const {
    if (!indent) {
      return compactJson(value);
    }
    const std::string unit = indentUnit();
    return replaceAll(value.dump(static_cast<int>(unit.size()), unit.front()), "\n", lineBreak_ + *indent);
  }

  std::string text_;
  JsonOutline outline_;
  std::string lineBreak_ = lineBreakOf(text_);
};

std::string withEmptyRoot(const std::string& blankText) {
  const bool atLineStart = blankText.empty() || blankText.ends_with('\n') || blankText == byteOrderMark;
  return blankText + (atLineStart ? "" : lineBreakOf(blankText)) + "{}" + lineBreakOf(blankText);
}

KeyPath firstKeys(const KeyPath& keys, std::size_t count) {
  return {keys.begin(), keys.begin() + static_cast<std::ptrdiff_t>(count)};
}

std::string eraseValue(std::string text, const SettingPlace& place) {
  const JsonSplicer splicer(std::move(text));
  const auto trail = splicer.follow(place.keys);
  if (place.element) {
    return splicer.withoutChild(splicer.childrenOf(trail.back()), *place.element);
  }
  const auto siblings = splicer.childrenOf(trail[trail.size() - 2]);
  const auto member = std::ranges::find(siblings, trail.back().start, &JsonSpan::start);
  return splicer.withoutChild(siblings, static_cast<std::size_t>(member - siblings.begin()));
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
    text = eraseValue(std::move(text), {keys});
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

std::string putIntoJson(std::string text, const Setting& setting, const Json& value, SettingNote& note) {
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
    return splicer.withLastChild(trail.back(), "", value);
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
  return splicer.withLastChild(trail.back(), compactJson(keys[found]) + ": ", wrapped);
}

std::string eraseFromJson(std::string text, const SettingPlace& place, const SettingNote& note) {
  const KeyPath container = place.element ? place.keys : firstKeys(place.keys, place.keys.size() - 1);
  text = tidyContainers(eraseValue(std::move(text), place), container, note);
  return note.blankText && text == withEmptyRoot(*note.blankText) ? *note.blankText : text;
}

}  // namespace skills

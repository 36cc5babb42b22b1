#include <algorithm>
#include <utility>

#include "client/settings/syntax.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A table header or a key with its value, as whole lines.
struct TomlStatement {
  enum class Kind { Table, ArrayTable, Value };
  Kind kind = Kind::Value;
  KeyPath keys;  ///< From the root.
  std::size_t start = 0;
  std::size_t end = 0;
};

/// Cuts a valid TOML text into statements.
class TomlScanner {
 public:
  explicit TomlScanner(std::string_view text)
      : text_(text), position_(text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0) {}

  std::vector<TomlStatement> statements() {
    std::vector<TomlStatement> found;
    KeyPath table;
    while (position_ < text_.size()) {
      TomlStatement statement{.start = position_};
      position_ = std::min(text_.find_first_not_of(" \t\r", position_), text_.size());
      if (position_ == text_.size() || rest().starts_with('#') || rest().starts_with('\n')) {
        skipToNextStatement();
        continue;
      }
      if (rest().starts_with('[')) {
        const bool isArray = rest().starts_with("[[");
        statement.kind = isArray ? TomlStatement::Kind::ArrayTable : TomlStatement::Kind::Table;
        position_ += isArray ? 2 : 1;
        statement.keys = table = readKeys();
      } else {
        statement.keys = table;
        append(statement.keys, readKeys());
      }
      skipToNextStatement();
      statement.end = position_;
      found.push_back(std::move(statement));
    }
    return found;
  }

 private:
  std::string_view rest() const { return text_.substr(position_); }

  /// Reads a dotted key, up to the "=" or "]" after it.
  KeyPath readKeys() {
    const std::size_t start = position_;
    while (position_ < text_.size() && text_[position_] != '=' && text_[position_] != ']') {
      skipToken();
    }
    // The parser knows every way to quote and escape a key.
    const Json nested = parseTomlSettings(std::string(text_.substr(start, position_ - start)) + "=0", {});
    KeyPath keys;
    for (const Json* level = &nested; level->is_object(); level = &level->front()) {
      keys.push_back(level->begin().key());
    }
    return keys;
  }

  void skipToNextStatement() {
    int depth = 0;
    while (position_ < text_.size()) {
      const char current = text_[position_];
      depth += (current == '[' || current == '{' ? 1 : 0) - (current == ']' || current == '}' ? 1 : 0);
      skipToken();
      if (current == '\n' && depth <= 0) {
        return;
      }
    }
  }

  /// Passes a string, a comment or one character.
  void skipToken() {
    const char first = text_[position_];
    if (first == '#') {
      position_ = std::min(text_.find('\n', position_), text_.size());
      return;
    }
    if (first != '"' && first != '\'') {
      ++position_;
      return;
    }
    const std::string quote(rest().starts_with(std::string(3, first)) ? 3 : 1, first);
    position_ += quote.size();
    while (position_ < text_.size() && !rest().starts_with(quote)) {
      position_ += first == '"' && text_[position_] == '\\' ? 2 : 1;
    }
    // A multi-line string may end in quotes of its own.
    const std::size_t end = quote.size() == 3 ? text_.find_first_not_of(first, position_) : position_ + 1;
    position_ = std::min(end, text_.size());
  }

  std::string_view text_;
  std::size_t position_;
};

std::string renderString(const std::string& text) {
  return replaceAll(compactJson(text), "\x7F", "\\u007F");
}

std::string renderKey(const std::string& key) {
  constexpr std::string_view bare = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";
  return !key.empty() && key.find_first_not_of(bare) == std::string::npos ? key : renderString(key);
}

std::string renderValue(const Json& value) {
  if (!value.is_structured()) {
    return value.is_string() ? renderString(value.get<std::string>()) : compactJson(value);
  }
  std::vector<std::string> parts;
  for (const auto& item : value.items()) {
    parts.push_back((value.is_object() ? renderKey(item.key()) + " = " : "") + renderValue(item.value()));
  }
  return value.is_object() ? "{ " + join(parts, ", ") + " }" : "[" + join(parts, ", ") + "]";
}

std::vector<TomlStatement> statementsAt(std::string_view text, const std::vector<SettingPlace>& siblings) {
  // Elements count from 1 here, and 0 is a member.
  std::set<std::pair<KeyPath, std::size_t>> wanted;
  for (const SettingPlace& place : siblings) {
    wanted.emplace(place.keys, place.element ? *place.element + 1 : 0);
  }
  const SettingPlace& first = siblings.front();
  std::vector<TomlStatement> chosen;
  std::size_t elementsSeen = 0;
  for (TomlStatement& statement : TomlScanner(text).statements()) {
    if (first.element && statement.kind == TomlStatement::Kind::ArrayTable && statement.keys == first.keys) {
      ++elementsSeen;
    }
    statement.keys.resize(std::min(statement.keys.size(), first.keys.size()));
    if (wanted.contains({statement.keys, elementsSeen})) {
      chosen.push_back(std::move(statement));
    }
  }
  return chosen;
}

}  // namespace

std::string putIntoToml(std::string text, const std::vector<Setting>& settings, SettingNote& note) {
  const std::string lineBreak = lineBreakOf(text);
  if (!text.empty() && !text.ends_with('\n')) {
    note.unterminatedSize = text.size();
    text += lineBreak;
  }
  for (const Setting& setting : settings) {
    if (!text.empty()) {
      text += lineBreak;
    }
    auto keys = mapped(setting.keys, renderKey);
    const std::string header = "[" + join(keys, ".") + "]";
    text += (setting.shape == Setting::Shape::Element ? "[" + header + "]" : header) + lineBreak;
    const Json value = valueOf(setting);
    for (const auto& member : value.items()) {
      text += renderKey(member.key()) + " = " + renderValue(member.value()) + lineBreak;
    }
  }
  return text;
}

std::string eraseFromToml(std::string text, const std::vector<SettingPlace>& siblings,
                          const SettingNote& note) {
  const std::string lineBreak = lineBreakOf(text);
  const auto statements = statementsAt(text, siblings);
  for (auto statement = statements.rbegin(); statement != statements.rend(); ++statement) {
    text.erase(statement->start, statement->end - statement->start);
    if (statement->kind == TomlStatement::Kind::Value) {
      continue;
    }
    // One blank line set the table apart.
    if (std::string_view(text).substr(0, statement->start).ends_with("\n" + lineBreak)) {
      text.erase(statement->start - lineBreak.size(), lineBreak.size());
    } else if (statement->start == 0 && text.starts_with(lineBreak)) {
      text.erase(0, lineBreak.size());
    }
  }
  if (note.unterminatedSize > 0 && text.size() == note.unterminatedSize + lineBreak.size() &&
      text.ends_with(lineBreak)) {
    text.resize(text.size() - lineBreak.size());
  }
  return text;
}

}  // namespace skills

#include "registry-schema/yaml.hpp"

#include <fmt/format.h>
#include <yaml.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <set>

#include "support/collections.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string textOf(const yaml_char_t* characters) {
  return reinterpret_cast<const char*>(characters);
}

/// Builds nodes from libyaml's events. Its document API would expand aliases and nest without a bound.
class NodeReader {
 public:
  NodeReader(std::string_view text, std::size_t firstLine) : text_(text), firstLine_(firstLine) {
    if (yaml_parser_initialize(&parser_) == 0) {
      throw std::bad_alloc();
    }
    const char* input = text.empty() ? "" : text.data();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(input), text.size());
    yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
  }
  NodeReader(const NodeReader&) = delete;
  NodeReader& operator=(const NodeReader&) = delete;
  ~NodeReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  YamlResult read() {
    YamlResult result;
    // The stream's start, then the document's start.
    if (advance() && advance() && event_.type == YAML_DOCUMENT_START_EVENT && advance()) {
      result.root = readNode(1);
      if (advance() && advance() && event_.type != YAML_STREAM_END_EVENT) {
        fault_ = {line(), "a second YAML document starts here"};
      }
    }
    result.fault = fault_;
    return result;
  }

 private:
  std::size_t line() const { return firstLine_ + event_.start_mark.line; }

  /// False from the first fault on.
  bool advance() {
    if (fault_) {
      return false;
    }
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) {
      return true;
    }
    // A fault in the characters themselves comes with an offset and no line.
    const std::size_t lineOffset =
        parser_.error == YAML_READER_ERROR
            ? static_cast<std::size_t>(std::ranges::count(text_.substr(0, parser_.problem_offset), '\n'))
            : parser_.problem_mark.line;
    fault_ = {firstLine_ + lineOffset, parser_.problem != nullptr ? parser_.problem : "out of memory"};
    return false;
  }

  void noteAnchor(const yaml_char_t* anchor) {
    if (anchor != nullptr) {
      anchors_.insert(textOf(anchor));
    }
  }

  YamlNode readNode(std::size_t depth) {
    YamlNode node{.line = line()};
    if (event_.type == YAML_SCALAR_EVENT) {
      readScalar(node);
    } else if (event_.type == YAML_ALIAS_EVENT) {
      const bool defined = anchors_.contains(textOf(event_.data.alias.anchor));
      fault_ = {line(), defined ? "aliases are not supported" : "a value cannot start with `*`", defined};
    } else if (depth > limits::yamlDepth.value) {
      fault_ = {line(),
                fmt::format("{} is past the limit of {}", limits::yamlDepth.name, limits::yamlDepth.value),
                true, true};
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      readList(node, depth);
    } else {
      readMap(node, depth);
    }
    return node;
  }

  void readScalar(YamlNode& node) {
    const auto& scalar = event_.data.scalar;
    noteAnchor(scalar.anchor);
    node.text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
    if (scalar.style == YAML_LITERAL_SCALAR_STYLE || scalar.style == YAML_FOLDED_SCALAR_STYLE) {
      node.style = YamlNode::Style::Block;
    } else if (scalar.style != YAML_PLAIN_SCALAR_STYLE) {
      node.style = YamlNode::Style::Quoted;
    }
  }

  void readList(YamlNode& node, std::size_t depth) {
    const auto& start = event_.data.sequence_start;
    noteAnchor(start.anchor);
    node.kind = YamlNode::Kind::List;
    node.style = start.style == YAML_FLOW_SEQUENCE_STYLE ? YamlNode::Style::Flow : YamlNode::Style::Block;
    while (advance() && event_.type != YAML_SEQUENCE_END_EVENT) {
      node.children.push_back(readNode(depth + 1));
    }
  }

  void readMap(YamlNode& node, std::size_t depth) {
    const auto& start = event_.data.mapping_start;
    noteAnchor(start.anchor);
    node.kind = YamlNode::Kind::Map;
    node.style = start.style == YAML_FLOW_MAPPING_STYLE ? YamlNode::Style::Flow : YamlNode::Style::Block;
    std::set<std::string> seen;
    while (advance() && event_.type != YAML_MAPPING_END_EVENT) {
      YamlNode key = readNode(depth + 1);
      if (!fault_ && key.kind == YamlNode::Kind::Scalar && !seen.insert(key.text).second) {
        fault_ = {key.line, fmt::format("the key `{}` is repeated", shorten(printableLine(key.text), 60)),
                  true};
      }
      if (advance()) {
        YamlNode& value = node.children.emplace_back(readNode(depth + 1));
        value.key = std::move(key.text);
        value.line = key.line;
      }
    }
  }

  std::string_view text_;
  std::size_t firstLine_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::set<std::string> anchors_;
  std::optional<YamlFault> fault_;
};

bool isNumber(const std::string& text) {
  const std::string lower = lowerAscii(text);
  if (lower.ends_with(".inf") || lower == ".nan") {
    return lower.size() <= 5 && lower.find_first_not_of("+-") == lower.size() - 4;
  }
  if (lower.starts_with("0o")) {
    return lower.size() > 2 && lower.find_first_not_of("01234567", 2) == std::string::npos;
  }
  char* end = nullptr;
  std::strtod(text.c_str(), &end);
  return end == text.c_str() + text.size() && text.find_first_of("0123456789") != std::string::npos;
}

/// A word that no version of YAML reads as anything but a string.
bool isSafePlainScalar(std::string_view text) {
  constexpr std::array<std::string_view, 9> keywords{"true", "false", "null", "yes", "no",
                                                     "on",   "off",   "y",    "n"};
  const std::string lower = lowerAscii(text);
  return !lower.empty() && lower.front() >= 'a' && lower.front() <= 'z' && !contains(keywords, lower) &&
         lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") == std::string::npos;
}

/// The UTF-16 unit that an escape at the start of `text` spells, or 0.
std::uint32_t escapedUnit(std::string_view text) {
  std::uint32_t unit = 0;
  const bool isEscape = text.starts_with("\\u") && text.size() >= 6 &&
                        std::from_chars(&text[2], &text[2] + 4, unit, 16).ptr == &text[2] + 4;
  return isEscape ? unit : 0;
}

/// Half a pair becomes the replacement character.
std::string withSurrogatesJoined(std::string_view text) {
  std::string joined;
  while (!text.empty()) {
    const std::uint32_t unit = escapedUnit(text);
    if (unit < 0xD800 || unit > 0xDFFF) {
      const std::size_t length = text.starts_with("\\\\") ? 2 : 1;
      joined += text.substr(0, length);
      text.remove_prefix(length);
      continue;
    }
    const std::uint32_t low = escapedUnit(text.substr(6));
    const bool isPair = unit < 0xDC00 && low >= 0xDC00 && low <= 0xDFFF;
    joined += fmt::format("\\U{:08X}", isPair ? 0x10000 + ((unit - 0xD800) << 10U) + (low - 0xDC00) : 0xFFFD);
    text.remove_prefix(isPair ? 12 : 6);
  }
  return joined;
}

bool needsEscape(char32_t codePoint) {
  return codePoint < 0x20 || (codePoint >= 0x7F && codePoint <= 0x9F) || codePoint == 0x2028 ||
         codePoint == 0x2029 || codePoint == 0xFEFF || codePoint == 0xFFFE || codePoint == 0xFFFF;
}

}  // namespace

const YamlNode* YamlNode::find(std::string_view name) const {
  return kind == Kind::Map ? findIf(children, [&](const YamlNode& child) { return child.key == name; })
                           : nullptr;
}

const YamlNode* YamlNode::findPath(const std::vector<std::string_view>& names) const {
  const YamlNode* node = this;
  for (const std::string_view name : names) {
    node = node != nullptr ? node->find(name) : nullptr;
  }
  return node;
}

std::string YamlNode::textAt(std::string_view name) const {
  const YamlNode* member = find(name);
  return member == nullptr || member->isNull() ? std::string() : member->text;
}

bool YamlNode::isNull() const {
  return kind == Kind::Scalar && style == Style::Plain &&
         (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL");
}

bool YamlNode::isString() const {
  constexpr std::array<std::string_view, 6> booleans{"true", "True", "TRUE", "false", "False", "FALSE"};
  return kind == Kind::Scalar &&
         (style != Style::Plain || !(isNull() || contains(booleans, text) || isNumber(text)));
}

YamlResult parseYaml(std::string_view text, std::size_t firstLine, Surrogates surrogates) {
  if (!isValidUtf8(text)) {
    // Most agents read past such bytes and act on the other keys, so those must be seen here too.
    return parseYaml(asValidUtf8(text), firstLine, surrogates);
  }
  YamlResult result = NodeReader(text, firstLine).read();
  const bool stumbled =
      result.fault && result.fault->message.find("Unicode character escape") != std::string::npos;
  return stumbled && surrogates == Surrogates::Join ? NodeReader(withSurrogatesJoined(text), firstLine).read()
                                                    : result;
}

std::string yamlScalar(std::string_view text) {
  if (isSafePlainScalar(text)) {
    return std::string(text);
  }
  std::string quoted = "\"";
  for (std::size_t position = 0; position < text.size();) {
    const char32_t codePoint = nextCodePoint(text, position);
    if (codePoint == '\n') {
      quoted += "\\n";
    } else if (needsEscape(codePoint)) {
      quoted += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(codePoint));
    } else {
      quoted += codePoint == '"' || codePoint == '\\' ? "\\" : "";
      appendUtf8(quoted, codePoint);
    }
  }
  return quoted + '"';
}

}  // namespace skills

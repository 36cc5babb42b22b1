#include "client/settings/json_outline.hpp"

#include <algorithm>

#include "client/settings/syntax.hpp"
#include "support/json/json.hpp"

namespace skills {

JsonOutline::JsonOutline(std::string_view text) : code_(text) {
  if (text.starts_with(byteOrderMark)) {
    blank(0, byteOrderMark.size());
  }
  for (std::size_t position = 0; position < code_.size();) {
    const std::string_view rest = text.substr(position);
    std::size_t next = position + 1;
    if (rest.starts_with('"')) {
      next = skipString(position);
    } else if (rest.starts_with("//")) {
      next = std::min(text.find_first_of("\r\n", position), text.size());
      lineCommentEnds_.insert(next);
      blank(position, next);
    } else if (rest.starts_with("/*")) {
      const std::size_t close = text.find("*/", position + 2);
      if (close == std::string_view::npos) {
        return;  // Left in place, for the parser to report.
      }
      next = close + 2;
      blank(position, next);
    }
    position = next;
  }
}

std::string JsonOutline::strictText() const {
  std::string strict = code_;
  char previous = '[';
  for (std::size_t position = skipSpace(0); position < code_.size();) {
    const char current = code_[position];
    const std::size_t next = skipSpace(current == '"' ? skipString(position) : position + 1);
    const bool closes = next < code_.size() && (code_[next] == '}' || code_[next] == ']');
    if (current == ',' && closes && previous != '[' && previous != '{') {
      strict[position] = ' ';
    }
    previous = current;
    position = next;
  }
  return strict;
}

bool JsonOutline::hasValue() const {
  return skipSpace(0) < code_.size();
}

JsonSpan JsonOutline::root() const {
  const std::size_t start = skipSpace(0);
  return {.start = start, .valueStart = start, .end = skipValue(start)};
}

std::vector<JsonSpan> JsonOutline::childrenOf(const JsonSpan& container) const {
  std::vector<JsonSpan> children;
  for (std::size_t position = skipSpace(container.valueStart + 1); position + 1 < container.end;) {
    JsonSpan child{.start = position, .valueStart = position};
    if (code_[container.valueStart] == '{') {
      const std::size_t keyEnd = skipString(position);
      child.key = Json::parse(code_.substr(position, keyEnd - position)).get<std::string>();
      child.valueStart = skipSpace(skipSpace(keyEnd) + 1);
    }
    child.end = skipValue(child.valueStart);
    position = skipSpace(child.end);
    if (code_[position] == ',') {
      child.comma = position;
      position = skipSpace(position + 1);
    }
    children.push_back(std::move(child));
  }
  return children;
}

void JsonOutline::blank(std::size_t from, std::size_t to) {
  for (std::size_t position = from; position < to; ++position) {
    if (code_[position] != '\n') {
      code_[position] = ' ';
    }
  }
}

std::size_t JsonOutline::skipSpace(std::size_t position) const {
  return std::min(code_.find_first_not_of(" \t\r\n", position), code_.size());
}

std::size_t JsonOutline::skipString(std::size_t position) const {
  for (++position; position < code_.size() && code_[position] != '"'; ++position) {
    position += code_[position] == '\\' ? 1 : 0;
  }
  return std::min(position + 1, code_.size());
}

std::size_t JsonOutline::skipValue(std::size_t position) const {
  if (std::string_view("{[\"").find(code_[position]) == std::string_view::npos) {
    return std::min(code_.find_first_of(",]} \t\r\n", position), code_.size());
  }
  int depth = 0;
  do {
    const char current = code_[position];
    depth += (current == '{' || current == '[' ? 1 : 0) - (current == '}' || current == ']' ? 1 : 0);
    position = current == '"' ? skipString(position) : position + 1;
  } while (depth > 0 && position < code_.size());
  return position;
}

}  // namespace skills

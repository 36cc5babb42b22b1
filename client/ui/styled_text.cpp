#include "client/ui/styled_text.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "support/text/text.hpp"

namespace skills {
namespace {

std::size_t columnsOf(char32_t codePoint) {
  if (codePoint < 0x7f) {
    return 1;
  }
  return static_cast<std::size_t>(utf8proc_charwidth(static_cast<utf8proc_int32_t>(codePoint)));
}

/// One code point of a text.
struct Glyph {
  std::string_view bytes;
  Style style;
  std::size_t columns;
};

std::vector<Glyph> glyphsOf(const StyledText& text) {
  std::vector<Glyph> glyphs;
  for (const auto& span : text.spans()) {
    for (std::size_t position = 0; position < span.text.size();) {
      const std::size_t start = position;
      const char32_t codePoint = nextCodePoint(span.text, position);
      const auto bytes = std::string_view(span.text).substr(start, position - start);
      glyphs.push_back({codePoint == '\t' ? " " : bytes, span.style, columnsOf(codePoint)});
    }
  }
  return glyphs;
}

/// Where the line that starts at `start` ends.
std::size_t endOfLine(const std::vector<Glyph>& glyphs, std::size_t start, std::size_t columns) {
  std::size_t used = 0;
  std::size_t lastBreak = start;
  bool hasWord = false;
  for (std::size_t index = start; index < glyphs.size(); ++index) {
    const Glyph& glyph = glyphs[index];
    if (glyph.bytes == "\n") {
      return index;
    }
    if (hasWord && (glyph.bytes == " " || glyph.columns == 2)) {
      lastBreak = index;
    }
    hasWord = hasWord || glyph.bytes != " ";
    used += glyph.columns;
    if (used > columns && index > start) {
      return lastBreak > start ? lastBreak : index;
    }
  }
  return glyphs.size();
}

std::string_view escapeOf(Style style) {
  // In the order of the enumeration.
  constexpr std::array escapes{"",         "\x1b[1m",    "\x1b[2m",  "\x1b[32m",
                               "\x1b[33m", "\x1b[1;31m", "\x1b[36m", "\x1b[7;36m"};
  return escapes.at(static_cast<std::size_t>(style));
}

}  // namespace

StyledText::StyledText(std::string_view text, Style style) {
  append(style, printable(text));
}

void StyledText::append(Style style, std::string_view text) {
  if (text.empty()) {
    return;
  }
  if (spans_.empty() || spans_.back().style != style) {
    spans_.push_back({style, {}});
  }
  spans_.back().text += text;
}

StyledText& StyledText::operator+=(const StyledText& more) {
  for (const auto& span : std::vector(more.spans_)) {
    append(span.style, span.text);
  }
  return *this;
}

std::string StyledText::plain() const {
  return render(false);
}

std::string StyledText::render(bool colour) const {
  std::string text;
  for (const auto& span : spans_) {
    if (colour && span.style != Style::Plain) {
      text.append(escapeOf(span.style)).append(span.text).append("\x1b[0m");
    } else {
      text += span.text;
    }
  }
  return text;
}

std::size_t StyledText::width() const {
  std::size_t columns = 0;
  for (const auto& span : spans_) {
    for (std::size_t position = 0; position < span.text.size();) {
      columns += columnsOf(nextCodePoint(span.text, position));
    }
  }
  return columns;
}

StyledText StyledText::oneLine() const {
  StyledText line = *this;
  for (auto& span : line.spans_) {
    std::ranges::replace_if(
        span.text, [](char byte) { return byte == '\n' || byte == '\t'; }, ' ');
  }
  return line;
}

StyledText StyledText::clipped(std::size_t columns) const {
  if (width() <= columns) {
    return *this;
  }
  StyledText cut;
  std::size_t used = 0;
  for (const Glyph& glyph : glyphsOf(*this)) {
    used += glyph.columns;
    if (used >= columns) {
      cut.append(glyph.style, columns > 0 ? "…" : "");
      break;
    }
    cut.append(glyph.style, glyph.bytes);
  }
  return cut;
}

StyledText StyledText::padded(std::size_t columns) const {
  StyledText text = *this;
  text.append(Style::Plain, std::string(columns - std::min(columns, width()), ' '));
  return text;
}

std::vector<StyledText> StyledText::wrapped(std::size_t columns) const {
  const auto glyphs = glyphsOf(*this);
  std::vector<StyledText> lines;
  std::size_t position = 0;
  do {
    StyledText& line = lines.emplace_back();
    for (const std::size_t end = endOfLine(glyphs, position, columns); position < end; ++position) {
      line.append(glyphs[position].style, glyphs[position].bytes);
    }
    while (position < glyphs.size() && glyphs[position].bytes == " ") {
      ++position;
    }
    if (position < glyphs.size() && glyphs[position].bytes == "\n") {
      ++position;
    }
  } while (position < glyphs.size());
  return lines;
}

}  // namespace skills

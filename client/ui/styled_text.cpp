#include "client/ui/styled_text.hpp"

#include <algorithm>
#include <array>

#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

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
      glyphs.push_back({codePoint == '\t' ? " " : bytes, span.style, displayWidth(bytes)});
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

constexpr std::size_t gap = 2;
/// One very long cell should not push every other row's next column off the screen.
constexpr std::size_t widestAlignedCell = 48;
constexpr std::size_t narrowestLastCell = 20;

using Row = std::vector<StyledText>;

std::vector<Row> rowsOf(const Table& table) {
  auto rows = mapped(table.rows, [](const Row& cells) { return mapped(cells, &StyledText::oneLine); });
  if (!table.headings.empty()) {
    rows.insert(rows.begin(),
                mapped(table.headings, [](const auto& text) { return styled(Style::Faint, text); }));
  }
  return rows;
}

std::vector<std::size_t> columnWidths(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], std::min(row[column].width(), widestAlignedCell));
    }
  }
  return widths;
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
    columns += displayWidth(span.text);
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

std::vector<StyledText> layOut(const Table& table, std::optional<std::size_t> columns) {
  auto rows = rowsOf(table);
  const auto widths = columnWidths(rows);
  std::vector<StyledText> lines;
  for (Row& row : rows) {
    while (!row.empty() && row.back().empty()) {
      row.pop_back();
    }
    StyledText& line = lines.emplace_back(std::string(table.indent, ' '));
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (column + 1 == widths.size() && columns) {
        line += row[column].clipped(std::max(*columns - std::min(*columns, line.width()), narrowestLastCell));
      } else if (column + 1 == row.size()) {
        line += row[column];
      } else if (widths[column] > 0) {
        line += row[column].padded(widths[column]) + std::string(gap, ' ');
      }
    }
  }
  return lines;
}

}  // namespace skills

#include "client/ui/table.hpp"

#include <algorithm>

#include "support/mapped.hpp"

namespace skills {
namespace {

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

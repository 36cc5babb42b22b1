#include "client/browse/view.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr ConsoleSize smallest{.columns = 40, .rows = 14};
constexpr std::size_t narrowestSideBySide = 76;
constexpr std::size_t headerRows = 3;
constexpr std::size_t footerRows = 3;

/// `right` goes at the right edge, if there is room for both.
StyledText spread(const StyledText& left, const StyledText& right, std::size_t columns) {
  return left.width() + right.width() <= columns ? left.padded(columns - right.width()) + right : left;
}

StyledText tabsLine(const BrowseView& view) {
  const std::array labels{std::string("Discover"), fmt::format("Installed {}", view.installedCount),
                          view.outdatedCount ? fmt::format("Outdated {}", *view.outdatedCount) : "Outdated"};
  StyledText line;
  for (std::size_t index = 0; index < labels.size(); ++index) {
    line += styled(static_cast<BrowseTab>(index) == view.tab ? Style::Selected : Style::Plain,
                   fmt::format(" {} ", labels[index]));
  }
  return line;
}

StyledText filtersAndCount(const BrowseView& view) {
  StyledText text;
  if (!view.query.category.empty() && view.tab == BrowseTab::Discover) {
    text += styled(Style::Accent, fmt::format("[{}] ", view.query.category));
  }
  if (!view.query.marketplace.empty()) {
    text += styled(Style::Accent, fmt::format("[@{}] ", view.query.marketplace));
  }
  return text + styled(Style::Faint, view.mayHaveMore() ? fmt::format("{}+ plugins", view.items.size())
                                                        : countOf(view.items.size(), "plugin"));
}

void addHeader(Frame& frame, const BrowseView& view, std::size_t columns) {
  const StyledText prompt = styled(Style::Accent, "Search: ");
  // A long query shows its end, where the typing is.
  const StyledText words = StyledText(view.query.words).width() < columns - 12
                               ? view.query.words
                               : StyledText(view.query.words).wrapped(columns - 12).back();
  const StyledText title =
      styled(Style::Strong, columns >= narrowestSideBySide ? "skills  " : "") + tabsLine(view);
  frame.fill({{0, 1}, {columns - 2, 2}},
             {spread(title, styled(Style::Faint, view.scope), columns - 2),
              spread(prompt + (words.empty() ? styled(Style::Faint, "type to search") : words),
                     filtersAndCount(view), columns - 2)});
  frame.cursor = Cell{1, 1 + prompt.width() + words.width()};
}

StyledText tickBox(const BrowseView& view, const BrowseItem& item) {
  const auto tick = view.ticks.find(item.id);
  if (tick == view.ticks.end()) {
    return styled(Style::Faint, "[ ]");
  }
  const std::array boxes{styled(Style::Good, "[+]"),    styled(Style::Warning, "[↑]"),
                         styled(Style::Bad, "[-]"),     styled(Style::Warning, "[o]"),
                         styled(Style::Warning, "[/]"), styled(Style::Good, "[*]")};
  return boxes.at(static_cast<std::size_t>(tick->second.action));
}

StyledText stateOf(const BrowseItem& item) {
  if (!item.trouble.empty()) {
    return styled(Style::Bad, "! " + item.installed.value_or(""));
  }
  if (item.newer) {
    return styled(Style::Warning, "↑ " + *item.newer);
  }
  if (const auto& standing = item.standing) {
    return standing->isOff ? styled(Style::Faint, "off")
                           : styled(Style::Faint,
                                    standing->isManual ? "by hand " : fmt::format("{}t ", standing->tokens)) +
                                 styled(standing->uses > 0 ? Style::Good : Style::Faint,
                                        fmt::format("{}×", standing->uses));
  }
  return item.installed ? styled(Style::Good, "✓ " + *item.installed)
                        : styled(Style::Faint, item.listing.version);
}

std::string_view emptyListText(const BrowseView& view) {
  if (view.itemsAreStale) {
    return view.tab == BrowseTab::Outdated ? "Asking the sources…" : "Loading…";
  }
  if (!view.query.words.empty() || !view.query.marketplace.empty() || view.tab == BrowseTab::Discover) {
    return view.tab == BrowseTab::Discover
               ? "Nothing matches. Try other words, or press Enter for well-known marketplaces."
               : "Nothing matches. Try other words.";
  }
  return view.installedCount == 0 ? "Nothing is installed here." : "Everything is up to date.";
}

std::string labelOf(const BrowseView& view, const BrowseItem& item) {
  const Listing& listing = item.listing;
  if (item.standing && item.standing->part) {
    return "  " + listing.name;
  }
  const bool sharesName =
      std::ranges::count_if(view.items, [&](const BrowseItem& each) {
        return each.listing.name == listing.name && !(each.standing && each.standing->part);
      }) > 1;

  return listing.name + (sharesName ? "@" + listing.marketplace : "") +
         (item.skill.empty() ? "" : " · " + item.skill);
}

std::vector<StyledText> listLines(const BrowseView& view, ConsoleSize size) {
  if (view.items.empty()) {
    return styled(Style::Faint, emptyListText(view)).wrapped(size.columns);
  }
  std::vector<StyledText> lines;
  for (std::size_t index = view.firstShown; index < std::min(view.items.size(), view.firstShown + size.rows);
       ++index) {
    const BrowseItem& item = view.items[index];
    const StyledText state = stateOf(item).clipped(12);
    const std::size_t nameColumns = size.columns - state.width() - 4;
    const std::string name =
        StyledText(' ' + labelOf(view, item)).oneLine().clipped(nameColumns - 1).padded(nameColumns).plain();
    lines.push_back(tickBox(view, item) + (index == view.cursor
                                               ? styled(Style::Selected, name + ' ' + state.plain())
                                               : name + " " + state));
  }
  return lines;
}

void addPreview(Frame& frame, const BrowseView& view, const Area& area) {
  StyledText tabs;
  for (std::size_t index = 0; index < previewPageNames.size(); ++index) {
    const bool shown = static_cast<PreviewPage>(index) == view.page;
    tabs += styled(shown ? Style::Accent : Style::Faint,
                   fmt::format(shown ? fmt::runtime("[{}]") : fmt::runtime(" {} "), previewPageNames[index]));
  }
  const bool hasMore = view.previewScroll + area.size.rows < view.preview.size();
  const std::string position = fmt::format("{}{}", view.previewScroll > 0 ? "↑" : "", hasMore ? "↓" : "");
  frame.fill({{area.corner.row - 2, area.corner.column}, {area.size.columns, 1}},
             {spread(tabs, styled(Style::Faint, position), area.size.columns)});
  frame.fill(area, view.preview, view.previewScroll);
}

/// As many as fit.
StyledText keyHints(const std::vector<std::pair<std::string, std::string>>& hints, std::size_t columns) {
  StyledText line;
  for (const auto& [key, meaning] : hints) {
    const StyledText longer =
        line + (line.empty() ? "" : "  ") + styled(Style::Accent, key) + styled(Style::Faint, ' ' + meaning);
    line = longer.width() <= columns ? longer : line;
  }
  return line;
}

std::vector<StyledText> footerLines(const BrowseView& view, std::size_t columns) {
  const std::string review = view.ticks.empty() ? "plan" : fmt::format("plan ({} ticked)", view.ticks.size());
  return {keyHints(
              {{"space", view.tab == BrowseTab::Installed ? "[o] off [/] by hand [*] on [-] remove" : "tick"},
               {"enter", review},
               {"esc", view.query.words.empty() ? "quit" : "clear"},
               {"←→", "change tab"},
               {"^A", "tick all"}},
              columns),
          keyHints({{"tab", "preview page"},
                    {"pgup/pgdn", "scroll"},
                    {"^F", "filter"},
                    {"^G", "switch scope"},
                    {"^R", "reload"},
                    {"^E", "add a marketplace"}},
                   columns)};
}

/// Takes the place of the key hints, and as much of the list above them as it needs.
void addNotice(Frame& frame, const StyledText& notice, ConsoleSize size) {
  std::vector<StyledText> lines{horizontalRule(size.columns)};
  for (const auto& line : notice.wrapped(size.columns - 2)) {
    lines.push_back((" " + line).padded(size.columns));
  }
  const std::size_t rows = std::clamp(lines.size(), footerRows, size.rows - headerRows);
  frame.fill({{size.rows - rows, 0}, {size.columns, rows}}, lines);
}

void addRules(Frame& frame, const BrowseLayout& layout, ConsoleSize size) {
  const std::size_t lastRow = size.rows - footerRows;
  for (const std::size_t row :
       {headerRows - 1, layout.stacked ? layout.preview.corner.row - 3 : lastRow, lastRow}) {
    frame.pieces.push_back({{row, 0}, horizontalRule(size.columns)});
  }
  for (std::size_t row = headerRows - 1; !layout.stacked && row <= lastRow; ++row) {
    const char* joint = row == lastRow ? "┴" : "┬";
    frame.pieces.push_back({{row, layout.preview.corner.column - 2},
                            styled(Style::Faint, row >= headerRows && row < lastRow ? "│" : joint)});
  }
}

}  // namespace

StyledText horizontalRule(std::size_t columns) {
  return styled(Style::Faint, fmt::format("{:─<{}}", "", columns));
}

BrowseLayout layoutFor(ConsoleSize size) {
  const std::size_t columns = std::max(size.columns, smallest.columns);
  const std::size_t rows = std::max(size.rows, smallest.rows) - headerRows - footerRows;
  if (columns < narrowestSideBySide) {
    const std::size_t listRows = rows / 3;
    return {.list = {{headerRows, 1}, {columns - 2, listRows}},
            .preview = {{headerRows + listRows + 3, 1}, {columns - 2, rows - listRows - 3}},
            .stacked = true};
  }
  const std::size_t listColumns = std::min<std::size_t>(columns * 2 / 5, 50);
  return {.list = {{headerRows, 1}, {listColumns, rows}},
          .preview = {{headerRows + 2, listColumns + 4}, {columns - listColumns - 5, rows - 2}}};
}

Frame frameOf(const BrowseView& view, ConsoleSize size) {
  Frame frame;
  if (size.columns < smallest.columns || size.rows < smallest.rows) {
    frame.fill({{}, size}, StyledText(fmt::format("The window is too small: it needs {} by {}.",
                                                  smallest.columns, smallest.rows))
                               .wrapped(size.columns));
    return frame;
  }
  const BrowseLayout layout = layoutFor(size);
  addHeader(frame, view, size.columns);
  frame.fill(layout.list, listLines(view, layout.list.size));
  addRules(frame, layout, size);
  if (view.current() != nullptr) {
    addPreview(frame, view, layout.preview);
  }
  if (view.notice.empty()) {
    frame.fill({{size.rows - 2, 1}, {size.columns - 2, 2}}, footerLines(view, size.columns - 2));
  } else {
    addNotice(frame, view.notice, size);
  }
  return frame;
}

}  // namespace skills

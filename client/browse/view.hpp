#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "client/browse/list.hpp"
#include "client/browse/screen.hpp"
#include "client/doctor/doctor.hpp"
#include "client/sources/marketplace.hpp"
#include "client/ui/styled_text.hpp"

namespace skills {

/// Markdown as styled lines of at most `columns`.
std::vector<StyledText> markdownToLines(std::string_view markdown, std::size_t columns);
/// Wraps `text` after `lead`, and starts each further line with `hanging`, or else with as many spaces.
std::vector<StyledText> wrapAfter(const StyledText& lead, const StyledText& text, std::size_t columns,
                                  const StyledText& hanging = {});

enum class PreviewPage { Overview, Text, Files, Versions, Audit };
constexpr std::array<std::string_view, 5> previewPageNames{"About", "SKILL.md", "Files", "Versions", "Audit"};

/// Not read yet, read, or why it cannot be.
using PreviewState = std::variant<std::monostate, PluginPreview, Error>;

std::vector<StyledText> previewLines(const BrowseItem& item, const PreviewState& state, PreviewPage page,
                                     std::size_t columns);

/// All that the browser's main screen shows.
struct BrowseView {
  std::string scope;
  BrowseTab tab = BrowseTab::Discover;
  std::size_t installedCount = 0;
  std::optional<std::size_t> outdatedCount;
  ListingQuery query;

  std::vector<BrowseItem> items;
  /// The items are those of an earlier query, or none yet.
  bool itemsAreStale = true;
  std::size_t cursor = 0;
  std::size_t firstShown = 0;
  Ticks ticks;

  PreviewPage page = PreviewPage::Overview;
  std::vector<StyledText> preview;
  std::size_t previewScroll = 0;
  /// A warning, or what is being waited for.
  StyledText notice;

  const BrowseItem* current() const { return cursor < items.size() ? &items[cursor] : nullptr; }
  /// The marketplaces may have more than the query's limit let through.
  bool mayHaveMore() const { return tab == BrowseTab::Discover && items.size() >= query.limit; }
};

struct BrowseLayout {
  Area list;
  /// Its tabs are two rows above it.
  Area preview;
  /// On a narrow screen, the preview is below the list.
  bool stacked = false;
};

BrowseLayout layoutFor(ConsoleSize size);
Frame frameOf(const BrowseView& view, ConsoleSize size);
/// A line across the screen.
StyledText horizontalRule(std::size_t columns);

}  // namespace skills

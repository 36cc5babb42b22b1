#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/browse/preview_pages.hpp"
#include "client/browse/screen.hpp"
#include "client/browse/shelf.hpp"

namespace skills {

/// All that the browser's main screen shows.
struct BrowseView {
  std::string scope;
  BrowseTab tab = BrowseTab::Discover;
  std::size_t installedCount = 0;
  std::optional<std::size_t> outdatedCount;
  ListingQuery query;

  std::vector<ShelfItem> items;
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

  const ShelfItem* current() const { return cursor < items.size() ? &items[cursor] : nullptr; }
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

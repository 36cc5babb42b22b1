#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/operations/outdated.hpp"
#include "client/operations/workspace.hpp"

namespace skills {

enum class BrowseTab { Discover, Installed, Outdated };
enum class PluginAction { Install, Upgrade, Remove };

/// A row of the browser: a plugin that a marketplace offers, an installed one, or both.
struct ShelfItem {
  std::string id;  ///< The family's, whether or not it is installed.
  Source source;
  std::string plugin;  ///< Within a source that holds several.
  Listing listing;
  /// The installed revision, which is empty text for a folder that states no version.
  std::optional<std::string> installed;
  std::vector<std::string> agents;
  /// Set if something newer than what is installed is known.
  std::optional<std::string> newer;
  /// Why it was revoked, or why its source could not be asked.
  std::string trouble;

  /// What ticking it goes through, in order.
  std::vector<PluginAction> actions() const;
};

struct Tick {
  ShelfItem item;
  PluginAction action;
};
/// By the item's id.
using Ticks = std::map<std::string, Tick>;

/// What the marketplaces offer, set against what one scope has installed.
class Shelf {
 public:
  Shelf(Session& session, const Scope& scope);

  const Scope& scope() const { return scope_; }
  /// Forgets what was read, and reads the scope's records anew.
  void open(const Scope& scope);

  /// The first listing of `Outdated` asks the sources.
  std::vector<ShelfItem> items(BrowseTab tab, const ListingQuery& query);
  std::size_t installedCount() const;
  /// Empty until the sources have been asked.
  std::optional<std::size_t> outdatedCount() const;

  /// Makes one change of all the ticks, shows its plan, asks, and applies it. Call `open` afterwards.
  void apply(const Ticks& ticks, const std::vector<std::string>& agents);

 private:
  ShelfItem itemOf(const Listing& listing) const;
  ShelfItem itemOf(const Family& family) const;
  void addInstalledState(ShelfItem& item, const Family& family) const;
  void askSources();

  Session& session_;
  Scope scope_;
  std::optional<Workspace> workspace_;
  /// Of the families that are not current, by id.
  std::optional<std::map<std::string, Freshness>> stale_;
};

}  // namespace skills

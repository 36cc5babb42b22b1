#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/doctor/doctor.hpp"
#include "client/present/user_session.hpp"
#include "client/sources/marketplace.hpp"
#include "client/usage/report.hpp"
#include "client/workspace/workspace.hpp"

namespace skills {

enum class BrowseTab { Discover, Installed, Outdated };
enum class PluginAction { Install, Upgrade, Remove, Disable, Manual, Enable };

/// A row of the browser: a plugin that a marketplace offers, an installed one, or both.
struct BrowseItem {
  std::string id;  ///< The plugin's, whether or not it is installed, and then that of `skill`.
  Source source;
  std::string plugin;  ///< Within a source that holds several.
  Listing listing;
  /// Set if the row stands for this one skill, by which a search found the plugin.
  std::string skill;
  /// The installed revision, which is empty text for a folder that states no version.
  std::optional<std::string> installed;
  std::vector<std::string> agents;
  /// Set if something newer than what is installed is known.
  std::optional<std::string> newer;
  /// Why it was revoked, or why its source could not be asked.
  std::string trouble;

  /// On the Installed tab: what it costs, how much it is used, and whether it is off.
  struct Standing {
    /// Set if the row stands for this one part of the plugin `pluginId`.
    std::optional<Part::Key> part;
    std::string pluginId;
    bool isOff = false;
    bool isManual = false;
    bool canBeManual = false;
    std::size_t tokens = 0;
    std::size_t uses = 0;
    std::string text;
  };
  std::optional<Standing> standing;

  /// What ticking it goes through, in order.
  std::vector<PluginAction> actions() const;
};

struct Tick {
  BrowseItem item;
  PluginAction action;
};
/// By the item's id.
using Ticks = std::map<std::string, Tick>;

/// What the marketplaces offer, set against what one scope has installed.
class BrowseList {
 public:
  BrowseList(UserSession& session, const Scope& scope);

  const Scope& scope() const { return scope_; }
  /// Forgets what was read, and reads the scope's records anew.
  void open(const Scope& scope);

  /// The first listing of `Outdated` asks the sources.
  std::vector<BrowseItem> items(BrowseTab tab, const ListingQuery& query);
  std::size_t installedCount() const;
  /// Empty until the sources have been asked.
  std::optional<std::size_t> outdatedCount() const;

  /// Makes one change of all the ticks, shows its plan, asks, and applies it. Call `open` afterwards.
  void apply(const Ticks& ticks, const std::vector<std::string>& agents);

 private:
  BrowseItem itemOf(const Listing& listing, const ListingQuery& query) const;
  BrowseItem itemOf(const LockedPlugin& plugin) const;
  void addInstalledState(BrowseItem& item, const LockedPlugin& plugin) const;
  void askSources();
  /// The plugin's own row, and then one for each of its parts.
  std::vector<BrowseItem> installedItemsOf(const LockedPlugin& plugin);

  UserSession& session_;
  Scope scope_;
  std::optional<Workspace> workspace_;
  std::optional<std::map<std::pair<std::string, Part::Key>, UsageRow>> usage_;
  /// Of the plugins that are not current, by id.
  std::optional<std::map<std::string, Freshness>> stale_;
};

/// Goes through the item's actions, and then back to none.
void tickNext(Ticks& ticks, const BrowseItem& item);
/// Never ticks for removal. If all are ticked already, unticks them.
void tickAll(Ticks& ticks, const std::vector<BrowseItem>& items);

}  // namespace skills

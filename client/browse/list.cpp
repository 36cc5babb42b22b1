#include "client/browse/list.hpp"

#include <algorithm>
#include <array>

#include "client/present/changes.hpp"
#include "client/reconcile/select/select.hpp"
#include "registry-schema/version.hpp"
#include "support/collections.hpp"
#include "support/files/system_calls.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool matches(const BrowseItem& item, const ListingQuery& query) {
  const std::string text =
      lowerAscii(item.id + ' ' + item.listing.name + ' ' + join(item.listing.skills, " "));
  const std::string words = lowerAscii(query.words);
  return (query.marketplace.empty() || query.marketplace == item.source.marketplace) &&
         std::ranges::all_of(split(words, ' '),
                             [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

/// Empty if the words are about the plugin as a whole.
std::string skillMeantBy(const Listing& listing, const ListingQuery& query) {
  const bool namesPlugin = matches({.listing = {.name = listing.name}}, {.words = query.words});
  return !namesPlugin && listing.skills.size() > 1 && !listing.matched.empty() &&
                 contains(listing.skills, listing.matched.front())
             ? listing.matched.front()
             : "";
}

/// Ticks of one plugin make one selection.
std::vector<Selection> additionsOf(const std::vector<const Tick*>& ticks,
                                   const std::vector<std::string>& agents) {
  std::vector<Selection> selections;
  for (const Tick* tick : ticks) {
    Source source = tick->item.source;
    const std::vector<std::string> skills = std::exchange(source.skills, {});
    Selection* same =
        findIf(selections, [&](const Selection& each) { return each.source.text() == source.text(); });
    if (same == nullptr) {
      selections.push_back({.source = source, .skills = skills, .agents = agents});
    } else if (!same->skills.empty()) {
      append(same->skills, skills);
    }
  }
  return selections;
}

std::vector<const Tick*> ticksFor(const Ticks& ticks, PluginAction action) {
  std::vector<const Tick*> found;
  for (const auto& [id, tick] : ticks) {
    if (tick.action == action) {
      found.push_back(&tick);
    }
  }
  return found;
}

/// Such as "browse: add pdf, remove docx".
std::string summaryOf(const Ticks& ticks) {
  constexpr std::array verbs{"add ", "update ", "remove "};
  std::vector<std::string> steps;
  for (const auto& [id, tick] : ticks) {
    steps.push_back(verbs.at(static_cast<std::size_t>(tick.action)) + tick.item.listing.name);
  }
  return "browse: " + join(steps, ", ");
}

/// Each plugin moves within its range if it can, and past it only if that is the one way up.
void selectUpgrades(Workspace& workspace, const std::vector<const Tick*>& ticks, Request& request) {
  for (const Tick* tick : ticks) {
    if (const LockedPlugin* plugin = workspace.find(tick->item.id)) {
      const Freshness freshness = checkFreshness(workspace, {plugin}).front();
      const bool isHeldByRange = freshness.wanted != freshness.latest &&
                                 (freshness.wanted.empty() || freshness.wanted == freshness.installed);
      append(request.selections, selectUpdates(workspace, {plugin}, isHeldByRange, Edits::Merge));
    }
  }
}

}  // namespace

std::vector<PluginAction> BrowseItem::actions() const {
  if (!installed) {
    return {PluginAction::Install};
  }
  return newer ? std::vector{PluginAction::Upgrade, PluginAction::Remove} : std::vector{PluginAction::Remove};
}

BrowseList::BrowseList(UserSession& session, const Scope& scope) : session_(session) {
  open(scope);
}

void BrowseList::open(const Scope& scope) {
  scope_ = scope;
  stale_.reset();
  workspace_.emplace(session_, scope_, Installer::Access::Read);
}

std::size_t BrowseList::installedCount() const {
  return workspace_ ? workspace_->plugins().size() : 0;
}

std::optional<std::size_t> BrowseList::outdatedCount() const {
  return stale_ ? std::optional(stale_->size()) : std::nullopt;
}

void BrowseList::addInstalledState(BrowseItem& item, const LockedPlugin& plugin) const {
  item.installed = workspace_->state().installed(plugin).revision();
  item.agents = plugin.agents;
  if (stale_ && stale_->contains(plugin.id)) {
    const Freshness& freshness = stale_->at(plugin.id);
    item.trouble = (freshness.status == Freshness::Status::Revoked ? "Revoked: " : "") + freshness.reason;
    if (freshness.status == Freshness::Status::Outdated ||
        (!freshness.latest.empty() && freshness.latest != item.installed)) {
      item.newer = freshness.latest;
    }
  }
}

BrowseItem BrowseList::itemOf(const Listing& listing, const ListingQuery& query) const {
  const Dependency offered{.name = listing.name, .marketplace = listing.marketplace};
  BrowseItem item{.id = pluginId(offered), .source = sourceOf(offered), .listing = listing};
  const LockedPlugin* plugin = workspace_->find(item.id);
  if (const std::string skill = skillMeantBy(listing, query);
      !skill.empty() && (plugin == nullptr || plugin->findSkill(skill) == nullptr)) {
    item.id += " " + skill;
    item.skill = skill;
    item.source.skills = {skill};
  } else if (plugin != nullptr) {
    const auto installed = Version::parse(plugin->pin.version);
    if (installed && Version::parse(listing.version) > installed) {
      item.newer = listing.version;
    }
    addInstalledState(item, *plugin);
  }
  return item;
}

BrowseItem BrowseList::itemOf(const LockedPlugin& plugin) const {
  const Source& source = plugin.source;
  BrowseItem item{.id = plugin.id,
                  .source = source,
                  .plugin = plugin.nameInSource,
                  .listing = {.name = plugin.name,
                              .marketplace = source.marketplace.empty() ? plugin.id : source.marketplace,
                              .version = plugin.revision(),
                              .trust = plugin.trust}};
  for (const auto& skill : plugin.skills()) {
    item.listing.skills.push_back(skill.name);
    if (!plugin.whole) {
      item.source.skills.push_back(skill.publishedName);
    }
  }
  addInstalledState(item, plugin);
  // The preview shows what an upgrade would bring, or else what is installed.
  item.source.range = item.newer || plugin.trust != Trust::Signed ? "" : plugin.pin.version;
  return item;
}

void BrowseList::askSources() {
  std::map<std::string, Freshness> stale;
  for (const auto& freshness : checkFreshness(*workspace_, mapped(allPlugins(*workspace_), &Named::plugin))) {
    if (freshness.status != Freshness::Status::Current) {
      stale.emplace(freshness.id, freshness);
    }
  }
  stale_ = std::move(stale);
}

std::vector<BrowseItem> BrowseList::items(BrowseTab tab, const ListingQuery& query) {
  if (!workspace_) {
    open(scope_);
  }
  std::vector<BrowseItem> items;
  if (tab == BrowseTab::Discover) {
    for (const auto& listing : session_.sources().search(query)) {
      items.push_back(itemOf(listing, query));
    }
    return items;
  }
  if (tab == BrowseTab::Outdated && !stale_) {
    askSources();
  }
  for (const LockedPlugin& plugin : workspace_->plugins()) {
    if (BrowseItem item = itemOf(plugin);
        matches(item, query) && (tab == BrowseTab::Installed || stale_->contains(plugin.id))) {
      items.push_back(std::move(item));
    }
  }
  return items;
}

void BrowseList::apply(const Ticks& ticks, const std::vector<std::string>& agents) {
  stale_.reset();
  workspace_.reset();
  Workspace workspace(session_, scope_, Installer::Access::Write);
  Request request{.summary = summaryOf(ticks), .edits = Edits::Replace, .holdsBack = true};
  const auto removals =
      mapped(ticksFor(ticks, PluginAction::Remove), [](const Tick* tick) { return tick->item.id; });
  selectRemovals(workspace, requireNamed(workspace, removals), {}, request);
  selectUpgrades(workspace, ticksFor(ticks, PluginAction::Upgrade), request);
  const auto additions = additionsOf(ticksFor(ticks, PluginAction::Install), agents);
  if (!additions.empty()) {
    selectAdditions(workspace, additions, request);
  }
  presentChange(session_, reconcile(workspace, request));
}

void tickNext(Ticks& ticks, const BrowseItem& item) {
  const auto actions = item.actions();
  const auto ticked = ticks.find(item.id);
  if (ticked == ticks.end()) {
    ticks.emplace(item.id, Tick{item, actions.front()});
  } else if (ticked->second.action == actions.back()) {
    ticks.erase(ticked);
  } else {
    ticked->second.action = actions.back();
  }
}

void tickAll(Ticks& ticks, const std::vector<BrowseItem>& items, BrowseTab tab) {
  const std::size_t before = ticks.size();
  for (const auto& item : items) {
    if (tab == BrowseTab::Installed) {
      ticks.emplace(item.id, Tick{item, PluginAction::Remove});
    } else if (const PluginAction action = item.actions().front(); action != PluginAction::Remove) {
      ticks.emplace(item.id, Tick{item, action});
    }
  }
  if (ticks.size() == before) {
    for (const auto& item : items) {
      ticks.erase(item.id);
    }
  }
}

}  // namespace skills

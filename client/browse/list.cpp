#include "client/browse/list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "client/parts/part_kind.hpp"
#include "client/parts/personal.hpp"
#include "client/present/changes.hpp"
#include "client/present/usage.hpp"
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
  constexpr std::array verbs{"add ", "update ", "remove ", "disable ", "disable --manual ", "enable "};
  std::vector<std::string> steps;
  for (const auto& [id, tick] : ticks) {
    steps.push_back(verbs.at(static_cast<std::size_t>(tick.action)) + tick.item.listing.name);
  }
  return "browse: " + join(steps, ", ");
}

/// Alone, the switches of a project are personal.
void selectTickedSwitches(Workspace& workspace, const Ticks& ticks, Request& request) {
  const bool hasOthers =
      std::ranges::any_of(ticks, [](const auto& each) { return each.second.action < PluginAction::Disable; });
  for (const PluginAction action : {PluginAction::Disable, PluginAction::Manual, PluginAction::Enable}) {
    std::vector<Named> named;
    for (const Tick* tick : ticksFor(ticks, action)) {
      const BrowseItem::Standing& standing = tick->item.standing.value();
      if (const LockedPlugin* plugin = workspace.find(standing.pluginId)) {
        named.push_back(
            {plugin, standing.part ? plugin->find(standing.part->first, standing.part->second) : nullptr});
      }
    }
    if (!named.empty() && hasOthers) {
      throw Error(ExitCode::Usage, "switches cannot go in one change with additions, upgrades or removals",
                  "apply the one kind first");
    }
    if (!named.empty()) {
      request.isPersonal = workspace.scope().isProject();
      request.edits = Edits::Keep;
      request.holdsBack = false;
      switchNamed(workspace, named,
                  {.enable = action == PluginAction::Enable, .manual = action == PluginAction::Manual},
                  request);
    }
  }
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
  std::vector<PluginAction> actions =
      newer ? std::vector{PluginAction::Upgrade} : std::vector<PluginAction>();
  if (standing) {
    actions.push_back(standing->isOff || standing->isManual ? PluginAction::Enable : PluginAction::Disable);
    if (!standing->isOff && (standing->isManual || standing->canBeManual)) {
      actions.push_back(standing->isManual ? PluginAction::Disable : PluginAction::Manual);
    }
  }
  if (!standing || !standing->part) {
    actions.push_back(PluginAction::Remove);
  }
  return actions;
}

BrowseList::BrowseList(UserSession& session, const Scope& scope) : session_(session) {
  open(scope);
}

void BrowseList::open(const Scope& scope) {
  scope_ = scope;
  usage_.reset();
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

std::vector<BrowseItem> BrowseList::installedItemsOf(const LockedPlugin& plugin) {
  if (!usage_) {
    usage_.emplace();
    try {
      for (UsageRow& row : scope_.kind == Scope::Kind::Directory ? std::vector<UsageRow>()
                                                                 : reportUsage(session_, {scope_}).rows) {
        if (row.record && row.record->isGlobal == scope_.isGlobal()) {
          usage_->emplace(std::pair(row.record->plugin, row.record->part), row);
        }
      }
    } catch (const Error& error) {
      session_.user.warn(fmt::format("the use of the parts is unknown: {}", error.what()));
    }
    session_.useScope(workspace_->files());
  }
  std::vector<BrowseItem> items{itemOf(plugin)};
  if (scope_.kind == Scope::Kind::Directory) {
    return items;
  }
  BrowseItem blank = items.front();
  blank.newer.reset();
  blank.listing.skills.clear();
  BrowseItem::Standing whole{.pluginId = plugin.id, .isOff = true};
  const PersonalSwitches& switches = workspace_->switchesOf(plugin.id);
  for (const Part& part : filtered(plugin.parts, std::not_fn(&Part::isPluginFolder))) {
    const auto use = usage_->find({plugin.id, part.key()});
    BrowseItem::Standing standing{.part = part.key(),
                                  .pluginId = plugin.id,
                                  .isOff = agentsWithItOff(plugin, part, switches) == holdersOf(plugin, part),
                                  .isManual = part.manual || switches.manual.contains(keyOf(part)),
                                  .canBeManual = part.isSkill() || part.kind == Part::Kind::Command};
    if (use != usage_->end()) {
      standing.tokens = use->second.tokens.value_or(0);
      standing.uses = use->second.uses();
      standing.text = describeUse(use->second);
    }
    whole.isOff = whole.isOff && standing.isOff;
    whole.tokens += standing.tokens;
    whole.uses += standing.uses;
    BrowseItem& item = items.emplace_back(blank);
    item.id += ":" + shortKeyOf(part);
    item.listing.name = partWordOf(part);
    item.standing = std::move(standing);
  }
  whole.text = countOf(whole.uses, "use");
  if (items.size() > 1) {
    items.front().standing = std::move(whole);
  }
  return items;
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
    if (tab == BrowseTab::Installed) {
      append(items, filtered(installedItemsOf(plugin),
                             [&](const BrowseItem& item) { return matches(item, query); }));
    } else if (BrowseItem item = itemOf(plugin); matches(item, query) && stale_->contains(plugin.id)) {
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
  selectTickedSwitches(workspace, ticks, request);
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
  } else if (ticked->second.action == actions.back() || !contains(actions, ticked->second.action)) {
    ticks.erase(ticked);
  } else {
    ticked->second.action = *std::next(std::ranges::find(actions, ticked->second.action));
  }
}

void tickAll(Ticks& ticks, const std::vector<BrowseItem>& items) {
  const std::size_t before = ticks.size();
  for (const auto& item : items) {
    if (const PluginAction action = item.actions().front(); action != PluginAction::Remove) {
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

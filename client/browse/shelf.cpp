#include "client/browse/shelf.hpp"

#include <algorithm>
#include <array>

#include "client/operations/add.hpp"
#include "client/operations/commit.hpp"
#include "client/operations/remove.hpp"
#include "client/operations/update.hpp"
#include "registry-schema/version.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool matches(const ShelfItem& item, const ListingQuery& query) {
  const std::string text =
      lowerAscii(item.id + ' ' + item.listing.name + ' ' + join(item.listing.skills, " "));
  const std::string words = lowerAscii(query.words);
  return (query.marketplace.empty() || query.marketplace == item.source.marketplace) &&
         std::ranges::all_of(split(words, ' '),
                             [&](std::string_view word) { return text.find(word) != std::string::npos; });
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

/// Each family moves within its range if it can, and past it only if that is the one way up.
void upgrade(Change& change, const std::vector<const Tick*>& ticks) {
  std::vector<const Family*> families;
  for (const Tick* tick : ticks) {
    if (const Family* family = change.workspace.find(tick->item.id)) {
      families.push_back(family);
    }
  }
  UpdateOptions withinRange;
  UpdateOptions pastRange{.latest = true};
  for (const auto& [family, status, latest, wanted, reason] : checkFreshness(change.workspace, families)) {
    const bool isHeldByRange = wanted != latest && (wanted.empty() || wanted == family->revision());
    (isHeldByRange ? pastRange : withinRange).families.push_back(family->id);
  }
  for (const UpdateOptions& options : {withinRange, pastRange}) {
    for (const Error& failure :
         options.families.empty() ? std::vector<Error>() : updatePlugins(change, options)) {
      change.workspace.session().terminal.error(failure);
    }
  }
}

}  // namespace

std::vector<PluginAction> ShelfItem::actions() const {
  if (!installed) {
    return {PluginAction::Install};
  }
  return newer ? std::vector{PluginAction::Upgrade, PluginAction::Remove} : std::vector{PluginAction::Remove};
}

Shelf::Shelf(Session& session, const Scope& scope) : session_(session) {
  open(scope);
}

void Shelf::open(const Scope& scope) {
  scope_ = scope;
  stale_.reset();
  workspace_.emplace(session_, scope_, Installer::Access::Read);
}

std::size_t Shelf::installedCount() const {
  return workspace_ ? workspace_->families().size() : 0;
}

std::optional<std::size_t> Shelf::outdatedCount() const {
  return stale_ ? std::optional(stale_->size()) : std::nullopt;
}

void Shelf::addInstalledState(ShelfItem& item, const Family& family) const {
  item.installed = family.revision();
  item.agents = family.agents;
  if (stale_ && stale_->contains(family.id)) {
    const Freshness& freshness = stale_->at(family.id);
    item.trouble = (freshness.status == Freshness::Status::Revoked ? "Revoked: " : "") + freshness.reason;
    if (freshness.status == Freshness::Status::Outdated ||
        (!freshness.latest.empty() && freshness.latest != item.installed)) {
      item.newer = freshness.latest;
    }
  }
}

ShelfItem Shelf::itemOf(const Listing& listing) const {
  const Dependency plugin{.name = listing.name, .marketplace = listing.marketplace};
  ShelfItem item{.id = familyId(plugin), .source = sourceOf(plugin), .listing = listing};
  if (const Family* family = workspace_->find(item.id)) {
    const auto installed = Version::parse(family->pin.version);
    if (installed && Version::parse(listing.version) > installed) {
      item.newer = listing.version;
    }
    addInstalledState(item, *family);
  }
  return item;
}

ShelfItem Shelf::itemOf(const Family& family) const {
  const Source& source = family.source;
  ShelfItem item{.id = family.id,
                 .source = source,
                 .plugin = family.plugin,
                 .listing = {.name = family.name,
                             .marketplace = source.marketplace.empty() ? family.id : source.marketplace,
                             .version = family.revision(),
                             .trust = family.trust}};
  for (const auto& skill : family.skills) {
    item.listing.skills.push_back(skill.folder.text());
    if (!family.whole) {
      item.source.skills.push_back(skill.name);
    }
  }
  addInstalledState(item, family);
  // The preview shows what an upgrade would bring, or else what is installed.
  item.source.range = item.newer || family.trust != Trust::Signed ? "" : family.pin.version;
  return item;
}

void Shelf::askSources() {
  std::vector<const Family*> families;
  for (const Family& family : workspace_->families()) {
    families.push_back(&family);
  }
  std::map<std::string, Freshness> stale;
  for (const auto& freshness : checkFreshness(*workspace_, families)) {
    if (freshness.status != Freshness::Status::Current) {
      stale.emplace(freshness.family->id, freshness);
    }
  }
  stale_ = std::move(stale);
}

std::vector<ShelfItem> Shelf::items(BrowseTab tab, const ListingQuery& query) {
  if (!workspace_) {
    open(scope_);
  }
  std::vector<ShelfItem> items;
  if (tab == BrowseTab::Discover) {
    for (const auto& listing : session_.sources().search(query)) {
      items.push_back(itemOf(listing));
    }
    return items;
  }
  if (tab == BrowseTab::Outdated && !stale_) {
    askSources();
  }
  for (const Family& family : workspace_->families()) {
    if (ShelfItem item = itemOf(family);
        matches(item, query) && (tab == BrowseTab::Installed || stale_->contains(family.id))) {
      items.push_back(std::move(item));
    }
  }
  return items;
}

void Shelf::apply(const Ticks& ticks, const std::vector<std::string>& agents) {
  stale_.reset();
  workspace_.reset();
  Workspace workspace(session_, scope_, Installer::Access::Write);
  Change change(workspace, summaryOf(ticks), Request::Edits::Replace);

  // Removals come first, so that a new plugin can take a name that an old one gives up.
  RemoveOptions removal;
  for (const Tick* tick : ticksFor(ticks, PluginAction::Remove)) {
    removal.names.push_back(tick->item.id);
  }
  if (!removal.names.empty()) {
    removePlugins(change, removal);
  }
  upgrade(change, ticksFor(ticks, PluginAction::Upgrade));
  AddOptions addition{.agents = agents};
  for (const Tick* tick : ticksFor(ticks, PluginAction::Install)) {
    addition.sources.push_back(tick->item.source);
  }
  if (!addition.sources.empty()) {
    addPlugins(change, addition);
  }
  commit(change);
}

}  // namespace skills

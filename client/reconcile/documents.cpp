#include <algorithm>

#include "client/reconcile/stages.hpp"
#include "client/workspace/lock.hpp"
#include "client/workspace/other_tools/other_tools.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

bool usesMarketplace(const std::vector<const LockedPlugin*>& plugins, const std::string& name) {
  return std::ranges::any_of(plugins,
                             [&](const LockedPlugin* plugin) { return plugin->source.marketplace == name; });
}

/// The manifest names each marketplace that the lock uses, so that the two files restore the project alone.
void listMarketplaces(const Workspace& workspace, const std::vector<const LockedPlugin*>& locked,
                      Manifest::Edit& edit) {
  Session& session = workspace.session();
  const Manifest& manifest = *session.manifest();
  for (const LockedPlugin* plugin : locked) {
    const std::string& name = plugin->source.marketplace;
    const auto named = [&](const MarketplaceSpec& spec) { return spec.name == name; };
    if (name.empty() || name == starterMarketplace || findIf(manifest.marketplaces(), named) ||
        findIf(edit.addedMarketplaces, named)) {
      continue;
    }
    if (const auto* spec = findIf(session.sources().config().marketplaces, named)) {
      edit.addedMarketplaces.push_back(*spec);
    }
  }
  for (const LockedPlugin& plugin : workspace.plugins()) {
    const std::string& name = plugin.source.marketplace;
    const auto wantsIt = [&](const Selection& entry) {
      return entry.source.kind->hasVersions &&
             (entry.source.marketplace.empty() || entry.source.marketplace == name) &&
             std::ranges::none_of(edit.unwanted,
                                  [&](const LockedPlugin* gone) { return entry.describes(*gone); });
    };
    if (!name.empty() && !usesMarketplace(locked, name) &&
        std::ranges::none_of(manifest.entries(), wantsIt)) {
      addOnce(edit.unusedMarketplaces, name);
    }
  }
}

std::vector<DocumentChange> projectDocuments(const Workspace& workspace, const Target& target) {
  const Manifest& manifest = *workspace.session().manifest();
  std::vector<const LockedPlugin*> locked = target.plugins();
  std::erase_if(locked, [](const LockedPlugin* plugin) { return plugin->owner != Owner::Us; });
  Manifest::Edit edit;
  for (const LockedPlugin* plugin : locked) {
    const auto change = target.changes.find(plugin->id);
    // An entry that someone took out awaits `install`, and comes back only with a new reading.
    const bool isListed =
        change != target.changes.end() && (change->second.wasRead || manifest.entryFor(*plugin) != nullptr);
    if (plugin->direct && (isListed || !manifest.exists())) {
      edit.wanted.push_back({workspace.find(plugin->id), plugin});
    }
  }
  for (const LockedPlugin& plugin : workspace.plugins()) {
    const LockedPlugin* after = target.find(plugin.id);
    if (plugin.direct && (after == nullptr || !after->direct)) {
      edit.unwanted.push_back(&plugin);
    }
  }
  listMarketplaces(workspace, locked, edit);

  const fs::path& root = workspace.projectRoot();
  std::vector<DocumentChange> documents{
      {root / lockFileName, locked.empty() ? std::nullopt : std::optional(formatLock(locked, root))}};
  if (const Manifest::Rewrite rewrite = manifest.rewrite(edit); rewrite.changed) {
    // Below the git root the file marks the project, so there it stays even when it says nothing.
    const bool goes = rewrite.empty && statusOf(root / ".git").exists();
    documents.push_back({root / manifestFileName, goes ? std::nullopt : std::optional(rewrite.text)});
  }
  return documents;
}

}  // namespace

std::vector<DocumentChange> documentsFor(const Workspace& workspace, const Target& target) {
  Session& session = workspace.session();
  std::vector<DocumentChange> documents = peerLockChanges(
      workspace.scope(), session.environment, workspace.plugins(), target.plugins(), session.user);
  if (workspace.scope().isProject()) {
    append(documents, projectDocuments(workspace, target));
  }
  return documents;
}

}  // namespace skills

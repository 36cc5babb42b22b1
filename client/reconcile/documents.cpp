#include <algorithm>
#include <list>

#include "client/reconcile/stages.hpp"
#include "client/workspace/lock.hpp"
#include "client/workspace/other_tools/other_tools.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool usesMarketplace(const std::vector<const LockedPlugin*>& plugins, const std::string& name) {
  return std::ranges::any_of(plugins,
                             [&](const LockedPlugin* plugin) { return plugin->source.marketplace == name; });
}

/// The manifest names each marketplace that the lock uses, so that the two files restore the scope alone.
void listMarketplaces(const Workspace& workspace, const std::vector<const LockedPlugin*>& locked,
                      Manifest::Edit& edit) {
  Session& session = workspace.session();
  const Manifest& manifest = *session.manifest();
  for (const LockedPlugin* plugin : locked) {
    const std::string& name = plugin->source.marketplace;
    const auto named = [&](const MarketplaceSpec& spec) { return spec.name == name; };
    const MarketplaceSpec* listed = findIf(manifest.marketplaces(), named);
    // The global manifest follows the config, whose marketplaces win there.
    if (name.empty() || name == starterMarketplace || (listed != nullptr && !workspace.scope().isGlobal()) ||
        findIf(edit.addedMarketplaces, named)) {
      continue;
    }
    if (const auto* spec = findIf(session.sources().config().marketplaces, named);
        spec != nullptr && (listed == nullptr || !isSameMarketplace(*listed, *spec))) {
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

/// A patch goes when a command takes it out of the manifest, unless someone has changed its file since.
/// It may not be committed yet, so a patch that goes or is rewritten is backed up.
std::vector<DocumentChange> patchDocuments(const Workspace& workspace,
                                           const std::vector<const LockedPlugin*>& locked) {
  Session& session = workspace.session();
  std::vector<DocumentChange> documents;
  std::set<RelativePath> used;
  for (const LockedPlugin* plugin : locked) {
    const auto text = plugin->patch ? session.patches.find(plugin->patch->digest) : session.patches.end();
    if (plugin->patch && used.insert(plugin->patch->path).second && text != session.patches.end() &&
        session.readPatch(plugin->patch->path) != text->second) {
      documents.push_back({workspace.files().folder() / plugin->patch->path.text(), text->second, true});
    }
  }
  for (const LockedPlugin& plugin : workspace.plugins()) {
    const Selection* entry = plugin.patch ? session.manifest()->entryFor(plugin) : nullptr;
    if (plugin.patch && entry != nullptr && entry->patch == plugin.patch->path &&
        used.insert(plugin.patch->path).second &&
        Digest::of(session.readPatch(plugin.patch->path).value_or("")) == plugin.patch->digest) {
      documents.push_back({workspace.files().folder() / plugin.patch->path.text(), std::nullopt, true});
    }
  }
  return documents;
}

/// `written` are the target's plugins under their new ids.
std::vector<DocumentChange> ownDocuments(const Workspace& workspace, const Target& target,
                                         const std::vector<const LockedPlugin*>& written) {
  const Manifest& manifest = *workspace.session().manifest();
  std::vector<const LockedPlugin*> locked = written;
  std::erase_if(locked, [](const LockedPlugin* plugin) { return plugin->owner != Owner::Us; });
  Manifest::Edit edit;
  for (const LockedPlugin* plugin : locked) {
    const auto* moved = findIf(target.newIds, [&](const auto& each) { return each.second == plugin->id; });
    const std::string& id = moved == nullptr ? plugin->id : moved->first;
    const auto change = target.changes.find(id);
    // An entry that someone took out awaits `install`, and comes back only with a new reading.
    const bool isListed =
        change != target.changes.end() && (change->second.wasRead || manifest.entryFor(*plugin) != nullptr);
    if (plugin->direct && (isListed || !manifest.exists())) {
      edit.wanted.push_back({workspace.find(id), plugin});
    }
  }
  for (const LockedPlugin& plugin : workspace.plugins()) {
    const LockedPlugin* after = target.find(plugin.id);
    if (plugin.direct && (after == nullptr || !after->direct)) {
      edit.unwanted.push_back(&plugin);
    }
  }
  listMarketplaces(workspace, locked, edit);

  const Path& folder = workspace.files().folder();
  // A link into dotfiles must not be left to dangle.
  const auto isLinked = [&](std::string_view name) {
    return workspace.scope().isGlobal() && statusOf(folder / name).kind == FileKind::Link;
  };
  std::vector<DocumentChange> documents = patchDocuments(workspace, locked);
  // It keeps the line endings that git has given it.
  const bool hasCrLf = contains(workspace.session().readScopeFile(lockFileName).value_or(""), '\r');
  const std::string lock = formatLock(locked, workspace.files());
  documents.push_back(
      {folder / lockFileName, locked.empty() && !isLinked(lockFileName)
                                  ? std::nullopt
                                  : std::optional(hasCrLf ? replaceAll(lock, "\n", "\r\n") : lock)});
  if (const Manifest::Rewrite rewrite = manifest.rewrite(edit); rewrite.changed) {
    // Below the git root the file marks the project, so there it stays even when it says nothing.
    const bool goes = rewrite.empty && (workspace.scope().isGlobal() ? !isLinked(manifestFileName)
                                                                     : statusOf(folder / ".git").exists());
    documents.push_back({folder / manifestFileName, goes ? std::nullopt : std::optional(rewrite.text)});
  }
  return documents;
}

}  // namespace

std::vector<DocumentChange> documentsFor(const Workspace& workspace, const Target& target) {
  Session& session = workspace.session();
  std::vector<const LockedPlugin*> written = target.plugins();
  std::list<LockedPlugin> renamed;
  for (const LockedPlugin*& plugin : written) {
    plugin = target.newIds.empty() ? plugin : &renamed.emplace_back(target.asWritten(*plugin));
  }
  std::vector<DocumentChange> documents =
      peerLockChanges(workspace.scope(), session.environment, workspace.plugins(), written, session.user);
  if (workspace.files().exist()) {
    append(documents, ownDocuments(workspace, target, written));
  }
  return documents;
}

}  // namespace skills

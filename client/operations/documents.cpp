#include "client/operations/documents.hpp"

#include <algorithm>

#include "client/peer/peer_locks.hpp"
#include "client/project/lock.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

bool isOurs(const Family& family) {
  return family.keeper == Family::Keeper::Us;
}

bool usesMarketplace(const std::vector<const Family*>& families, const std::string& name) {
  return std::ranges::any_of(families,
                             [&](const Family* family) { return family->source.marketplace == name; });
}

/// The manifest names each marketplace that the lock uses, so that the two files restore the project alone.
void listMarketplaces(const Workspace& workspace, const std::vector<const Family*>& locked,
                      Manifest::Edit& edit) {
  Session& session = workspace.session();
  const Manifest& manifest = *session.manifest();
  for (const Family* family : locked) {
    const std::string& name = family->source.marketplace;
    const auto named = [&](const MarketplaceSpec& spec) { return spec.name == name; };
    if (name.empty() || name == starterMarketplace || findIf(manifest.marketplaces(), named) ||
        findIf(edit.addedMarketplaces, named)) {
      continue;
    }
    if (const auto* spec = findIf(session.sources().config().marketplaces, named)) {
      edit.addedMarketplaces.push_back(*spec);
    }
  }
  for (const Family& family : workspace.families()) {
    const std::string& name = family.source.marketplace;
    const auto wantsIt = [&](const ManifestEntry& entry) {
      return entry.source.kind == Source::Kind::Marketplace &&
             (entry.source.marketplace.empty() || entry.source.marketplace == name) &&
             std::ranges::none_of(edit.unwanted, [&](const Family* gone) { return entry.describes(*gone); });
    };
    if (!name.empty() && !usesMarketplace(locked, name) &&
        std::ranges::none_of(manifest.entries(), wantsIt)) {
      addOnce(edit.unusedMarketplaces, name);
    }
  }
}

std::vector<DocumentChange> projectDocuments(const Change& change, const std::vector<Family>& outcome) {
  const Workspace& workspace = change.workspace;
  const Manifest& manifest = *workspace.session().manifest();
  std::vector<const Family*> locked;
  Manifest::Edit edit;
  for (const Family& family : outcome) {
    if (!isOurs(family)) {
      continue;
    }
    locked.push_back(&family);
    if (family.direct && (change.wanted().contains(family.id) || !manifest.exists())) {
      edit.wanted.push_back({workspace.find(family.id), &family});
    }
  }
  for (const Family& family : workspace.families()) {
    const Family* after = findIf(outcome, [&](const Family& each) { return each.id == family.id; });
    if (family.direct && (after == nullptr || !after->direct)) {
      edit.unwanted.push_back(&family);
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

std::vector<DocumentChange> documentsFor(const Change& change, const std::vector<Family>& outcome) {
  const Workspace& workspace = change.workspace;
  if (change.frozen) {
    return {};
  }
  std::vector<DocumentChange> documents =
      peerLockChanges(workspace.scope(), workspace.session().environment, workspace.families(), outcome,
                      workspace.session().terminal);
  if (!workspace.projectRoot().empty()) {
    append(documents, projectDocuments(change, outcome));
  }
  return documents;
}

}  // namespace skills

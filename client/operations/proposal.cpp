#include <fmt/format.h>

#include <algorithm>

#include "client/operations/commit.hpp"
#include "client/operations/documents.hpp"
#include "client/operations/supplier.hpp"
#include "client/peer/peer_hash.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

/// Another tool's lock has no digest of ours, but its own hash can still tell which files it installed: those
/// on disk, or those that upstream still has. Then an unedited skill needs no backup, and edits can be
/// merged.
std::optional<Digest> digestByPeerHash(Change& change, const Family& family, const FamilySkill& skill) {
  for (const PlaceReport& place : change.workspace.inspect(family, skill)) {
    if (place.state == PlaceReport::State::Intact) {
      FileTree files = change.workspace.installer().filesAt(place.path);
      const Digest digest = treeDigest(files);
      if (peerHashOf(*openMemoryTree(std::move(files)), {}) == skill.peerHash) {
        return digest;
      }
    }
  }
  const Family* wanted = change.find(familyId(family.source, family.plugin, change.workspace.projectRoot()));
  const FamilySkill* upstream = wanted == nullptr ? nullptr : wanted->findSkill(skill.folder.text());
  if (upstream == nullptr || !upstream->digest || upstream->peerHash != skill.peerHash ||
      upstream->digest != upstream->sourceDigest || !change.files.contains(*upstream->digest)) {
    return std::nullopt;
  }
  // `npx skills` leaves these files out, which would look as if the user had deleted them.
  const auto isLeftOut = [](const auto& file) { return file.first.fileName() == "metadata.json"; };
  return std::ranges::any_of(change.files.at(*upstream->digest), isLeftOut) ? std::nullopt : upstream->digest;
}

FamilyState claimedState(Change& change, const Family& family) {
  FamilyState state = change.workspace.stateOf(family);
  const Family* wanted = change.find(family.id);
  for (std::size_t index = 0; index < family.skills.size(); ++index) {
    const FamilySkill& skill = family.skills[index];
    const FamilySkill* after = wanted == nullptr ? nullptr : wanted->findSkill(skill.folder.text());
    const bool staysUnpinned = after != nullptr && !after->digest;
    if (!skill.digest && !family.link && !skill.peerHash.empty() && !staysUnpinned) {
      state.skills[index].digest = digestByPeerHash(change, family, skill);
    }
  }
  return state;
}

bool sharesName(const Change& change, const Family& family) {
  return std::ranges::any_of(change.wanted(), [&](const auto& wanted) {
    return std::ranges::any_of(family.skills, [&](const FamilySkill& skill) {
      return findIf(wanted.second.skills, [&](const auto& each) { return each.folder == skill.folder; }) !=
             nullptr;
    });
  });
}

/// Brings into the records the other tools' families that the change touches, and clears leftovers that are
/// in its way.
void claimTouched(Change& change) {
  Workspace& workspace = change.workspace;
  std::vector<FamilyState> claimed;
  for (const Family& family : workspace.families()) {
    if (family.keeper != Family::Keeper::Us &&
        (change.wanted().contains(family.id) || change.dropped().contains(family.id) ||
         sharesName(change, family))) {
      claimed.push_back(claimedState(change, family));
    }
  }
  if (!claimed.empty()) {
    workspace.installer().assume(claimed);
  }
  for (const Family& family : workspace.leftovers()) {
    if (!change.wanted().contains(family.id) && sharesName(change, family)) {
      change.drop(family.id);
    }
  }
}

Request requestFor(Change& change, bool overwriteOccupied) {
  Request request{.summary = change.summary,
                  .drop = {change.dropped().begin(), change.dropped().end()},
                  .edits = change.edits,
                  .force = change.force,
                  .overwriteOccupied = overwriteOccupied,
                  .supply = supplierFor(change)};
  const auto filesFor = [&](const Digest& digest) {
    const auto found = change.files.find(digest);
    return found == change.files.end() ? std::nullopt : std::optional(found->second);
  };
  for (const auto& [id, family] : change.wanted()) {
    FamilyState state = change.workspace.stateOf(family);
    for (SkillState& skill : state.skills) {
      skill.files = skill.digest ? filesFor(*skill.digest) : std::nullopt;
      skill.keepEdits = change.edits == Request::Edits::Replace && !change.askedFor.contains(skill.folder);
    }
    for (AssetState& asset : state.assets) {
      asset.files = asset.files ? asset.files : filesFor(asset.digest);
    }
    request.put.push_back(std::move(state));
  }
  return request;
}

/// A family that loses a name to `--force` must stop listing it, or the next `install` would want it back.
void yieldNames(Change& change, const Plan& plan) {
  for (const FamilyState& state : plan.outcome) {
    const Family* loser = change.find(state.id);
    if (loser == nullptr ||
        !findIf(plan.moves, [&](const auto& move) { return move.fromFamily == state.id; })) {
      continue;
    }
    Family family = *loser;
    family.skills.clear();
    for (FamilySkill skill : loser->skills) {
      if (const auto* kept =
              findIf(state.skills, [&](const auto& each) { return each.folder == skill.folder; })) {
        skill.agents = kept->agents;
        family.skills.push_back(std::move(skill));
      }
    }
    family.whole = family.whole && family.skills.size() == loser->skills.size();
    change.put(std::move(family));
  }
  for (const OwnershipMove& move : plan.moves) {
    change.notes[move.toFamily].push_back(
        fmt::format("takes the name {} from {}", move.name, move.fromFamily));
    const Family* loser = change.find(move.fromFamily);
    const bool gone = !findIf(plan.outcome, [&](const auto& state) { return state.id == move.fromFamily; });
    if (loser != nullptr &&
        (gone || (loser->skills.empty() && loser->servers.empty() && loser->prompts.empty()))) {
      change.drop(move.fromFamily);
    }
  }
}

}  // namespace

Proposal propose(Change& change, bool overwriteOccupied) {
  Installer& installer = change.workspace.installer();
  claimTouched(change);
  Proposal proposal{installer.plan(requestFor(change, overwriteOccupied))};
  if (!proposal.plan.moves.empty()) {
    yieldNames(change, proposal.plan);
    proposal.plan = installer.plan(requestFor(change, overwriteOccupied));
  }
  for (const Family* family : change.families()) {
    if (!findIf(proposal.plan.heldBack, [&](const auto& held) { return held.id == family->id; })) {
      proposal.outcome.push_back(*family);
    } else if (const Family* installed = change.workspace.find(family->id)) {
      proposal.outcome.push_back(*installed);
    }
  }
  installer.addDocuments(proposal.plan, documentsFor(change, proposal.outcome));
  return proposal;
}

}  // namespace skills

#include <fmt/format.h>

#include <algorithm>

#include "client/operations/commit.hpp"
#include "client/operations/documents.hpp"
#include "client/operations/reading.hpp"
#include "support/collections.hpp"
#include "support/text.hpp"

namespace skills {
namespace {

bool installs(const Family& family, const Digest& digest) {
  return std::ranges::any_of(family.skills, [&](const auto& skill) { return skill.digest == digest; }) ||
         std::ranges::any_of(family.prompts, [&](const auto& prompt) { return prompt.digest == digest; }) ||
         std::ranges::any_of(family.servers, [&](const auto& server) { return server.files == digest; });
}

Error differsFromPin(const Family& family, const Digest& digest) {
  const FamilySkill* skill = findIf(family.skills, [&](const auto& each) { return each.digest == digest; });
  const std::string what = skill == nullptr ? "a file" : "the skill " + skill->folder.text();
  return {ExitCode::Unverified, fmt::format("{} of {} does not match its locked digest", what, family.id),
          fmt::format(
              "{}; if that is meant, `skills update {}` pins it anew",
              isLocal(family.source) ? "the source has changed since" : "the lock or the source was altered",
              shellQuote(family.id))};
}

/// Reads a family from its source again when the installer lacks its files.
class Supplier {
 public:
  explicit Supplier(Change& change) : change_(change) {}

  std::optional<FileTree> operator()(const std::string& id, const Digest& digest) {
    const auto wanted = change_.wanted().find(id);
    const Family* installed = change_.workspace.find(id);
    if (change_.files.contains(digest)) {
      return change_.files.at(digest);
    }
    if (wanted != change_.wanted().end() && installs(wanted->second, digest)) {
      fetchAhead();
      change_.files.merge(readPinnedFiles(change_.workspace.session(), wanted->second));
      if (!change_.files.contains(digest)) {
        throw differsFromPin(wanted->second, digest);
      }
    } else if (installed != nullptr && installs(*installed, digest) && !change_.dropped().contains(id) &&
               askedForBase_.insert(id).second) {
      try {
        change_.files.merge(readPinnedFiles(change_.workspace.session(), *installed));
      } catch (const Error&) {
        // With no earlier version to merge against, the installer keeps the user's copy safe by other means.
        return std::nullopt;
      }
    }
    return change_.files.contains(digest) ? std::optional(change_.files.at(digest)) : std::nullopt;
  }

 private:
  /// A restore that lacks one registry plugin usually lacks them all, so they are fetched side by side.
  void fetchAhead() {
    if (std::exchange(fetchedAhead_, true)) {
      return;
    }
    std::vector<Release> releases;
    for (const auto& [id, family] : change_.wanted()) {
      if (family.trust == Trust::Signed) {
        releases.push_back(
            {.source = family.source, .name = family.name, .pin = family.pin, .trust = family.trust});
      }
    }
    if (releases.size() > 1) {
      change_.workspace.session().sources().prefetch(releases);
    }
  }

  Change& change_;
  std::set<std::string> askedForBase_;
  bool fetchedAhead_ = false;
};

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
      claimed.push_back(workspace.stateOf(family));
    }
  }
  if (!claimed.empty()) {
    workspace.installer().assume(std::move(claimed));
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
                  .supply = Supplier(change)};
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
        skill.runtimes = kept->runtimes;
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

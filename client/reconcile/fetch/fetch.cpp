#include "client/reconcile/fetch/fetch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "client/installer/merge/merge.hpp"
#include "client/parts/folder/files.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/skills/skill.hpp"
#include "client/reconcile/fetch/pinned.hpp"
#include "client/reconcile/releases.hpp"
#include "client/reconcile/render.hpp"
#include "client/reconcile/resolve/resolve.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// The versions that the user's edits started from.
void fetchBases(Workspace& workspace, const LockedPlugin& installed, const std::set<Digest>& missing,
                FileStore& files) {
  try {
    if (std::ranges::any_of(missing, [&](const Digest& digest) { return !files.find(digest); })) {
      restorePlugin(workspace.session(), workspace.scope(), installed, files);
    }
  } catch (const Error&) {
    // With nothing to merge against, the plan reports a conflict, and the user's copy stays.
    return;
  }
}

}  // namespace

void fetchReleases(Workspace& workspace, std::vector<ResolvedPlugin> plugins, Target& target,
                   FileStore& files) {
  std::vector<Release> releases;
  for (const ResolvedPlugin& each : plugins) {
    if (each.release != nullptr && !each.package && !isInstalledFrom(target.find(each.id), *each.release)) {
      releases.push_back(*each.release);
    }
  }
  workspace.session().sources().prefetch(releases);

  // A new dependency takes its agents from its dependants, so those come first.
  const auto isNewDependency = [&](const ResolvedPlugin& each) {
    return !each.selection.direct && target.find(each.id) == nullptr;
  };
  const auto isReady = [&](const ResolvedPlugin& each) {
    return !isNewDependency(each) || !dependantsOf(target.plugins(), each.id).empty();
  };
  for (auto next = plugins.begin(); next != plugins.end(); ++next) {
    const auto ready = std::find_if(next, plugins.end(), isReady);
    if (ready == plugins.end()) {
      return;  // Their dependants have failed.
    }
    std::rotate(next, ready, ready + 1);
    if (isNewDependency(*next)) {
      next->selection.agents = agentsOfDependants(target, next->id);
    }
    target.attempt(std::string(next->id), [&] { readIntoTarget(workspace, *next, target, files); });
  }
}

void fetchMissing(Workspace& workspace, const Plan& plan, Target& target, FileStore& files) {
  for (const PlannedPlugin& planned : plan.plugins) {
    if (const Part* part =
            planned.after ? findLackingPart(*planned.after, planned.missing, files) : nullptr) {
      target.attempt(planned.id, [&] { throw mismatchOf(*planned.after, *part); });
      continue;
    }
    std::set<Digest> bases = planned.missing;
    bases.insert(planned.wished.begin(), planned.wished.end());
    // After a pull, a copy that git tracks has started from the locked version, and the others from the
    // older.
    for (const LockedPlugin* version :
         {planned.before ? &*planned.before : nullptr, workspace.find(planned.id)}) {
      if (version != nullptr) {
        fetchBases(workspace, *version, bases, files);
      }
    }
    for (const Digest& digest : bases) {
      files.markFetched(digest);
    }
  }
}

}  // namespace skills

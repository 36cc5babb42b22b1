#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "client/installer/merge/merge.hpp"
#include "client/parts/files.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/skill.hpp"
#include "client/reconcile/releases.hpp"
#include "client/reconcile/stages.hpp"
#include "client/workspace/queries.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

void requireUnchanged(const Workspace& workspace, const LockedPlugin& plugin, const Part& part,
                      const FileTree& published) {
  if (treeDigest(published) != part.sourceDigest) {
    throw Error(
        ExitCode::Refused, fmt::format("the source of {} has changed since it was installed", part.name),
        fmt::format("run `skills update {}{}`, then try again", shellQuote(plugin.id), scopeFlag(workspace)));
  }
}

Error mismatchOf(const LockedPlugin& plugin, const Part& part) {
  return {ExitCode::Unverified,
          fmt::format("the {}{} of {} does not match its locked digest", part.isSkill() ? "skill " : "",
                      kindOf(part).label(part), plugin.id),
          fmt::format("{}; if that is meant, `skills update {}` pins it anew",
                      plugin.source.kind->local ? "the source has changed since"
                                                : "the lock or the source was altered",
                      shellQuote(plugin.id))};
}

/// Gives the skill the files that its `manual` now calls for.
void prepareAgain(Workspace& workspace, const LockedPlugin& plugin, Part& skill, FileStore& files) {
  Installer& installer = workspace.installer();
  if (auto installed = skill.manual && skill.digest && skill.forms.empty()
                           ? installer.keptFiles(*skill.digest)
                           : std::nullopt) {
    keepToExplicitCalls(*installed);
    skill.digest = files.add(std::move(*installed));
    return;
  }
  auto published = skill.sourceDigest ? installer.keptFiles(*skill.sourceDigest) : std::nullopt;
  if (!published) {
    published = collectFolder(*openPinned(workspace.session(), plugin).tree, skill.path).files;
  }
  requireUnchanged(workspace, plugin, skill, *published);
  const bool hadHooksUnasked = skill.forms.empty();
  prepareSkill(skill, std::move(*published), files);
  if (skill.hasBuilds) {
    prepareBuilds(skill, *openPinned(workspace.session(), plugin).tree, files);
  }
  if (auto form = skill.forms.extract(hadHooksUnasked ? Part::withHooks : "")) {
    skill.digest = form.mapped();
  }
}

void fitIntact(Workspace& workspace, const PlannedPlugin& planned, LockedPlugin& plugin, FileStore& files) {
  const LockedPlugin* known = workspace.find(plugin.id);
  const Part& part = *plugin.files();
  const bool choicesMoved = known != nullptr && skillChoicesOf(*known) != skillChoicesOf(plugin);
  const bool consentMoved = known == nullptr || consentOf(*known) != consentOf(plugin) || !part.agreedDigest;
  if (consentOf(plugin).empty()) {
    plugin.parts.back().agreedDigest.reset();
  }
  if (!planned.wasRead && !choicesMoved && (!consentMoved || consentOf(plugin).empty())) {
    return;
  }
  if (const auto published = files.find(part.sourceDigest.value_or(Digest()))) {
    buildIntact(plugin, *published, files);
    return;
  }
  const FileTree published = gatherAgain(plugin, openPinned(workspace.session(), plugin));
  if (!plugin.link) {
    requireUnchanged(workspace, plugin, part, published);
  }
  const std::optional<Digest> locked = part.digest;
  buildIntact(plugin, published, files);
  if (!choicesMoved && !plugin.link && plugin.files()->digest != locked) {
    throw mismatchOf(plugin, *plugin.files());
  }
}

void followManualSwitches(Workspace& workspace, LockedPlugin& plugin, FileStore& files) {
  const LockedPlugin* installed = workspace.find(plugin.id);
  for (Part& part : plugin.parts) {
    const Part* before = installed == nullptr ? nullptr : installed->find(part.kind, part.name);
    if (before != nullptr && before->manual != part.manual && before->digest == part.digest) {
      prepareAgain(workspace, plugin, part, files);
    }
  }
}

/// Keeps what the lock says about a plugin's files in step with the parts that it has now.
void followParts(Workspace& workspace, LockedPlugin& plugin, bool wasRead, const FileStore& files) {
  const LockedPlugin* known = workspace.find(plugin.id);
  if (!wasRead && known != nullptr && plugin.access && plugin.parts.size() < known->parts.size()) {
    if (AccessReading reading = readAccess(plugin, workspace.lookUpFiles(files)); reading.isComplete) {
      plugin.access = std::move(reading.access);
    }
  }
  const std::map<Digest, Digest> earlier = std::exchange(plugin.lfDigests, {});
  for (const Part& part : workspace.scope().isProject() ? std::span(plugin.parts) : std::span<Part>()) {
    for (const Digest& version : part.versions()) {
      const auto read = files.find(version);
      const Digest plain = read                        ? digestWithLineEndings(*read, "\n")
                           : earlier.contains(version) ? earlier.at(version)
                                                       : version;
      if (plain != version) {
        plugin.lfDigests[version] = plain;
      }
    }
  }
}

void fetchWanted(Session& session, const LockedPlugin& plugin, const std::set<Digest>& missing,
                 FileStore& files) {
  const auto isLacking = [&](const Part& part) {
    const auto lacks = [&](const std::optional<Digest>& digest) {
      return digest && missing.contains(*digest) && !files.find(*digest);
    };
    return lacks(part.digest) || lacks(part.agreedDigest) ||
           std::ranges::any_of(part.forms, [&](const auto& form) { return lacks(form.second); });
  };
  if (std::ranges::any_of(plugin.parts, isLacking)) {
    restorePlugin(session, plugin, files);
  }
  if (const Part* part = findIf(plugin.parts, isLacking)) {
    throw mismatchOf(plugin, *part);
  }
}

/// The versions that the user's edits started from.
void fetchBases(Session& session, const LockedPlugin& installed, const std::set<Digest>& missing,
                FileStore& files) {
  try {
    if (std::ranges::any_of(missing, [&](const Digest& digest) { return !files.find(digest); })) {
      restorePlugin(session, installed, files);
    }
  } catch (const Error&) {
    // With nothing to merge against, the plan reports a conflict, and the user's copy stays.
    return;
  }
}

}  // namespace

void fetchReleases(Workspace& workspace, std::vector<ResolvedPlugin> plugins, Target& target,
                   FileStore& files) {
  for (auto& entry : target.changes) {
    if (auto& plugin = entry.second.after) {
      followManualSwitches(workspace, *plugin, files);
    }
  }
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

void fitToChoices(Workspace& workspace, Target& target, FileStore& files) {
  for (auto& entry : target.changes) {
    PlannedPlugin& planned = entry.second;
    if (!planned.after || planned.after->owner == Owner::Global) {
      continue;
    }
    LockedPlugin& plugin = *planned.after;
    if (plugin.isIntact() && plugin.files() != nullptr) {
      target.attempt(planned.id, [&] { fitIntact(workspace, planned, plugin, files); });
    }
    followParts(workspace, plugin, planned.wasRead, files);
  }
}

void fetchMissing(Workspace& workspace, const Plan& plan, Target& target, FileStore& files) {
  Session& session = workspace.session();
  std::vector<const LockedPlugin*> lacking;
  std::vector<Release> releases;
  for (const PlannedPlugin& planned : plan.plugins) {
    if (const auto& after = planned.after; after && !planned.missing.empty()) {
      lacking.push_back(&*after);
      if (after->trust == Trust::Signed) {
        releases.push_back(
            {.source = after->source, .name = after->name, .pin = after->pin, .trust = Trust::Signed});
      }
    }
  }
  session.sources().expect(Demand::Extent::SomeSkills, lacking);
  session.sources().prefetch(releases);
  for (const PlannedPlugin& planned : plan.plugins) {
    if (const auto& after = planned.after) {
      target.attempt(planned.id, [&] { fetchWanted(session, *after, planned.missing, files); });
    }
    std::set<Digest> bases = planned.missing;
    bases.insert(planned.wished.begin(), planned.wished.end());
    // After a pull, a copy that git tracks has started from the locked version, and the others from the
    // older.
    for (const LockedPlugin* version :
         {planned.before ? &*planned.before : nullptr, workspace.find(planned.id)}) {
      if (version != nullptr) {
        fetchBases(session, *version, bases, files);
      }
    }
    for (const Digest& digest : bases) {
      files.markFetched(digest);
    }
  }
}

}  // namespace skills

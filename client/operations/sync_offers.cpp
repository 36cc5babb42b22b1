#include "client/operations/sync_offers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/operations/fulfil.hpp"
#include "client/operations/reading.hpp"
#include "registry-schema/discovery/skill_places.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/text/glob.hpp"

namespace skills {
namespace {

/// Whether a pattern covers `skill` of `package`. With no skill: whether it covers `anyPart` or all of it.
bool covers(const std::vector<std::string>& patterns, const std::string& package, const FoundSkill* skill,
            bool anyPart = false) {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    const std::size_t hash = pattern.find('#');
    return matchesPathGlob(pattern.substr(0, hash), package) &&
           (hash == std::string_view::npos ||
            (skill != nullptr ? matchesPathGlob(pattern.substr(hash + 1), skill->folder.text()) : anyPart));
  });
}

bool passesFilters(const SyncOptions& options, const std::string& package, const FoundSkill* skill) {
  return (options.include.empty() || covers(options.include, package, skill, true)) &&
         !covers(options.exclude, package, skill);
}

/// Most packages have no skills, and some have thousands of folders: only three places are looked at.
Discovery skillsOfPackage(Session& session, const NpmSkillSource& origin) {
  const auto tree = openFolderTree(realPath(origin.source.location), session.spool);
  Plugin layout{.manifest = {.name = origin.package}, .onlyListedSkills = true};
  const SourceEntry* rootFile = findSkillFile(*tree, {});
  if (rootFile != nullptr && rootFile->name == skillFileName) {
    layout.manifest.skills = {RelativePath()};
  } else {
    append(layout.manifest.skills, skillFoldersIn(*tree, RelativePath::require("skills"), 1));
    append(layout.manifest.skills, skillFoldersIn(*tree, RelativePath::require("dist/skills"), 1));
  }
  return discoverPluginSkills(*tree, layout, {.wanted = origin.skills});
}

/// A git source stays at its recorded commit until `update` moves it, so that a sync needs no network.
Package openSource(Workspace& workspace, const SyncOffer& offer) {
  Session& session = workspace.session();
  const Source& source = offer.origin.source;
  const Family* installed = workspace.find(offer.id);
  if (installed != nullptr && !installed->pin.commit.empty() && installed->source.ref == source.ref) {
    return session.sources().restore(source, installed->pin);
  }
  const Release& release = session.sources().releases(source).front();
  if (const std::string objection = objectionTo(session, release, installed); !objection.empty()) {
    throw Error(ExitCode::Refused, "it " + objection);
  }
  return session.sources().open(release);
}

void readOffer(Workspace& workspace, const SyncOptions& options, SyncOffer& offer) {
  Session& session = workspace.session();
  const NpmSkillSource& origin = offer.origin;
  Discovery discovery;
  if (isLocal(origin.source)) {
    discovery = skillsOfPackage(session, origin);
    if (!discovery.skills.empty()) {
      offer.package = openSource(workspace, offer);
    }
  } else {
    offer.package = openSource(workspace, offer);
    discovery = discoverIn(offer.package, session.environment, origin.skills, false);
  }
  requireAllMatched(discovery, offer.id);
  for (const std::string& warning : discovery.warnings) {
    session.terminal.warn(fmt::format("{}: {}", offer.id, warning));
  }
  offer.skills = std::move(discovery.skills);
  std::erase_if(offer.skills,
                [&](const FoundSkill& skill) { return !passesFilters(options, origin.package, &skill); });
}

/// Several packages can lead to one folder or repository.
void mergeOffer(std::vector<SyncOffer>& offers, SyncOffer offer, Reporter& reporter) {
  SyncOffer* earlier = findIf(offers, [&](const SyncOffer& other) {
    return other.id == offer.id ||
           (isLocal(offer.origin.source) && isLocal(other.origin.source) &&
            realPath(other.origin.source.location) == realPath(offer.origin.source.location));
  });
  if (earlier == nullptr) {
    offers.push_back(std::move(offer));
  } else if (earlier->origin.source.ref != offer.origin.source.ref) {
    reporter.warn(fmt::format("skipped {}, which {} declares: {} declares {}", offer.origin.source.text(),
                              offer.origin.package, earlier->origin.package, earlier->origin.source.text()));
  } else {
    for (FoundSkill& skill : offer.skills) {
      if (findIf(earlier->skills, [&](const FoundSkill& known) { return known.folder == skill.folder; }) ==
          nullptr) {
        earlier->skills.push_back(std::move(skill));
      }
    }
  }
}

}  // namespace

SyncOffers gatherSyncOffers(Workspace& workspace, const SyncOptions& options) {
  Session& session = workspace.session();
  const fs::path& root = workspace.projectRoot();
  SyncOffers result;
  for (const NpmSkillSource& origin :
       findNpmSkillSources(root, options.workspaces, session.environment, session.terminal)) {
    SyncOffer offer{.id = familyId(origin.source, {}, root), .origin = origin};
    if (!passesFilters(options, origin.package, nullptr)) {
      continue;
    }
    if (!options.remote && !isLocal(origin.source)) {
      result.unread.insert(offer.id);
      continue;
    }
    try {
      readOffer(workspace, options, offer);
    } catch (const Error& error) {
      session.terminal.error(error.within(offer.id));
      result.unread.insert(offer.id);
      result.failed = true;
    }
    if (!offer.skills.empty()) {
      mergeOffer(result.offers, std::move(offer), session.terminal);
    }
  }
  return result;
}

}  // namespace skills

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "client/agents/destinations.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/workspace/other_tools/npm_project.hpp"
#include "registry-schema/discovery/skill_places.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/text/glob.hpp"

namespace skills {
namespace {

/// The skills that package.json asks of one package or git source.
struct SyncOffer {
  std::string id;
  NpmSkillSource origin;
  /// Empty for a git source.
  Path realFolder;
  std::vector<FoundSkill> skills;
};

struct SyncOffers {
  /// One for each plugin, after the filters.
  std::vector<SyncOffer> offers;
  /// The ids of the sources that were not asked, or did not answer.
  std::set<std::string> unread;
  std::vector<Error> failures;
  /// False if there may be sources that nothing is known of.
  bool complete = true;
};

/// A git source stays at its recorded commit until `update` moves it, so that a sync needs no network.
bool staysAtItsCommit(const LockedPlugin* installed, const Source& source) {
  return installed != nullptr && !installed->pin.commit.empty() && installed->source.ref == source.ref;
}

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
Discovery skillsOfPackage(Session& session, SyncOffer& offer) {
  offer.realFolder = realPath(offer.origin.source.location);
  const auto tree = openFolderTree(offer.realFolder, session.spool);
  Plugin layout{.manifest = {.name = offer.origin.package}, .onlyListedSkills = true};
  const SourceEntry* rootFile = findSkillFile(*tree, {});
  if (rootFile != nullptr && rootFile->name == skillFileName) {
    layout.manifest.skills = {RelativePath()};
  } else {
    append(layout.manifest.skills, skillFoldersIn(*tree, RelativePath::require("skills"), 1));
    append(layout.manifest.skills, skillFoldersIn(*tree, RelativePath::require("dist/skills"), 1));
  }
  return discoverPluginSkills(*tree, layout, {.wanted = offer.origin.skills});
}

Package openSource(Workspace& workspace, const SyncOffer& offer) {
  Sources& sources = workspace.session().sources();
  const Source& source = offer.origin.source;
  const LockedPlugin* installed = workspace.find(offer.id);
  return staysAtItsCommit(installed, source) ? sources.restore(source, installed->pin)
                                             : sources.open(sources.releases(source).front());
}

void readOffer(Workspace& workspace, const SyncOptions& options, SyncOffer& offer) {
  Session& session = workspace.session();
  const NpmSkillSource& origin = offer.origin;
  Discovery discovery = origin.source.kind->local ? skillsOfPackage(session, offer)
                                                  : discoverIn(openSource(workspace, offer),
                                                               session.environment, origin.skills, false);
  requireAllMatched(discovery, offer.id);
  for (const std::string& warning : discovery.warnings) {
    session.user.warn(fmt::format("{}: {}", offer.id, warning));
  }
  offer.skills = std::move(discovery.skills);
  std::erase_if(offer.skills,
                [&](const FoundSkill& skill) { return !passesFilters(options, origin.package, &skill); });
}

/// Several packages can lead to one folder or repository.
void mergeOffer(std::vector<SyncOffer>& offers, SyncOffer offer, Reporter& reporter) {
  SyncOffer* earlier = findIf(offers, [&](const SyncOffer& other) {
    return other.id == offer.id || (!offer.realFolder.empty() && other.realFolder == offer.realFolder);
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

SyncOffers gatherSyncOffers(Workspace& workspace, const SyncOptions& options) {
  Session& session = workspace.session();
  const Path& root = workspace.projectRoot();
  const NpmProject project = readNpmProject(root, options.workspaces, session.environment, session.user);
  SyncOffers result{.failures = project.unread, .complete = project.unread.empty()};
  for (const NpmSkillSource& origin : project.sources) {
    SyncOffer offer{.id = pluginId(origin.source, {}, root), .origin = origin};
    if (!passesFilters(options, origin.package, nullptr)) {
      continue;
    }
    if (!options.remote && !origin.source.kind->local) {
      result.unread.insert(offer.id);
      continue;
    }
    try {
      readOffer(workspace, options, offer);
    } catch (const Error& error) {
      result.failures.push_back(error.within(offer.id));
      result.unread.insert(offer.id);
    }
    if (!offer.skills.empty()) {
      mergeOffer(result.offers, std::move(offer), session.user);
    }
  }
  return result;
}

/// What a package ships comes before what it only points to.
std::pair<bool, std::size_t> remotenessOf(const SyncOffer& offer) {
  return {!offer.origin.source.kind->local, offer.origin.distance};
}

class Synchroniser {
 public:
  Synchroniser(Workspace& workspace, const SyncOptions& options, Request& request)
      : workspace_(workspace), options_(options), request_(request) {
    for (const LockedPlugin& plugin : workspace.plugins()) {
      for (const Part& skill : plugin.skills()) {
        installed_.emplace(skill.name, Named{&plugin, &skill});
      }
    }
  }

  std::vector<Error> run() {
    const std::vector<std::string> named =
        expandAgents(options_.agents, workspace_.scope(), session_.environment);
    const SyncOffers gathered = gatherSyncOffers(workspace_, options_);
    for (const SyncOffer& offer : gathered.offers) {
      for (const FoundSkill& skill : offer.skills) {
        offersOf_[skill.folder.text()].push_back(&offer);
      }
    }
    std::vector<SyncOffer> offers = gathered.offers;
    for (SyncOffer& offer : offers) {
      std::erase_if(offer.skills,
                    [&](const FoundSkill& skill) { return skip(offer, skill, whyBeaten(offer, skill)); });
      for (const FoundSkill& skill : offer.skills) {
        heirs_.emplace(skill.folder.text(), offer.id);
      }
    }
    dropWhatIsStale(gathered);
    for (SyncOffer& offer : offers) {
      select(offer, named);
    }
    return gathered.failures;
  }

 private:
  bool skip(const SyncOffer& offer, const FoundSkill& skill, const std::string& reason) {
    if (!reason.empty()) {
      session_.user.warn(
          fmt::format("skipped {} of {}: {}", skill.folder.text(), offer.origin.package, reason));
    }
    return !reason.empty();
  }

  std::string whyBeaten(const SyncOffer& offer, const FoundSkill& skill) const {
    for (const SyncOffer* other : offersOf_.at(skill.folder.text())) {
      if (other->id != offer.id && remotenessOf(*other) <= remotenessOf(offer)) {
        return remotenessOf(*other) < remotenessOf(offer)
                   ? fmt::format("{} is closer to the project", other->origin.package)
                   : fmt::format("{} has one of that name too; drop this one with --exclude '{}#{}'",
                                 other->origin.package, offer.origin.package, skill.folder.text());
      }
    }
    return {};
  }

  /// Why sync may not write this skill: it never displaces what `add` or a person put there.
  std::string whyBlocked(const SyncOffer& offer, const std::string& folder,
                         const std::vector<std::string>& agents) const {
    const auto placeFor = [&](const std::string& agent) {
      return requireDestination(agent, workspace_.scope(), session_.environment) / folder;
    };
    std::vector<Path> ours;
    for (auto [held, end] = installed_.equal_range(folder); held != end; ++held) {
      if (held->second.plugin->owner != Owner::Sync) {
        return "`skills add` installed it from " + held->second.plugin->id;
      }
      append(ours, mapped(held->second.part->agents, placeFor));
    }
    if (const LockedPlugin* plugin = workspace_.find(offer.id);
        plugin != nullptr && plugin->owner != Owner::Sync) {
      return "`skills add` installed " + plugin->id;
    }
    for (const Path& place : mapped(agents, placeFor)) {
      const FileKind kind = statusOf(place).kind;
      const bool leadsToPackage =
          kind == FileKind::Link && contains(Path(readLink(place)).parts(), "node_modules");
      if (kind != FileKind::Missing && !leadsToPackage && !contains(ours, place)) {
        return fmt::format("{} is already there, and sync did not install it",
                           session_.environment.display(place));
      }
    }
    return {};
  }

  /// Without cleaning up, a skill only goes to make way for its namesake from another package.
  void dropWhatIsStale(const SyncOffers& gathered) {
    for (LockedPlugin plugin : workspace_.plugins()) {
      const auto isStale = [&](const Part& skill) {
        const auto heir = heirs_.find(skill.name);
        return heir != heirs_.end()
                   ? heir->second != plugin.id
                   : options_.cleanUp && gathered.complete && !gathered.unread.contains(plugin.id);
      };
      if (plugin.owner == Owner::Sync && std::erase_if(plugin.parts, isStale) > 0) {
        request_.selections.push_back(
            Selection::keeping(plugin.parts.empty() ? plugin.asDependency() : plugin));
      }
    }
  }

  void select(SyncOffer& offer, std::vector<std::string> agents) {
    const LockedPlugin* installed = workspace_.find(offer.id);
    const Source& source = offer.origin.source;
    if (agents.empty()) {
      agents = installed != nullptr ? installed->agents : forNewPlugins_.agents();
    }
    std::erase_if(offer.skills, [&](const FoundSkill& skill) {
      return skip(offer, skill, whyBlocked(offer, skill.folder.text(), agents));
    });
    if (offer.skills.empty()) {
      return;
    }
    request_.selections.push_back(
        {.key = offer.id,
         .source = source,
         .release =
             staysAtItsCommit(installed, source) ? Selection::Release::ReadAgain : Selection::Release::Newest,
         .skills = mapped(offer.skills, &FoundSkill::name),
         .agents = std::move(agents),
         .link = source.kind->local && !options_.copy && (installed == nullptr || installed->link),
         .hooks = options_.hooks ? std::optional(true) : std::nullopt,
         .package = offer.origin.package,
         .packageVersion = offer.origin.version,
         .listedSkills = offer.skills});
  }

  Workspace& workspace_;
  const SyncOptions& options_;
  Request& request_;
  Session& session_ = workspace_.session();
  AgentChoice forNewPlugins_{workspace_};
  /// By a skill's folder: who has it now, who offers it, and the id of the plugin that is to have it.
  std::multimap<std::string, Named> installed_;
  std::map<std::string, std::vector<const SyncOffer*>> offersOf_;
  std::map<std::string, std::string> heirs_;
};

}  // namespace

std::vector<Error> selectPackages(Workspace& workspace, const SyncOptions& options, Request& request) {
  const Path& root = workspace.projectRoot();
  if (!statusOfTarget(root / "package.json").exists()) {
    throw Error(ExitCode::Refused, fmt::format("there is no package.json in {}", root.string()),
                "sync installs the skills that npm packages ship; for any other source, use `skills add`");
  }
  return Synchroniser(workspace, options, request).run();
}

}  // namespace skills

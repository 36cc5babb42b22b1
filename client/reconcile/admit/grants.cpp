#include "client/reconcile/admit/grants.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "client/parts/folder/files.hpp"
#include "client/parts/hooks/hooks.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/servers/server.hpp"
#include "client/workspace/consent/consent_store.hpp"
#include "client/workspace/consent/grant.hpp"
#include "client/workspace/consent/launcher.hpp"
#include "client/workspace/naming.hpp"
#include "support/collections.hpp"
#include "support/files/file_moves.hpp"
#include "support/process/checkout.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

struct SitePlace {
  std::string path;  ///< From the scope's root.
  Placement placement;
};

/// The site's own place comes first. A loose hook can reach every copy of its plugin's other parts too.
std::vector<SitePlace> placesOfSite(const Workspace& workspace, const LockedPlugin& plugin,
                                    const std::string& site, bool isLooseHook) {
  const Scope& scope = workspace.scope();
  std::vector<SitePlace> places;
  for (const Placement& placement : workspace.layOut(plugin).placements) {
    std::vector<Path> copies{placement.path};
    if (placement.isSkill()) {
      copies = mapped(placement.agents, [&](const std::string& agent) {
        return requireDestination(agent, scope, workspace.session().environment) / placement.name;
      });
    }
    for (const Path& copy : copies) {
      const std::string path = copy.relativeTo(scope.root).string();
      const bool isKnown =
          findIf(places, [&](const SitePlace& each) { return each.path == path; }) != nullptr;
      if (placement.digest && !isKnown && (path == site || isLooseHook)) {
        places.insert(path == site ? places.begin() : places.end(), {path, placement});
      }
    }
  }
  return places;
}

void addFiles(Grant& grant, const SitePlace& place, const FileTree& files,
              const std::vector<std::string>& personal) {
  grant.places.push_back(place.path);
  for (const auto& [path, file] : files) {
    const bool isPersonal = contains(personal, path.text());
    // Git leaves these as they are when it moves to another version that was agreed to.
    const bool isSettings =
        isPersonal && path.text().ends_with(".json") && path.text().find("bin/") == std::string::npos;
    grant.files[place.placement.isFolder ? place.path + "/" + path.text() : place.path] = {
        isSettings ? std::nullopt : std::optional(file.content.digest()), isPersonal};
  }
}

std::optional<Digest> digestIn(const Grant& grant, const std::string& path) {
  const auto found = grant.files.find(path);
  return found == grant.files.end() ? std::nullopt : found->second.digest;
}

std::vector<std::string> differencesBetween(const Grant& left, const Grant& right) {
  std::set<std::string> paths;
  for (const Grant* side : {&left, &right}) {
    for (const auto& file : side->files) {
      if (digestIn(left, file.first) != digestIn(right, file.first)) {
        paths.insert(file.first);
      }
    }
  }
  return {paths.begin(), paths.end()};
}

class GrantWriter {
 public:
  GrantWriter(Workspace& workspace, Landing& landing, Plan& plan, const FileStore& files)
      : workspace_(workspace), landing_(landing), plan_(plan), lookUp_(workspace.lookUpFiles(files)) {}

  void write(PlannedPlugin& planned, const LockedPlugin& plugin, bool isAgreedAnew) {
    std::map<std::string, Grant> grants;
    for (const Part& part : plugin.parts) {
      const PartOutput& output = plugin.outputOf(part);
      for (const Launch& launch : output.launches) {
        if (output.isAgreed()) {
          grants[launch.site].commands[launch.name] = {output.runnable->content, part.isHooks(),
                                                       launch.command};
        }
      }
    }
    for (auto& [site, grant] : grants) {
      const bool isDue = isAgreedAnew || planned.changes() ||
                         workspace_.state().unrecorded.contains(planned.id) || planned.wasRead ||
                         !statusOf(store_.grantsFolder(site)).exists();
      if (isDue) {
        grant.origin = originOf(workspace_.session(), plugin);
        grant.isSynced = plugin.owner == Owner::Sync;
        grant.dataName = plugin.isIntact() ? plugin.files()->name : folderNameOf(plugin);
        writeSite(planned, plugin, site, grant, isAgreedAnew);
      }
    }
  }

 private:
  Path fileOf(const std::string& site, const std::string& text) const {
    return store_.grantsFolder(site) / Digest::of(text).hex();
  }

  /// Adds the place as the plan leaves it: its shipped files, and any more that git tracks there.
  void addAsLanded(Grant& grant, const LockedPlugin& plugin, const SitePlace& place, const FileTree& shipped,
                   const std::vector<std::string>& personal, bool isAgreedAnew) const {
    const Path real = realPath(workspace_.scope().root / place.path);
    const bool isPristine = std::ranges::all_of(landing_.placesOf({.id = plugin.id}, place.placement),
                                                [](const LandedPlace& each) { return each.isPristine; });
    const bool isAsShipped = isPristine || !landing_.exists(real);
    addFiles(grant, place,
             isAsShipped ? shipped
                         : landing_.filesAt(real,
                                            [&](const RelativePath& file) {
                                              return shipped.contains(file) || !place.placement.isFolder;
                                            }),
             personal);
    // A pristine copy can still hold Python's caches.
    if ((isPristine && !isAgreedAnew) || statusOf(real).kind != FileKind::Folder) {
      return;
    }
    for (const auto& tracked : trackedFiles(real, workspace_.session().environment)) {
      const auto name = RelativePath::parse(tracked.first.relativeTo(real).string());
      const bool stays = isPristine ? !landing_.writes(real) : landing_.exists(tracked.first);
      if (name && !shipped.contains(*name) && stays && statusOf(tracked.first).kind == FileKind::File) {
        grant.files[place.path + "/" + name->text()] = {Digest::of(readFile(tracked.first)), true};
      }
    }
  }

  /// Whether a grant of the site has these files as `landed` has them, for the same commands.
  bool wereAgreedTo(const std::string& site, const Grant& landed,
                    const std::vector<std::string>& changed) const {
    const Path folder = store_.grantsFolder(site);
    return std::ranges::any_of(listFolder(folder), [&](const FolderEntry& entry) {
      if (!Digest::parse(entry.name)) {
        return false;
      }
      const Grant old = parseGrant(readFile(folder / entry.name), folder / entry.name);
      const auto isKnown = [&](const auto& command) {
        return old.commands.contains(command.first) &&
               old.commands.at(command.first).content == command.second.content;
      };
      return std::ranges::all_of(landed.commands, isKnown) &&
             std::ranges::all_of(changed, [&](const std::string& path) {
               return digestIn(old, path) == digestIn(landed, path);
             });
    });
  }

  void writeSite(PlannedPlugin& planned, const LockedPlugin& plugin, const std::string& site, Grant grant,
                 bool isAgreedAnew) {
    const bool isLooseHook = !plugin.isIntact() && grant.commands.begin()->second.isHook;
    const auto personal =
        plugin.isIntact() ? plugin.outputOf(*plugin.files()).personalFiles : std::vector<std::string>();
    Grant asLanded = grant;
    const std::vector<SitePlace> places = placesOfSite(workspace_, plugin, site, isLooseHook);
    // Only a link, or a server that needs no files, may start without any to check.
    if (!plugin.link && grant.commands.begin()->second.isHook &&
        (places.empty() || places.front().path != site)) {
      return;
    }
    for (const SitePlace& place : places) {
      const auto shipped = lookUp_(*place.placement.digest);
      if (!shipped) {
        return;  // `doctor` says that it does not run.
      }
      addFiles(grant, place, *shipped, personal);
      addAsLanded(asLanded, plugin, place, *shipped, personal, isAgreedAnew);
    }
    const std::string text = formatGrant(grant);
    landing_.setOwnFile(fileOf(site, text), text);

    const std::vector<std::string> changed = differencesBetween(grant, asLanded);
    const std::string edited = formatGrant(asLanded);
    landing_.setOwnFile(store_.currentGrantsFile(workspace_.scope().root / site),
                        fmt::format("{}\n{}\n", Digest::of(text).hex(), Digest::of(edited).hex()));
    if (changed.empty() || statusOf(fileOf(site, edited)).exists()) {
      return;
    }
    if (wereAgreedTo(site, asLanded, changed)) {
      landing_.setOwnFile(fileOf(site, edited), edited);
    } else if (isAgreedAnew) {
      landing_.setOwnFile(fileOf(site, edited), edited);
      plan_.changesAnything = true;
      plan_.warnings.push_back(
          fmt::format("your consent to {} also covers the edits in {}", plugin.id, foldedList(changed, 10)));
    } else {
      addOnce(plan_.warnings,
              fmt::format(
                  "what {} runs is withheld, as {} is not as published; `skills {}{}` agrees to it as it is",
                  planned.id, foldedList(changed, 3), commandAgreeingTo(grant, grant.commands.begin()->first),
                  scopeFlag(workspace_)));
    }
  }

  Workspace& workspace_;
  Landing& landing_;
  Plan& plan_;
  FileLookup lookUp_;
  ConsentStore store_{workspace_.scope(), workspace_.session().environment};
};

/// Each agreement's file says what it is about, so that `add --no-hooks` can take back those of every
/// version.
void writeAgreements(const ConsentStore& store, const std::set<Digest>& contents, const Plan& plan,
                     Landing& landing) {
  std::map<Digest, std::string> subjects;
  std::set<std::string> withdrawn;
  for (const PlannedPlugin& planned : plan.plugins) {
    const std::string subject = fmt::format("the hooks of {}\n", planned.id);
    for (const auto* plugin : {&planned.before, &planned.after}) {
      if (*plugin && (*plugin)->runsHooks()) {
        subjects[(*plugin)->outputOf(*(*plugin)->hooks()).runnable->content] = subject;
      }
    }
    if (planned.edits == Edits::Replace && planned.before && planned.before->wantsHooks && planned.after &&
        !planned.after->wantsHooks) {
      withdrawn.insert(subject);
    }
  }
  for (const Digest& content : contents) {
    const Path file = store.fileOf(content);
    const std::string subject =
        subjects.contains(content) ? subjects.at(content) : readFileIfExists(file).value_or("");
    landing.setOwnFile(file, withdrawn.contains(subject) ? std::nullopt : std::optional(subject));
  }
  landing.setOwnFile(store.label().path, store.label().content);
}

}  // namespace

void recordConsent(Workspace& workspace, Landing& landing, Plan& plan, Target& target,
                   const FileStore& files) {
  const std::vector<const LockedPlugin*> plugins = target.plugins();
  std::set<Digest> inUse;
  for (const LockedPlugin* plugin : plugins) {
    inUse.merge(plugin->agreedContents());
  }
  const std::set<Digest>& recorded = workspace.state().recordedConsent;
  const bool hasAgreed = target.consentIn(workspace).contents != workspace.consent().contents;
  if (inUse.empty() && recorded.empty() && !hasAgreed && workspace.consent().contents.empty()) {
    return;
  }
  const ConsentStore store(workspace.scope(), workspace.session().environment);
  const std::size_t stepsBefore = plan.steps.size();
  GrantWriter grants(workspace, landing, plan, files);
  bool launches = false;
  for (PlannedPlugin& planned : plan.plugins) {
    if (planned.after && usesLauncher(*planned.after)) {
      grants.write(planned, target.asWritten(*planned.after), target.agreedAnew.contains(planned.id));
      launches = launches || planned.edits != Edits::Keep || planned.wasRead;
    }
  }
  plan.changesAnything = plan.changesAnything || hasAgreed;
  // What only a record holds must outlive that record.
  if (plan.changesAnything || plan.steps.size() > stepsBefore || !std::ranges::includes(inUse, recorded)) {
    writeAgreements(store, target.consentIn(workspace).contents, plan, landing);
  }
  if (const auto fault = launches ? findLauncherFault(workspace.session().environment) : std::nullopt) {
    plan.warnings.push_back(fmt::format("{}; {}", fault->what(), fault->hint()));
  }
}

}  // namespace skills

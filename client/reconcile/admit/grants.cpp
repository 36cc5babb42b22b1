#include "client/reconcile/admit/grants.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/parts/folder/files.hpp"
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

/// The site's own place comes first. A loose hook can reach its plugin's other parts too.
std::vector<SitePlace> placesOfSite(const Workspace& workspace, const LockedPlugin& plugin,
                                    const std::string& site, bool isLooseHook) {
  std::vector<SitePlace> places;
  for (const Placement& placement : workspace.layOut(plugin).placements) {
    const std::string path = placement.isSkill() ? projectSiteOf(placement.name)
                                                 : placement.path.relativeTo(workspace.scope().root).string();
    const bool isClaudes = placement.isSkill() ? contains(placement.agents, "claude-code")
                                               : placement.loadedAs != LoadedAs::Nothing;
    const bool isKnown = findIf(places, [&](const SitePlace& each) { return each.path == path; }) != nullptr;
    if (placement.digest && !isKnown &&
        (path == site ? placement.isSkill() != plugin.isIntact() || !placement.isSkill()
                      : isLooseHook && isClaudes)) {
      places.insert(path == site ? places.begin() : places.end(), {path, placement});
    }
  }
  return places;
}

void addFiles(Grant& grant, const SitePlace& place, const FileTree& files,
              const std::vector<std::string>& personal) {
  grant.places.push_back(place.path);
  for (const auto& [path, file] : files) {
    grant.files[place.placement.isFolder ? place.path + "/" + path.text() : place.path] = {
        file.content.digest(), contains(personal, path.text())};
  }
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
        grant.dataName = plugin.isIntact() ? plugin.files()->name : folderNameOf(plugin);
        writeSite(planned, plugin, site, grant, isAgreedAnew);
      }
    }
  }

 private:
  Path fileOf(const std::string& site, const std::string& text) const {
    return store_.grantsFolder(site) / Digest::of(text).hex();
  }

  /// The copy's shipped files as they will be, and any more that git tracks there.
  FileTree landedFiles(const SitePlace& place, const FileTree& shipped) const {
    const Path path = workspace_.scope().root / place.path;
    const Path real = resolveLinks(path);
    const std::map<Path, bool> tracked = trackedFiles(real, workspace_.session().environment);
    return landing_.filesAt(real, [&](const RelativePath& file) {
      return shipped.contains(file) || tracked.contains(real / file.text());
    });
  }

  void writeSite(PlannedPlugin& planned, const LockedPlugin& plugin, const std::string& site, Grant grant,
                 bool isAgreedAnew) {
    const bool isLooseHook = !plugin.isIntact() && grant.commands.begin()->second.isHook;
    const auto personal =
        plugin.isIntact() ? plugin.outputOf(*plugin.files()).personalFiles : std::vector<std::string>();
    const auto isPristine = [](const LandedPlace& each) { return each.isPristine; };
    Grant asLanded = grant;
    std::vector<std::string> changed;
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
      const bool isAsShipped =
          std::ranges::all_of(landing_.placesOf({.id = plugin.id}, place.placement), isPristine);
      const FileTree landed = isAsShipped ? *shipped : landedFiles(place, *shipped);
      addFiles(asLanded, place, landed, personal);
      for (const FileDifference& difference :
           isAsShipped ? std::vector<FileDifference>() : compareTrees(*shipped, landed)) {
        changed.push_back(place.placement.isFolder ? place.path + "/" + difference.path : place.path);
      }
    }
    const std::string text = formatGrant(grant);
    landing_.setOwnFile(fileOf(site, text), text);
    const std::string edited = formatGrant(asLanded);
    if (changed.empty() || statusOf(fileOf(site, edited)).exists()) {
      return;
    }
    if (isAgreedAnew) {
      landing_.setOwnFile(fileOf(site, edited), edited);
      plan_.changesAnything = true;
      plan_.warnings.push_back(
          fmt::format("your consent to {} also covers the edits in {}", plugin.id, foldedList(changed, 10)));
    } else {
      addOnce(plan_.warnings, fmt::format("what {0} runs is withheld, as {1} is not as published; `skills "
                                          "update {2} {3}{4}` agrees to it as it is",
                                          planned.id, foldedList(changed, 3), shellQuote(plugin.id),
                                          grant.commands.begin()->second.isHook ? "--hooks" : "--mcp SERVER",
                                          scopeFlag(workspace_)));
    }
  }

  Workspace& workspace_;
  Landing& landing_;
  Plan& plan_;
  FileLookup lookUp_;
  ConsentStore store_{workspace_.scope(), workspace_.session().environment};
};

/// What `add --no-hooks` takes back.
std::set<Digest> withdrawnIn(const Plan& plan) {
  std::set<Digest> contents;
  for (const PlannedPlugin& planned : plan.plugins) {
    if (planned.edits == Edits::Replace && planned.before && planned.before->runsHooks() && planned.after &&
        !planned.after->wantsHooks) {
      contents.insert(planned.before->outputOf(*planned.before->hooks()).runnable->content);
    }
  }
  return contents;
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
  if (inUse.empty() && recorded.empty() && !hasAgreed) {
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
    const std::set<Digest> withdrawn = withdrawnIn(plan);
    for (const Digest& content : target.consentIn(workspace).contents) {
      landing.setOwnFile(store.fileOf(content),
                         withdrawn.contains(content) ? std::nullopt : std::optional<std::string>("agreed\n"));
    }
    landing.setOwnFile(store.label().path, store.label().content);
  }
  if (const auto fault = launches ? findLauncherFault(workspace.session().environment) : std::nullopt) {
    plan.warnings.push_back(fmt::format("{}; {}", fault->what(), fault->hint()));
  }
}

}  // namespace skills

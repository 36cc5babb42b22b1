#include "client/reconcile/review/triggers.hpp"

#include <algorithm>

#include "client/parts/hooks/triggers.hpp"
#include "client/parts/part_kind.hpp"
#include "support/collections.hpp"
#include "support/process/checkout.hpp"
#include "support/process/system.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using Standing = Trigger::Standing;

class TriggerFinder {
 public:
  TriggerFinder(const TriggerSearch& search, const LockedPlugin& plugin)
      : scope_(search.scope),
        environment_(search.environment),
        landing_(search.landing),
        consent_(search.consent),
        lookUp_(search.lookUp),
        plugin_(plugin) {}

  std::vector<Trigger> run() {
    const Installation installation = layOutParts(plugin_, plugin_.parts, scope_, environment_);
    for (const Placement& placement : installation.placements) {
      if (placement.loadedAs == LoadedAs::Nothing) {
        continue;
      }
      for (const LandedPlace& place : landing_.placesOf(installation, placement)) {
        // What today's renderer made here was read when it was written.
        if (place.isWritten || !place.isPristine || !plugin_.outputs.isCurrent() || isAgreedForm(placement)) {
          readPlace(placement, place);
        }
      }
    }
    for (const Part& part : plugin_.parts) {
      readEntries(part);
    }
    return std::move(triggers_);
  }

 private:
  /// The placement as it was rendered, and what that runs.
  struct Shipped {
    std::shared_ptr<const FileTree> files;
    std::vector<RunningFile> running;
  };

  bool isAgreedForm(const Placement& placement) const {
    return placement.digest && std::ranges::any_of(plugin_.outputs.parts, [&](const auto& part) {
             return part.second.agreedForm == placement.digest;
           });
  }

  /// A hook that the user wrote into a copy which git does not track cannot have come from anyone else.
  bool isUsersOwn(const RunningFile& file, const Path& path, const Shipped& shipped) const {
    return file.isFrontmatter && shipped.files && plugin_.hooks() == nullptr && !consent_.barsHooks &&
           !contains(mapped(shipped.running, &RunningFile::path), file.path) &&
           trackedFiles(path, environment_).empty();
  }

  bool isAsAgreed(const RunningFile& file, const Placement& placement, const Shipped& shipped) const {
    if (placement.liveFolder) {
      return plugin_.isIntact() ? !plugin_.agreedContents().empty()
                                : plugin_.runsHooks() && file.isFrontmatter;
    }
    return (file.isFrontmatter || plugin_.isIntact()) && isAgreedForm(placement) &&
           std::ranges::any_of(shipped.running, [&](const RunningFile& each) {
             return each.path == file.path && each.definition == file.definition;
           });
  }

  void readPlace(const Placement& placement, const LandedPlace& place) {
    const std::vector<RunningFile> running =
        findRunningFiles(landing_.filesAt(place.real, mayTrigger), placement.loadedAs);
    if (running.empty()) {
      return;
    }
    Shipped shipped{placement.digest ? lookUp_(*placement.digest) : nullptr};
    if (place.isPristine) {
      shipped.running = running;
    } else if (shipped.files) {
      shipped.running = findRunningFiles(*shipped.files, placement.loadedAs);
    }
    std::optional<Digest> content;
    for (const RunningFile& file : running) {
      Trigger trigger{.place = place.real,
                      .file = placement.isFolder ? file.path : RelativePath(),
                      .shown = file.shown,
                      .isHook = file.isHook,
                      .isWritten = place.isWritten,
                      .canBeTakenOut = !place.isLink,
                      .harmless = file.harmless};
      if (file.isGuarded) {
        trigger.standing = Standing::Guarded;
      } else if (isAsAgreed(file, placement, shipped) ||
                 isUsersOwn(file, placement.isFolder ? place.real / file.path.text() : place.real, shipped)) {
        trigger.standing = Standing::Agreed;
      } else {
        content = content ? content : contentOf(place, shipped);
        trigger.content = *content;
        trigger.standing = consent_.allows(*content, file.isHook) ? Standing::Agreed : Standing::Unagreed;
        if (!file.harmless && shipped.files && shipped.files->contains(file.path) &&
            !contains(mapped(shipped.running, &RunningFile::path), file.path)) {
          trigger.harmless = shipped.files->at(file.path);
        }
      }
      triggers_.push_back(std::move(trigger));
    }
  }

  Digest contentOf(const LandedPlace& place, const Shipped& shipped) const {
    const FileTree files = landing_.filesAt(place.real, [&](const RelativePath& path) {
      return mayTrigger(path) || !shipped.files || shipped.files->contains(path);
    });
    return Digest::of("files as they lie\n" + treeDigest(files).hex());
  }

  void readEntries(const Part& part) {
    if (!part.needsConsent()) {
      return;
    }
    SettingsReader after;
    const auto landed = findEntries(plugin_, part, scope_, environment_, [&](const Setting& place) {
      after.assume(place, landing_.textOf(place.file));
      return &after;
    });
    const PartOutput& output = plugin_.outputOf(part);
    for (const FoundEntry& found : landed) {
      const bool isAgreed =
          output.isAgreed() && std::ranges::any_of(output.entries, [&](const AgentEntry& each) {
            return digestOfEntries({each}, each.agent) == digestOfEntries({found.entry}, each.agent);
          });
      // A server that needs none of the plugin's files shows all that it runs, and its agent asks about it.
      if (part.isServer() && !found.isUnguarded) {
        continue;
      }
      const Digest content = Digest::of(plugin_.revision() + found.entry.value);
      triggers_.push_back(
          {.place = found.setting.file,
           .shown = {printableLine(found.setting.label + ": " + shorten(found.entry.value, 400))},
           .standing = isAgreed || (found.isUnguarded && consent_.allows(content, part.isHooks()))
                           ? Standing::Agreed
                       : found.isUnguarded ? Standing::Unagreed
                                           : Standing::Guarded,
           .isHook = part.isHooks(),
           .isWritten = landing_.writes(found.setting.file) && !isThereAlready(found.setting),
           .content = content});
    }
  }

  const Scope& scope_;
  const Environment& environment_;
  Landing& landing_;
  const Consent& consent_;
  const FileLookup& lookUp_;
  const LockedPlugin& plugin_;
  std::vector<Trigger> triggers_;
};

}  // namespace

std::vector<Trigger> findTriggers(const TriggerSearch& search, const LockedPlugin& plugin) {
  if (plugin.owner == Owner::Global || plugin.owner == Owner::OtherTool) {
    return {};
  }
  return TriggerFinder(search, plugin).run();
}

std::vector<Trigger> findTriggers(Workspace& workspace, const LockedPlugin& plugin) {
  const FileStore none;
  return findTriggers({workspace.scope(), workspace.session().environment, workspace.installer().present(),
                       workspace.consent(), workspace.lookUpFiles(none)},
                      plugin);
}

}  // namespace skills

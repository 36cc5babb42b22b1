#include <algorithm>

#include "client/installer/installer.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/admit/admission.hpp"
#include "client/reconcile/admit/ignoring.hpp"
#include "client/reconcile/reconcile.hpp"
#include "client/reconcile/review/triggers.hpp"
#include "client/workspace/consent/consent_store.hpp"
#include "client/workspace/lock/lock.hpp"
#include "client/workspace/manifest.hpp"
#include "client/workspace/naming.hpp"
#include "client/workspace/repository.hpp"
#include "support/collections.hpp"
#include "support/files/file_moves.hpp"
#include "support/limits.hpp"

namespace skills {
namespace {

/// Whatever the steps bring back counts, agreed to or not.
Installation layOutAll(LockedPlugin plugin, const Scope& scope, const Environment& environment) {
  for (auto& output : plugin.outputs.parts) {
    if (auto& runnable = output.second.runnable; runnable || !output.second.entries.empty()) {
      runnable = Runnable{.isAgreed = true};
    }
  }
  return layOutParts(plugin, plugin.parts, scope, environment);
}

/// What the scope had before. A clone's records can lack what its lock had.
std::vector<LockedPlugin> formerPlugins(Session& session, const Scope& scope, const Plan& plan,
                                        const Landing& landing) {
  std::vector<LockedPlugin> plugins;
  for (const Installation& record : plan.records.plugins) {
    plugins.push_back(pluginFromRecord(record, scope, session.environment));
  }
  const ScopeFiles& files = session.scopeFiles();
  if (!files.exist()) {
    return plugins;
  }
  const auto lock = landing.textOf(files.folder() / lockFileName);
  for (LockedPlugin& locked : lock ? parseLock(*lock, files).plugins : std::vector<LockedPlugin>()) {
    if (std::ranges::none_of(plugins, [&](const LockedPlugin& each) {
          return each.id == locked.id && each.pin == locked.pin;
        })) {
      plugins.push_back(std::move(locked));
    }
  }
  session.addMarketplaces(Manifest(files, landing.textOf(files.folder() / manifestFileName)).marketplaces());
  return plugins;
}

}  // namespace

Reconciled undo(Session& session, const Scope& scope) {
  // No workspace is opened, so that a change which damaged the lock can be undone.
  Installer installer(session.environment, scope, session.spool, session.user,
                      session.dryRun ? Installer::Access::Read : Installer::Access::Write);
  session.useScope({scope, session.environment, mapped(installer.plugins(), &Installation::id)});
  const auto sharedLock =
      session.dryRun ? std::nullopt : lockSharedFiles(scope, session.environment, session.user);
  Plan plan = installer.planUndo();
  // Other worktrees write to that file too, so its lines are worked out anew.
  const auto git = gitFoldersOf(scope);
  const Path excludeFile = git ? resolveLinks(git->excludeFile()) : Path();
  const Path stateFolder = resolveLinks(session.environment.stateFolder());
  std::erase_if(plan.steps, [&](const Step& step) { return step.path == excludeFile; });
  std::erase_if(plan.occupied, [&](const OccupiedPlace& place) { return place.path == excludeFile; });
  std::erase_if(plan.documents,
                [&](const Path& path) { return path == excludeFile || isWithin(path, stateFolder); });

  for (const Installation& record : scope.isGlobal() ? installer.plugins() : std::vector<Installation>()) {
    if (!contains(mapped(plan.records.plugins, &Installation::id), record.id)) {
      requireUnrequired(session, record.id);
    }
  }

  const Request request;
  Admission admission(session, request);
  Landing landing = installer.landingOf(plan);
  if (std::ranges::any_of(plan.steps, [](const Step& step) { return step.kind != StepKind::Removal; })) {
    std::vector<LockedPlugin> plugins = formerPlugins(session, scope, plan, landing);
    installer.attribute(
        mapped(plugins,
               [&](const LockedPlugin& plugin) { return layOutAll(plugin, scope, session.environment); }),
        plan);
    Consent consent{ConsentStore(scope, session.environment).contents(),
                    !session.policy().barsHooks().empty(), !session.policy().barsServers().empty()};
    const FileLookup lookUp = [&](const Digest& digest) {
      auto kept = installer.keptFiles(digest);
      return kept ? std::make_shared<const FileTree>(std::move(*kept)) : nullptr;
    };
    for (std::size_t index = 0; index < plugins.size(); ++index) {
      PlannedPlugin& planned = plan.plugins[index];
      planned.review.triggers =
          filtered(findTriggers({scope, session.environment, landing, consent, lookUp}, plugins[index]),
                   std::mem_fn(&Trigger::isWritten));
      planned.after = std::move(plugins[index]);
    }
    admission.settleTriggers(landing, plan, consent);
  }
  std::vector<const LockedPlugin*> former;
  for (const PlannedPlugin& planned : plan.plugins) {
    former.push_back(&planned.after.value());
  }
  const Manifest manifest(session.scopeFiles(), git && !former.empty()
                                                    ? landing.textOf(scope.root / manifestFileName)
                                                    : std::nullopt);
  keepOutOfGit({scope, session.environment, former, manifest.ignoresFiles().value_or(false),
                manifest.profiles().unchosen(former, {}, session.scopeFiles())},
               landing, plan);
  const std::optional<AdmittedPlan> admitted = admission.admit(plan);
  Applied applied = admitted ? installer.apply(*admitted) : Applied();
  return {std::move(plan), std::move(applied)};
}

}  // namespace skills

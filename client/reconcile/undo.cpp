#include <algorithm>

#include "client/installer/installer.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/reconcile.hpp"
#include "client/reconcile/stages.hpp"
#include "client/workspace/lock.hpp"
#include "client/workspace/manifest.hpp"
#include "support/collections.hpp"
#include "support/files/file_moves.hpp"
#include "support/limits.hpp"

namespace skills {
namespace {

/// What a file of the project holds once the plan is applied.
std::optional<std::string> textAfter(const Plan& plan, const Path& file) {
  const Path real = resolveLinks(file);
  const Step* step = findIf(plan.steps, [&](const Step& each) { return each.path == real; });
  return step != nullptr && step->kind != StepKind::Copy
             ? std::nullopt
             : readFileIfExists(step == nullptr ? real : step->origin, limits::manifestBytes.value);
}

/// What the scope had before. A clone's records can lack what its lock had.
std::vector<LockedPlugin> formerPlugins(Session& session, const Scope& scope, const Plan& plan) {
  const Path root = scope.projectRoot();
  std::vector<LockedPlugin> plugins;
  for (const Installation& record : plan.records.plugins) {
    plugins.push_back(pluginFromProvenance(record.id, record.provenance, root));
  }
  const ScopeFiles& files = session.scopeFiles();
  if (!files.exist()) {
    return plugins;
  }
  const auto lock = textAfter(plan, files.folder() / lockFileName);
  for (LockedPlugin& locked : lock ? parseLock(*lock, files).plugins : std::vector<LockedPlugin>()) {
    if (std::ranges::none_of(plugins, [&](const LockedPlugin& each) {
          return each.id == locked.id && each.pin == locked.pin;
        })) {
      plugins.push_back(std::move(locked));
    }
  }
  session.addMarketplaces(Manifest(files, textAfter(plan, files.folder() / manifestFileName)).marketplaces());
  return plugins;
}

}  // namespace

Reconciled undo(Session& session, const Scope& scope) {
  // No workspace is opened, so that a change which damaged the lock can be undone.
  Installer installer(session.environment, scope, session.spool, session.user,
                      session.dryRun ? Installer::Access::Read : Installer::Access::Write);
  session.useScope({scope, session.environment, mapped(installer.plugins(), &Installation::id)});
  Plan plan = installer.planUndo();
  if (std::ranges::any_of(plan.steps, [](const Step& step) { return step.kind != StepKind::Removal; })) {
    std::vector<LockedPlugin> plugins = formerPlugins(session, scope, plan);
    std::vector<Installation> installations;
    for (LockedPlugin& plugin : plugins) {
      // Whatever the steps bring back counts, agreed to or not.
      std::ranges::for_each(plugin.parts,
                            [](Part& part) { part.approved = part.approved || part.isServer(); });
      installations.push_back(layOutParts(plugin, plugin.parts, scope, session.environment));
    }
    installer.attribute(installations, plan);
    for (std::size_t index = 0; index < plugins.size(); ++index) {
      plan.plugins[index].after = std::move(plugins[index]);
    }
  }
  const Request request;
  const std::optional<AdmittedPlan> admitted = Admission(session, request).admit(plan);
  Applied applied = admitted ? installer.apply(*admitted) : Applied();
  return {std::move(plan), std::move(applied)};
}

}  // namespace skills

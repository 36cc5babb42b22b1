#include <fmt/format.h>

#include "client/doctor/checks.hpp"
#include "client/parts/hints.hpp"
#include "client/parts/hooks/hooks.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/reconcile.hpp"
#include "client/reconcile/review/triggers.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/workspace/consent/grant.hpp"
#include "client/workspace/consent/launcher.hpp"
#include "client/workspace/past_answers.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Path firstPlaceOf(ScopeExam& exam, const LockedPlugin& plugin, const Part& part) {
  const std::vector<PlaceReport> places = exam.workspace.inspect(plugin, part);
  return places.empty() ? exam.workspace.scope().root : places.front().path;
}

void checkTriggers(ScopeExam& exam, const LockedPlugin& plugin) {
  // After a pull, these are still what the user agreed to.
  const LockedPlugin& installed = exam.workspace.state().installed(plugin);
  const auto remnants = &installed == &plugin || installed.files() == nullptr
                            ? std::vector<std::string>()
                            : installed.outputOf(*installed.files()).personalFiles;
  const char* cure = plugin.owner == Owner::Sync ? "sync" : plugin.link ? "update" : "install";
  for (const Trigger& trigger : findTriggers(exam.workspace, plugin)) {
    if (trigger.standing == Trigger::Standing::Unagreed && !contains(remnants, trigger.file.text())) {
      exam.diagnosis.addFinding({issue::runsUnasked,
                                 trigger.file.empty() ? trigger.place : trigger.place / trigger.file.text(),
                                 "you never agreed to what it runs: " + join(trigger.shown, "; "),
                                 exam.command(cure) + " withholds it"});
    }
  }
}

/// `checkPolicy` reports these.
bool isBarred(ScopeExam& exam, const LockedPlugin& plugin) {
  try {
    return findBar(exam.workspace, plugin).has_value();
  } catch (const Error&) {
    return true;
  }
}

/// Asks what the launcher asks, for one launch of each site.
void checkLaunches(ScopeExam& exam, const LockedPlugin& plugin) {
  const Scope& scope = exam.workspace.scope();
  for (const Part& part : plugin.parts) {
    std::set<std::string> sites;
    const PartOutput& output = plugin.outputOf(part);
    for (const Launch& launch : output.launches) {
      if (!output.isAgreed() || !part.disabled.empty() || !sites.insert(launch.site).second ||
          !statusOf(scope.root / launch.site).exists()) {
        continue;
      }
      try {
        requireGrant(exam.workspace.session(), scope, launch.site, launch.name);
      } catch (const TurnedOff&) {
        continue;
      } catch (const Error& error) {
        exam.diagnosis.addFinding({issue::doesNotRun, scope.root / launch.site,
                                   fmt::format("`skills run` does not start the {} of {}: {}",
                                               kindOf(part).label(part), plugin.id, error.what()),
                                   error.hint()});
      }
    }
  }
  if (const auto fault = findLauncherFault(exam.environment())) {
    exam.diagnosis.addFinding({issue::missingProgram, scope.root, fault->what(), fault->hint()});
  }
}

}  // namespace

bool needsLayoutCheck(const Workspace& workspace, const LockedPlugin& plugin) {
  const bool isAskedAsOne = plugin.source.kind->hasVersions || !plugin.nameInSource.empty();
  return plugin.owner == Owner::Us && plugin.layout == PluginLayout::Unset && plugin.whole && isAskedAsOne &&
         !plugin.agents.empty() && !pastAnswer(workspace, plugin, Question::StaysLoose);
}

void checkLayout(ScopeExam& exam, const LockedPlugin& plugin) {
  const Path place =
      plugin.parts.empty() ? exam.workspace.scope().root : firstPlaceOf(exam, plugin, plugin.parts.front());
  Selection again{.key = plugin.id,
                  .source = plugin.source,
                  .nameInSource = plugin.nameInSource,
                  .release = Selection::Release::ReadAgain,
                  .direct = plugin.direct,
                  .link = plugin.link,
                  .isAdded = true};
  try {
    FileStore files;
    const Target target = rehearse(exam.workspace, {.selections = {again}, .frozen = true}, files);
    const PlannedPlugin& planned = target.changes.at(plugin.id);
    if (planned.after && planned.after->isIntact()) {
      exam.diagnosis.addNotice(
          {issue::notWhole, place,
           fmt::format("{} lies loose, and would now be {}", plugin.id, planned.details.front()),
           exam.command(addCommandOf(plugin)) + " installs it whole"});
    } else {
      keepAnswer(exam.workspace, plugin, Question::StaysLoose);
    }
  } catch (const Error& error) {
    exam.diagnosis.addNotice(
        {issue::notWhole, place,
         fmt::format("whether {} is whole was not checked: {}", plugin.id, error.what())});
  }
}

void checkPolicy(ScopeExam& exam) {
  const Path& root = exam.workspace.scope().root;
  try {
    exam.workspace.session().policy();
  } catch (const Error& error) {
    exam.diagnosis.addFinding(
        {issue::unreadable, root, std::string("the policy cannot be read: ") + error.what(), error.hint()});
    return;
  }
  for (const std::string& id : missingRequired(exam.workspace)) {
    exam.diagnosis.addFinding(
        {issue::missing, exam.workspace.files().folder() / id,
         id + " is required by this machine's policy, and is not installed for every agent",
         "`skills install -g` brings it"});
  }
  for (const LockedPlugin& plugin : exam.workspace.plugins()) {
    if (const auto bar = findBar(exam.workspace, plugin)) {
      exam.diagnosis.addFinding(
          {issue::barred, plugin.parts.empty() ? root : firstPlaceOf(exam, plugin, plugin.parts.back()),
           bar->what(), bar->hint()});
    }
  }
}

void checkParts(ScopeExam& exam, const LockedPlugin& plugin) {
  if (plugin.owner == Owner::OtherTool) {
    return;
  }
  for (const Part& part : plugin.parts) {
    for (const std::string& mention : plugin.outputOf(part).deadReferences) {
      exam.diagnosis.addNotice(
          {issue::deadReference, firstPlaceOf(exam, plugin, part),
           fmt::format("it refers to {}, which could not be installed with it", mention)});
    }
  }
  checkTriggers(exam, plugin);
  const Scope& scope = exam.workspace.scope();
  const auto place = [&] { return firstPlaceOf(exam, plugin, plugin.parts.back()); };
  if (usesLauncher(plugin) && !isBarred(exam, plugin)) {
    checkLaunches(exam, plugin);
  }
  const auto runsFiles = [&](const Part& part) {
    return plugin.outputOf(part).isAgreed() &&
           (part.isHooks() || plugin.outputOf(part).agreedForm || plugin.isIntact());
  };
  if (scope.isProject() && plugin.outputs.renderer < firstLauncherRenderer &&
      std::ranges::any_of(plugin.parts, runsFiles)) {
    exam.diagnosis.addNotice(
        {issue::runsUnasked, place(),
         fmt::format("an earlier version set up what {} runs, so git can change or carry it unchecked",
                     plugin.id),
         exam.command("update " + shellQuote(plugin.id)) + " has it go through `skills run`"});
  }
  // Consent may have come from another worktree.
  if (plugin.wantsHooks && plugin.hooks() != nullptr && !plugin.runsHooks() &&
      !exam.workspace.consent().barsHooks &&
      !exam.workspace.consent().contents.contains(hooksContentOf(plugin, scope))) {
    exam.diagnosis.addNotice(
        {issue::awaitsApproval, place(),
         fmt::format("the hooks of {} are withheld until you agree to them", plugin.id),
         exam.command(consentCommand(plugin, *plugin.hooks(), scope)) + " sets them up"});
  }
}

}  // namespace skills

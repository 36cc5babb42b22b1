#include "client/reconcile/reconcile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "client/agents/agent_table.hpp"
#include "client/reconcile/admit/admission.hpp"
#include "client/reconcile/admit/grants.hpp"
#include "client/reconcile/admit/ignoring.hpp"
#include "client/reconcile/admit/sparing.hpp"
#include "client/reconcile/fetch/fetch.hpp"
#include "client/reconcile/plan/conflicts.hpp"
#include "client/reconcile/plan/documents.hpp"
#include "client/reconcile/plan/plan.hpp"
#include "client/reconcile/render.hpp"
#include "client/reconcile/resolve/mirrors.hpp"
#include "client/reconcile/resolve/profiles.hpp"
#include "client/reconcile/review/crowding.hpp"
#include "client/reconcile/review/review.hpp"
#include "client/reconcile/review/rivals.hpp"
#include "client/workspace/naming.hpp"
#include "support/collections.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Whether the plan changes only what the records know of outputs that stay as they are.
bool onlyLearns(const Plan& plan) {
  return plan.steps.empty() && std::ranges::all_of(plan.plugins, [](const PlannedPlugin& planned) {
           return planned.before && planned.after && planned.before->owner == planned.after->owner &&
                  haveSameInputs(*planned.before, *planned.after) && !planned.before->outputs.isCurrent();
         });
}

/// Has the plan back up each settings file from which it takes an edited entry.
void backUpEditedEntries(const State& state, Plan& plan) {
  for (const Setting& edited : state.editedEntries) {
    for (Step& step : plan.steps) {
      if (std::ranges::any_of(step.keys, [&](const KeyChange& key) { return key.setting == edited; })) {
        step.before.isUserWork = true;
        plan.occupied.push_back({edited.file, "holds an edited " + edited.label});
      }
    }
  }
}

class Reconciler {
 public:
  Reconciler(Workspace& workspace, const Request& request, FileStore& files)
      : workspace_(workspace), request_(request), files_(files) {}

  Target resolveAndFetch() {
    Target target(workspace_.state(), request_.edits);
    target.onConflict = onConflict_;
    target.outlastsTampering = request_.keepsGoing;
    for (const LockedPlugin& plugin : workspace_.state().leftovers) {
      if (request_.dropsLeftovers && !isHeldOrNeeded(plugin.id)) {
        target.drop(plugin.id);
      }
    }
    for (const std::string& id : request_.recalled) {
      target.drop(id);
    }
    auto resolved = resolve(session_, workspace_.projectRoot(), request_, heldIds_, target);
    if (target.failures.empty()) {
      if (request_.edits == Edits::Replace) {
        mirrors_.makeWay(workspace_, resolved, target);
      }
      fetchReleases(workspace_, std::move(resolved), target, files_);
      if (target.failures.empty() && !mirrors_.settle(target)) {
        return resolveAndFetch();
      }
    }
    for (HeldBackPlugin& failure : target.failures) {
      if (request_.holdsBack && request_.edits != Edits::Keep && !request_.frozen && !request_.keepsGoing &&
          workspace_.find(failure.id) != nullptr && failure.conflicts.empty()) {
        failure.reason = failure.reason.within("cannot update " + failure.id);
      }
    }
    if (target.failures.empty() && !request_.frozen) {
      convertForNewAgents(followDependants(target), target);
    }
    return target;
  }

  Reconciled run() {
    for (;;) {
      Target target = resolveAndFetch();
      Plan plan = target.failures.empty() ? planWhole(target) : Plan();
      if (target.failures.empty()) {
        return carryOut(std::move(plan), target);
      }
      holdBack(target);
    }
  }

 private:
  /// The version of a plugin that is held back may still need one that the lock has dropped.
  bool isHeldOrNeeded(const std::string& id) const {
    const State& state = workspace_.state();
    std::vector<std::string> reached(heldIds_.begin(), heldIds_.end());
    for (std::size_t next = 0; next < reached.size(); ++next) {
      const LockedPlugin* locked = state.find(reached[next]);
      const LockedPlugin* plugin =
          locked != nullptr
              ? &state.installed(*locked)
              : findIf(state.leftovers, [&](const auto& each) { return each.id == reached[next]; });
      for (const Dependency& dependency :
           plugin == nullptr ? std::vector<Dependency>() : plugin->dependencies) {
        addOnce(reached, pluginId(dependency));
      }
    }
    return contains(reached, id);
  }

  /// Skills suit any agent as they are, but the other parts are made for each.
  void convertForNewAgents(const std::vector<std::string>& ids, Target& target) {
    for (const std::string& id : ids) {
      const LockedPlugin& plugin = *target.find(id);
      if (plugin.parts.size() > plugin.skills().size() || plugin.whole ||
          std::ranges::any_of(plugin.skills(), [](const Part& skill) { return skill.builds.has_value(); })) {
        const Selection again{
            .key = id, .source = plugin.source, .nameInSource = plugin.nameInSource, .direct = false};
        target.attempt(id, [&] { readIntoTarget(workspace_, {id, again}, target, files_); });
      }
    }
  }

  /// Renders, plans and reviews until nothing more is needed. Nothing is fetched for a plugin that is
  /// refused.
  Plan planWhole(Target& target) {
    settleProfiles(workspace_, request_, heldIds_, target);
    renderForChoices(workspace_, request_.agreement, target, files_);
    while (target.failures.empty()) {
      admission_.settleConsent(workspace_, target);
      renderForConsent(workspace_, target, files_);
      if (!target.failures.empty()) {
        break;
      }
      leaveTeamsFiles(workspace_, heldIds_, target);
      Plan plan = planTarget(workspace_, request_, target, files_);
      admission_.refuse(plan, target);
      if (!target.failures.empty() || renderForPlan(workspace_, plan, target, files_)) {
        continue;
      }
      const auto isWhole = [](const PlannedPlugin& planned) {
        return planned.missing.empty() && planned.wished.empty();
      };
      if (!std::ranges::all_of(plan.plugins, isWhole)) {
        fetchMissing(workspace_, plan, target, files_);
        continue;
      }
      if (request_.isPersonal || request_.isUnattended) {
        spareTrackedFiles(workspace_, request_, plan, target);
      }
      reviewPlan(workspace_, plan, target.consentIn(workspace_), files_);
      if (renderForReview(workspace_, plan, target, files_)) {
        continue;
      }
      Landing landing = workspace_.installer().landingOf(plan);
      if (!request_.isUnattended) {
        admission_.settleTriggers(landing, plan, target.consentIn(workspace_));
      }
      admission_.refuse(plan, target);
      return plan;
    }
    return {};
  }

  /// Holds back each plugin that failed. One that the request did not move takes the selected plugins that
  /// need it along.
  void holdBack(const Target& target) {
    const std::set<std::string> before = heldIds_;
    for (const HeldBackPlugin& failure : target.failures) {
      std::vector<std::string> reached{failure.id};
      for (std::size_t next = 0; next < reached.size(); ++next) {
        const bool isLeftover = workspace_.find(reached[next]) == nullptr &&
                                target.changes.contains(reached[next]) &&
                                !target.changes.at(reached[next]).after;
        if ((isLeftover || contains(target.selected, reached[next])) && !before.contains(reached[next])) {
          heldIds_.insert(reached[next]);
          continue;
        }
        for (const LockedPlugin* dependant : dependantsOf(target.plugins(), reached[next])) {
          addOnce(reached, dependant->id);
        }
      }
    }
    if (const Error& reason = target.failures.front().reason;
        request_.dropsLeftovers && !request_.holdsBack && reason.code() == ExitCode::Failed &&
        heldIds_.size() < target.selected.size()) {
      throw Error(reason.code(), reason.what(), reason.hint() + "; --keep-going installs the other plugins");
    }
    if (!request_.holdsBack || heldIds_ == before) {
      throw Error(target.failures.front().reason);
    }
    for (const HeldBackPlugin& failure : target.failures) {
      if (!request_.keepsGoing || !contains(mapped(heldBack_, &HeldBackPlugin::id), failure.id)) {
        heldBack_.push_back(failure);
      }
    }
  }

  void warnOfUncompared(Plan& plan, const Target& target) const {
    for (const PlannedPlugin& planned : plan.plugins) {
      if (planned.after && planned.edits != Edits::Keep && planned.after->trust == Trust::Signed &&
          !planned.after->outputs.isRendered()) {
        const auto unread = target.unread.find(planned.id);
        plan.warnings.push_back(
            unread != target.unread.end()
                ? fmt::format(
                      "the files of {} match the lock, but were not compared with the signed release: {}",
                      planned.id, unread->second.what())
                : fmt::format("some files of {0} match the lock, but are not what the signed release gives "
                              "today; `skills update {1}{2}` renders them anew",
                              planned.id, shellQuote(planned.id), scopeFlag(workspace_)));
      }
    }
  }

  void keepOutOfGitAsWritten(Landing& landing, Plan& plan, const Target& target) const {
    std::list<LockedPlugin> renamed;
    keepOutOfGit({workspace_.scope(), session_.environment, target.pluginsAsWritten(renamed),
                  workspace_.ignoresFiles(), workspace_.unchosen(), !request_.frozen && !request_.isPersonal},
                 landing, plan);
  }

  /// What is installed, and that an agent will not have as it was meant.
  void warnOfUnmet(Plan& plan) {
    std::vector<const LockedPlugin*> arriving;
    for (const PlannedPlugin& planned : plan.plugins) {
      if (!planned.after) {
        continue;
      }
      if (planned.edits != Edits::Keep &&
          (planned.changes() || workspace_.state().unrecorded.contains(planned.id))) {
        arriving.push_back(&*planned.after);
      }
      std::map<std::pair<std::string, std::string>, std::vector<std::string>> parts;
      for (const Omission& each :
           request_.isPersonal || (planned.changes() && workspace_.unchosen().contains(planned.id))
               ? workspace_.unmetWishesOf(*planned.after)
               : std::vector<Omission>()) {
        addOnce(parts[{each.agent, each.reason}], each.what);
      }
      for (const auto& [key, labels] : parts) {
        plan.warnings.push_back(fmt::format("{} has no personal route for some of {}; this {} there: {}",
                                            requireAgent(key.first).name, planned.id, key.second,
                                            foldedList(labels, 5)));
      }
    }
    for (const Rival& rival : request_.movedSettings
                                  ? std::vector<Rival>()
                                  : findRivals(workspace_, arriving, workspace_.lookUpFiles(files_))) {
      plan.warnings.push_back(fmt::format("{}; {}", rival.trouble.what(), rival.trouble.hint()));
    }
  }

  Reconciled carryOut(Plan plan, Target& target) {
    Installer& installer = workspace_.installer();
    for (const Installation& record : plan.records.plugins) {
      if (target.published.contains(record.id)) {
        limits::enforce(limits::manifestBytes, record.provenance.size(), "the record of " + record.id,
                        ExitCode::Refused);
      }
    }
    warnOfUncompared(plan, target);
    warnOfUnmet(plan);
    append(plan.warnings, describeCrowding(workspace_, plan, target));
    backUpEditedEntries(workspace_.state(), plan);
    plan.changesAnything = plan.changesAnything && !onlyLearns(plan);
    Landing landing = installer.landingOf(plan);
    recordConsent(workspace_, landing, plan, target, files_);
    for (const Setting& setting : request_.movedSettings.value_or(std::vector<Setting>())) {
      landing.addUsersSetting(setting);
    }
    keepOutOfGitAsWritten(landing, plan, target);
    // A global scope without a lock gets one when it changes, or when `install` asks for it.
    const bool staysWithout = workspace_.scope().isGlobal() && !workspace_.state().hasLock &&
                              !plan.changesAnything && !request_.dropsLeftovers;
    if (!request_.frozen && !staysWithout) {
      installer.addDocuments(plan, documentsFor(workspace_, target, request_.isPersonal));
    }
    installer.addDocuments(plan, workspace_.profileChoice().documents(workspace_.profiles()));
    if (!request_.frozen && target.newIds.empty()) {
      append(plan.warnings,
             profilesAfter(workspace_, target).describeStrays(target.plugins(), workspace_.files()));
    }
    plan.heldBack = heldBack_;
    plan.warnings.insert(plan.warnings.begin(), target.warnings.begin(), target.warnings.end());
    plan.warnings.insert(plan.warnings.begin(), request_.warnings.begin(), request_.warnings.end());
    const std::optional<AdmittedPlan> admitted = admission_.admit(plan);
    Applied applied = admitted ? installer.apply(*admitted) : Applied();
    return {std::move(plan), std::move(applied), target.selected};
  }

  Workspace& workspace_;
  const Request& request_;
  FileStore& files_;
  Session& session_ = workspace_.session();
  Admission admission_{session_, request_};
  ConflictRule onConflict_ = conflictRuleFor(session_, request_);
  MirrorMoves mirrors_;
  std::set<std::string> heldIds_;
  std::vector<HeldBackPlugin> heldBack_;
};

}  // namespace

Reconciled reconcile(Workspace& workspace, const Request& request) {
  FileStore files;
  return Reconciler(workspace, request, files).run();
}

Target rehearse(Workspace& workspace, const Request& request, FileStore& files) {
  // A look at what is coming must not stop at a conflict with a patch.
  Request look = request;
  look.onConflict = OnConflict::Theirs;
  Target target = Reconciler(workspace, look, files).resolveAndFetch();
  if (!target.failures.empty()) {
    throw Error(target.failures.front().reason);
  }
  return target;
}

}  // namespace skills

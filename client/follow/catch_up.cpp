#include "client/follow/catch_up.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <set>
#include <thread>
#include <utility>

#include "client/agents/destinations.hpp"
#include "client/follow/recall_watch.hpp"
#include "client/follow/records.hpp"
#include "client/installer/records/storage.hpp"
#include "client/reconcile/recall.hpp"
#include "client/reconcile/reconcile.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/workspace/agreement.hpp"
#include "client/workspace/consent/consent_store.hpp"
#include "client/workspace/lock/lock.hpp"
#include "client/workspace/quiet_session.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/files/stamp.hpp"
#include "support/process/process.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using namespace std::chrono_literals;

constexpr auto longestWait = 15s;
constexpr auto pauseAfterFailure = 10min;
constexpr const char* memosFolderName = "skills-caught-up";

/// Says that a project was in step, so that the next run need not open it. Its loss costs only time.
class Memo {
 public:
  Memo(const GitFolders& git, const Scope& project, const Environment& environment)
      : environment_(environment),
        root_(project.root),
        file_(git.own / memosFolderName / Digest::of(root_.string()).hex().substr(0, 16)),
        records_(ScopeStorage(environment, project).recordsFile()),
        excludeFile_(git.excludeFile()) {
    // Git rewrites a file within one tick of the clock, so these go by their bytes, and as they were before
    // the work.
    std::vector<Path> inputs = PersonalLayerFiles(project).paths();
    append(inputs, std::array{root_ / manifestFileName, root_ / lockFileName,
                              ProfileChoice::fileOf(project, environment)});
    std::string facts =
        stampOfPaths(root_, ConsentStore(project, environment).agreedFolder().string()).digest.hex();
    for (const Path& input : inputs) {
      const std::optional<std::string> text = readFileIfExists(input);
      hasAnything_ = hasAnything_ || text;
      facts += text ? Digest::of(*text).hex() : "-";
    }
    inputs_ = Digest::of(facts + environment.get("SKILLS_PROFILE").value_or("")).hex();
  }

  bool leavesNothingToDo(bool acceptsFailure) const {
    if (!hasAnything_ && !statusOf(records_).exists()) {
      return true;
    }
    const std::string text = readFileIfExists(file_).value_or("");
    const std::size_t end = text.find('\n');
    if (end == std::string::npos || !text.starts_with(inputs_)) {
      return false;
    }
    const std::string_view watched = std::string_view(text).substr(end + 1);
    const auto age = std::chrono::system_clock::now().time_since_epoch() -
                     std::chrono::nanoseconds(statusOf(file_).modifyTimeNs);
    const bool mayHaveFailed = acceptsFailure && age < pauseAfterFailure;
    const std::string head = headOf(watched);
    return text.starts_with(head + "\n") || (mayHaveFailed && text.starts_with(head));
  }

  void write(const std::vector<Installation>& installed, bool hasFailed) const {
    std::set<std::string> paths{records_.string(), excludeFile_.string()};
    for (const Installation& plugin : installed) {
      for (const Placement& placement : plugin.placements) {
        paths.insert(placement.path.string());
      }
      for (const Setting& setting : plugin.settings) {
        paths.insert(setting.file.string());
      }
    }
    for (const Agent& agent : agentTable()) {
      const auto folder = destinationOf(agent.key, {Scope::Kind::Project, root_}, environment_);
      if (folder && isReachable(*folder) && paths.insert(folder->string()).second) {
        for (const FolderEntry& entry : listFolder(*folder)) {
          paths.insert((*folder / entry.name / skillFileName).string());
        }
      }
    }
    // A branch can bring a file of its own in the place of one that holds our lines.
    for (const FolderEntry& entry : listFolder(root_)) {
      if (entry.kind == FileKind::Folder && entry.name.starts_with('.')) {
        paths.insert((root_ / entry.name / ".gitignore").string());
      }
    }
    paths.erase("");
    const std::string watched = join({paths.begin(), paths.end()}, "\n");
    replaceFile(file_, fmt::format("{}{}\n{}", headOf(watched), hasFailed ? " failed" : "", watched));
  }

 private:
  std::string headOf(std::string_view watched) const {
    return inputs_ + stampOfPaths(root_, watched).digest.hex();
  }

  const Environment& environment_;
  Path root_;
  Path file_;
  Path records_;
  Path excludeFile_;
  std::string inputs_;
  bool hasAnything_ = false;
};

/// Another hook's run is worth waiting for, but a command at a terminal can wait for its user for ever.
void awaitTurn(const Scope& project, const Environment& environment) {
  const auto deadline = std::chrono::steady_clock::now() + longestWait;
  for (const Path& file :
       {ScopeStorage(environment, project).lockFile(), sharedLockFileOf(project, environment)}) {
    while (!file.empty() && statusOf(file).exists() &&
           !FileLock::tryAcquire(file, FileLock::Mode::Exclusive)) {
      if (std::chrono::steady_clock::now() > deadline) {
        throw Error(ExitCode::Failed, "another skills command is changing this project",
                    "run `skills install` after it");
      }
      std::this_thread::sleep_for(10ms);
    }
  }
}

std::string inOneSentence(const Error& error) {
  return error.hint().empty() ? error.what() : fmt::format("{} ({})", error.what(), error.hint());
}

std::vector<std::string> describeChanges(const Plan& plan) {
  std::map<std::string_view, std::vector<std::string>> byVerb;
  for (const PlannedPlugin& planned : plan.plugins) {
    if (!planned.after || planned.changes()) {
      byVerb[planned.after ? "installed" : "removed"].push_back(planned.id);
    }
  }
  return mapped(
      byVerb, [](const auto& each) { return fmt::format("{} {}", each.first, foldedList(each.second, 3)); });
}

class CatchUp {
 public:
  CatchUp(const Environment& environment, const CatchUpOptions& options)
      : environment_(environment), options_(options) {}

  /// The followed projects of this checkout.
  std::vector<Scope> followedProjects() {
    const std::optional<Scope> here = findProjectScope(environment_);
    git_ = here ? gitFoldersOf(*here) : std::nullopt;
    if (!here || !git_) {
      return {};
    }
    const std::optional<CloneRecord> clone = followedClone(*git_, environment_);
    if (!clone && !(options_.isShared && environment_.get("CLAUDE_CODE_REMOTE") == "true")) {
      if (options_.isShared) {
        nameWhatIsMissing(*here);
      }
      return {};
    }
    MachineRecord::noteMove(*git_, environment_);
    std::vector<Scope> projects{*here};
    for (const std::string& folder : clone.value_or(CloneRecord()).projects) {
      addOnce(projects, Scope{Scope::Kind::Project, realPath((git_->top / folder).normal())});
    }
    const Path& top = git_->top;
    return filtered(projects,
                    [&](const Scope& each) { return isWithin(each.root, top) && isReachable(each.root); });
  }

  std::vector<Scope> withGlobal(std::vector<Scope> scopes) const {
    if (MachineRecord::read(environment_).followsGlobal) {
      scopes.push_back(globalScope(environment_));
    }
    return scopes;
  }

  void run() {
    const std::vector<Scope> projects = followedProjects();
    for (const Scope& project : projects) {
      bringInStep(git_.value(), project);
    }
    bool isDue = false;
    for (const Scope& scope : withGlobal(projects)) {
      const RecallWatch watch(environment_, scope);
      const bool hasTurn = !options_.offline && watch.takeTurn();
      isDue = isDue || hasTurn;
      if (hasTurn && !options_.isInAHurry) {
        watch.check(true);
      }
      append(changes, watch.takeNews());
    }
    if (isDue && options_.isInAHurry) {
      runProcess({.arguments = {"skills", "install", "--auto", "--caller", std::string(backgroundCaller)},
                  .environment = environment_,
                  .detachFromTerminal = true,
                  .isLeftRunning = true});
    }
  }

  std::vector<std::string> changes;
  std::vector<std::string> troubles;

 private:
  void nameWhatIsMissing(const Scope& project) {
    QuietSession session(environment_, nobody_);
    Workspace workspace(session, project, Installer::Access::Read);
    std::vector<std::string> names = mapped(selectRepairs(workspace, Edits::Merge), &Selection::key);
    append(names, mapped(workspace.state().leftovers, &LockedPlugin::id));
    if (!names.empty()) {
      troubles.push_back(
          fmt::format("not as skills.lock says: {} (`skills follow` installs them, now and after each pull)",
                      foldedList(names, 3)));
    }
  }

  void bringInStep(const GitFolders& git, const Scope& project) {
    const Memo memo(git, project, environment_);
    if (memo.leavesNothingToDo(options_.isForGit)) {
      return;
    }
    try {
      awaitTurn(project, environment_);
      recoverInterrupted(environment_, nobody_);
      QuietSession session(environment_, nobody_);
      session.offline = options_.offline;
      bool hasFailed = false;
      {
        Workspace workspace(session, project, Installer::Access::Write);
        if (memo.leavesNothingToDo(options_.isForGit)) {
          return;  // Another hook was first.
        }
        hasFailed = install(workspace);
        if (!knowsOfRevoked(workspace)) {
          memo.write(workspace.installer().plugins(), hasFailed);
          return;
        }
      }
      for (const std::string& sentence : recall(session, project, {})) {
        changes.push_back(sentence + "; restart your agents");
      }
      memo.write(Workspace(session, project, Installer::Access::Read).installer().plugins(), hasFailed);
    } catch (const Error& error) {
      troubles.push_back(inOneSentence(error));
      memo.write({}, true);
    }
  }

  /// Returns whether a plugin was left as it is.
  bool install(Workspace& workspace) {
    const bool agrees = findDisagreements(workspace).empty();
    std::vector<Selection> selections = selectCatchUp(workspace);
    // Asking about these again would hold up every start.
    std::erase_if(selections, [&](const Selection& each) {
      const auto reason =
          each.kept ? revocationStatusOf(workspace.session(), *each.kept, false).reason : std::nullopt;
      if (reason) {
        troubles.push_back(
            fmt::format("the lock's {} is revoked: {} (run `skills update`)", each.key, *reason));
      }
      return reason.has_value();
    });
    const Reconciled result = reconcile(workspace, {.summary = std::string(catchUpSummary),
                                                    .selections = std::move(selections),
                                                    .edits = Edits::Merge,
                                                    .frozen = true,
                                                    .holdsBack = true,
                                                    .dropsLeftovers = true,
                                                    .keepsGoing = true,
                                                    .isUnattended = true});
    append(changes, describeChanges(result.plan));
    for (const HeldBackPlugin& held : result.plan.heldBack) {
      troubles.push_back(fmt::format("left {} alone: {}", held.id, inOneSentence(held.reason)));
    }
    if (!agrees) {
      troubles.emplace_back("skills.json and skills.lock disagree (run `skills install`)");
    }
    append(troubles, result.plan.warnings);
    append(troubles, result.applied.warnings);
    append(troubles, std::exchange(nobody_.warnings, {}));
    // A clean merge keeps one too, which is not worth a word.
    for (const Backup& backup :
         result.plan.occupied.empty() ? std::vector<Backup>() : result.applied.backups) {
      troubles.push_back(fmt::format("a backup of {} is at {}", environment_.display(backup.original),
                                     backup.keptAt.string()));
    }
    return !result.plan.heldBack.empty();
  }

  const Environment& environment_;
  const CatchUpOptions& options_;
  AbsentUser nobody_;
  std::optional<GitFolders> git_;
};

}  // namespace

CaughtUp catchUp(Environment environment, const CatchUpOptions& options) {
  // A hook of git's may be given a passing index.
  environment.variables.erase("GIT_INDEX_FILE");
  environment.variables.emplace("SKILLS_HTTP_TIMEOUT", "4");
  environment.variables.emplace("SKILLS_CLONE_TIMEOUT_MS", "10000");
  CatchUp work(environment, options);
  try {
    work.run();
  } catch (const std::exception& failure) {
    work.troubles.emplace_back(failure.what());
  }
  constexpr std::size_t mostTroubles = 2;
  std::vector<std::string> phrases = work.changes;
  for (std::size_t index = 0; index < std::min(work.troubles.size(), mostTroubles); ++index) {
    phrases.push_back(shorten(printableLine(work.troubles[index]), 400));
  }
  if (work.troubles.size() > mostTroubles) {
    phrases.push_back(fmt::format("`skills install` shows {} more", work.troubles.size() - mostTroubles));
  }
  return {phrases.empty() ? "" : printableLine("skills: " + join(phrases, "; ")), !work.changes.empty()};
}

void checkRecalls(const Environment& environment) {
  const CatchUpOptions options;
  CatchUp work(environment, options);
  for (const Scope& scope : work.withGlobal(work.followedProjects())) {
    RecallWatch(environment, scope).check(false);
  }
}

void forgetCatchUps(const GitFolders& git) {
  removeTree(git.common / memosFolderName);
  for (const FolderEntry& worktree : listFolder(git.common / "worktrees")) {
    removeTree(git.common / "worktrees" / worktree.name / memosFolderName);
  }
}

}  // namespace skills

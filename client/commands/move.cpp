#include "client/reconcile/select/move.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "client/agents/destinations.hpp"
#include "client/commands/installing.hpp"
#include "client/parts/part_kind.hpp"
#include "client/present/changes.hpp"
#include "client/reconcile/admit/scripts.hpp"
#include "client/reconcile/reconcile.hpp"
#include "client/sources/config.hpp"
#include "client/workspace/quiet_session.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Rehearses both scopes before it changes either, and takes the first back if the second fails all the same.
class Move {
 public:
  Move(UserSession& session, const Arguments& arguments) : session_(session), arguments_(arguments) {}

  ExitCode run() {
    chooseInstalls();
    if (installs_.empty()) {
      presentLine(session_.terminal, "Claude Code has no plugins of its own here.");
      return ExitCode::Success;
    }
    findMarketplaces();
    rehearse();
    ask();
    std::vector<Reconciled> results = carryOut();
    for (const HostInstall& install : session_.dryRun ? std::vector<HostInstall>() : installs_) {
      copyStoredData(install, session_.environment);
    }
    presentLastSteps();
    return presentChanges(session_, results, {});
  }

 private:
  /// A plugin's hooks, or one of its servers.
  struct Runner {
    Scope scope;
    LockedPlugin plugin;
    Part part;
    Digest content;
  };

  void chooseInstalls() {
    const std::optional<Scope> project =
        arguments_.has("global") ? std::nullopt : findProjectScope(session_.environment);
    const std::vector<HostInstall> all = hostInstalls(session_.environment);
    const auto names = [](const std::string& word, const HostInstall& each) {
      return word == each.name || word == each.id();
    };
    for (const std::string& word : arguments_.values("except")) {
      if (std::ranges::none_of(all, [&](const HostInstall& each) { return names(word, each); })) {
        throw Error(ExitCode::Refused, fmt::format("Claude Code has no plugin `{}`", word),
                    didYouMean(word, mapped(all, &HostInstall::name)) + "`claude plugin list` shows them");
      }
    }
    std::vector<std::string> elsewhere;
    for (const HostInstall& install : all) {
      if (std::ranges::any_of(arguments_.values("except"),
                              [&](const auto& word) { return names(word, install); })) {
        continue;
      }
      if (install.project.empty() || (project && realPath(install.project) == project->root)) {
        installs_.push_back(install);
      } else if (isReachable(install.project)) {
        addOnce(elsewhere, moveCommandFor(install));
      }
    }
    for (const std::string& command : elsewhere) {
      session_.terminal.note(fmt::format("A project has plugins of its own, which `{}` moves.", command));
    }
    scopes_ = {globalScope(session_.environment)};
    if (project) {
      scopes_.push_back(*project);
    }
  }

  /// The config gets them last.
  void findMarketplaces() {
    const bool isDry = std::exchange(session_.dryRun, true);
    std::vector<Error> failures;
    marketplaces_ = mapped(addHostMarketplaces(session_, failures), &AddedMarketplace::spec);
    session_.dryRun = isDry;
    for (const Error& failure : failures) {
      session_.terminal.warn(failure.what());
    }
    // The name may be that of another marketplace of ours, whose plugin is not the same.
    for (const HostInstall& install : installs_) {
      if (findNamed(marketplaces_, install.marketplace) == nullptr) {
        throw Error(ExitCode::Refused, fmt::format("cannot move {} without its marketplace", install.id()),
                    fmt::format("`--except {}` leaves it with Claude Code", shellQuote(install.id())));
      }
    }
  }

  /// Empty if the scope has nothing to do with the move.
  std::optional<Reconciled> moveInto(Workspace& workspace) {
    Request request = selectMove(
        workspace, installs_,
        arguments_.has("agent") ? arguments_.values("agent") : std::vector<std::string>{"claude-code"});
    if (request.selections.empty() && request.movedSettings.value().empty()) {
      return std::nullopt;
    }
    if (workspace.scope().isProject() && !request.isPersonal && arguments_.has("gitignore")) {
      workspace.startIgnoring();
    }
    request.force = arguments_.has("force");
    request.agreement.contents = agreed_;
    return reconcile(workspace, request);
  }

  void rehearse() {
    AbsentUser nobody;
    QuietSession quiet(session_.environment, nobody);
    quiet.dryRun = true;
    quiet.offline = session_.offline;
    quiet.addMarketplaces(marketplaces_);
    for (const Scope& scope : scopes_) {
      Workspace workspace(quiet, scope, Installer::Access::Read);
      const Reconciled result = moveInto(workspace).value_or(Reconciled());
      for (const PlannedPlugin& planned : result.plan.plugins) {
        for (const Part& part : planned.after ? planned.after->parts : std::vector<Part>()) {
          const std::optional<Runnable>& runnable = planned.after->outputOf(part).runnable;
          if (runnable && !runnable->isAgreed && (!part.isHooks() || planned.after->wantsHooks)) {
            withheld_.push_back({scope, *planned.after, part, runnable->content});
          }
        }
      }
    }
  }

  std::string scriptsOf(const Runner& runner) {
    Workspace workspace(session_, runner.scope, Installer::Access::Read);
    return showScripts(workspace, runner.plugin, runner.part, Target(workspace.state(), Edits::Keep));
  }

  void agreeTo(const std::function<bool(const Part&)>& isMeant) {
    std::erase_if(withheld_, [&](const Runner& runner) {
      if (isMeant(runner.part)) {
        agreed_.insert(runner.content);
      }
      return isMeant(runner.part);
    });
  }

  void ask() {
    session_.addMarketplaces(marketplaces_);
    const std::vector<std::string>& servers = arguments_.values("mcp");
    agreeTo([&](const Part& part) {
      return part.isHooks() ? arguments_.has("hooks")
                            : contains(servers, part.name) || contains(servers, "*");
    });
    if (!withheld_.empty() && session_.mayAsk() && !session_.dryRun) {
      session_.user.note("These plugins have your agent run the following by itself:");
      for (const Runner& runner : withheld_) {
        for (const std::string& line : showRuns(runner.plugin, runner.part)) {
          session_.user.note(fmt::format("  {}: {}{}", runner.plugin.name,
                                         runner.part.isHooks() ? "" : "MCP server ", line));
        }
      }
      const auto look = [&] {
        return join(mapped(withheld_, [&](const Runner& each) { return scriptsOf(each); }), "\n");
      };
      if (session_.user.confirm("Set them all up?", false, look)) {
        agreeTo([](const Part&) { return true; });
      }
    }
    session_.yes = true;
  }

  std::vector<Reconciled> carryOut() {
    std::vector<Reconciled> results;
    std::vector<Scope> changed;
    try {
      for (const Scope& scope : scopes_) {
        Workspace workspace(session_, scope, Installer::Access::Write);
        if (std::optional<Reconciled> result = moveInto(workspace)) {
          append(changed, result->plan.changesAnything && !session_.dryRun ? std::vector{scope}
                                                                           : std::vector<Scope>());
          presentApplied(session_, results.emplace_back(std::move(*result)));
        }
      }
      if (!session_.dryRun) {
        updateConfig(session_.environment, [&](Config& config) {
          append(config.marketplaces, filtered(marketplaces_, [&](const MarketplaceSpec& spec) {
                   return findNamed(config.marketplaces, spec.name) == nullptr;
                 }));
        });
      }
    } catch (const Error&) {
      for (const Scope& scope : changed) {
        undo(session_, scope);
      }
      throw;
    }
    return results;
  }

  void presentLastSteps() {
    if (!withheld_.empty()) {
      session_.terminal.warn(
          "what is withheld stops working once you uninstall; to agree to all of it, repeat this "
          "command with `--hooks --mcp '*'`");
    }
    presentLine(session_.terminal, "Claude Code prefers its own copies, even disabled ones, until you run:");
    for (const HostInstall& install : installs_) {
      presentLine(session_.terminal, "  " + uninstallCommandOf(install));
    }
  }

  UserSession& session_;
  const Arguments& arguments_;
  std::vector<HostInstall> installs_;
  std::vector<Scope> scopes_;
  std::vector<MarketplaceSpec> marketplaces_;
  std::vector<Runner> withheld_;
  std::set<Digest> agreed_;
};

}  // namespace

ExitCode runMove(UserSession& session, const Arguments& arguments) {
  for (const char* option : {"SOURCE", "local", "dir", "skill", "plugin", "as", "list", "all", "link",
                             "layout", "no-hooks", "set", "wider-subagents"}) {
    if (arguments.has(option)) {
      throw Error(ExitCode::Usage,
                  "--from takes an agent's plugins as they are, in the scopes that they have",
                  "leave out the source and its options, or --from");
    }
  }
  return Move(session, arguments).run();
}

}  // namespace skills

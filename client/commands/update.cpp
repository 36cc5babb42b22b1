#include <map>

#include "client/commands/command.hpp"
#include "client/doctor/doctor.hpp"
#include "client/installer/installer.hpp"
#include "client/present/changes.hpp"
#include "client/present/reports.hpp"
#include "client/reconcile/recall.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/workspace/other_tools/other_tools.hpp"
#include "client/workspace/workspace.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

struct NamesInScope {
  Scope scope;
  std::vector<std::string> names;
};

std::vector<Scope> candidateScopes(const Arguments& arguments, UserSession& session) {
  const Environment& environment = session.environment;
  if (arguments.has("recursive")) {
    return scopesOf(arguments, session);
  }
  std::vector<Scope> scopes;
  if (arguments.has("project")) {
    scopes = scopesOf({}, session);
  }
  if (arguments.has("global") || arguments.has("dir")) {
    scopes.push_back(scopeOf(arguments, environment));
  }
  if (scopes.empty()) {
    if (findProjectScope(environment)) {
      scopes = scopesOf({}, session);
    }
    scopes.push_back(globalScope(environment));
  }
  return scopes;
}

/// Checks every name before any scope is changed.
std::vector<NamesInScope> locateNames(UserSession& session, const std::vector<Scope>& scopes,
                                      std::vector<std::string> names, bool inEveryScope) {
  std::vector<NamesInScope> located;
  std::vector<std::string> missing = names;
  std::map<std::string, Error> errors;
  for (const Scope& scope : scopes) {
    if (!inEveryScope) {
      names = missing;
    }
    if (names.empty()) {
      break;
    }
    const Workspace workspace(session, scope, Installer::Access::Read);
    NamesInScope found{scope};
    for (const std::string& name : names) {
      if (lookUp(workspace, name).empty()) {
        errors.try_emplace(name, notInstalled(workspace, name));
      } else {
        found.names.push_back(name);
        std::erase(missing, name);
      }
    }
    if (!found.names.empty()) {
      located.push_back(std::move(found));
    }
  }
  if (!missing.empty()) {
    throw Error(errors.at(missing.front()));
  }
  return located;
}

std::vector<OptionSpec> updateScopeOptions() {
  return {globalOption(), flagOption("p,project", "The project's skills; with -g, both scopes"),
          folderOption(), recursiveOption()};
}

/// Calls `visit` for each scope that `update` or `outdated` is about, with the plugins that were named
/// there, or all of them. With no flag that is the project, and the global scope for what the project lacks.
/// Returns an error for each lock of another tool that could not be read, and for each project that failed
/// under `-r`.
std::vector<Error> forEachUpdateScope(
    UserSession& session, const Arguments& arguments, Installer::Access access,
    const std::function<void(Workspace&, const std::vector<const LockedPlugin*>&)>& visit) {
  const bool scopeNamed = arguments.has("project") || arguments.has("global") || arguments.has("dir") ||
                          arguments.has("recursive");
  const std::vector<Scope> scopes = candidateScopes(arguments, session);
  std::vector<NamesInScope> located = locateNames(session, scopes, arguments.values("NAME"), scopeNamed);
  for (const Scope& scope : located.empty() ? scopes : std::vector<Scope>()) {
    located.push_back({scope});
  }
  std::vector<Error> unread;
  bool isDone = false;
  const std::vector<Error> failures =
      forEachScope(arguments, session, mapped(located, &NamesInScope::scope), [&](const Scope& scope) {
        if (isDone) {
          return;
        }
        const std::vector<std::string>& names =
            findIf(located, [&](const NamesInScope& each) { return each.scope == scope; })->names;
        Workspace workspace(session, scope, access);
        std::vector<const LockedPlugin*> plugins;
        for (const Named& named : names.empty() ? allPlugins(workspace) : requireNamed(workspace, names)) {
          addOnce(plugins, named.plugin);
        }
        if (names.empty()) {
          append(unread, faultsOfPeerLock(scope, session.environment));
        }
        if (!scopeNamed && !scope.isGlobal() && plugins.empty() && !session.manifest()->exists()) {
          return;
        }
        if (!scopeNamed && scope.isGlobal() && !plugins.empty()) {
          session.user.note("Using the global scope, as no project here has these skills.");
        }
        visit(workspace, plugins);
        isDone = !scopeNamed && names.empty();
      });
  append(unread, failures);
  return unread;
}

std::optional<OnConflict> onConflictOf(const Arguments& arguments) {
  const auto word = arguments.value("on-conflict");
  if (!word) {
    return arguments.has("force") ? std::optional(OnConflict::Theirs) : std::nullopt;
  }
  if (arguments.has("force") && word != "theirs") {
    throw Error(ExitCode::Usage, "--force gives up your edits, so it contradicts --on-conflict " + *word,
                "leave out one of them");
  }
  return word == "mine" ? OnConflict::Mine : word == "theirs" ? OnConflict::Theirs : OnConflict::Markers;
}

ExitCode runUpdate(UserSession& session, const Arguments& arguments) {
  const bool force = arguments.has("force");
  const Edits edits = force ? Edits::Restore : Edits::Merge;
  const Agreement agreement{arguments.values("mcp"), arguments.has("hooks")};
  std::vector<Reconciled> results;
  std::vector<std::pair<Scope, std::size_t>> recalled;
  const std::vector<Error> unread = forEachUpdateScope(
      session, arguments, Installer::Access::Write, [&](Workspace& workspace, const auto& plugins) {
        results.push_back(reconcile(
            workspace,
            {.summary = std::string(trim("update " + join(arguments.values("NAME"), " "))),
             .selections = selectUpdates(workspace, plugins, arguments.has("latest"), edits, agreement),
             .edits = edits,
             .onConflict = onConflictOf(arguments),
             .force = force,
             .holdsBack = true,
             .refusesNewAccess = arguments.has("no-new-access"),
             .dropsLeftovers = arguments.values("NAME").empty() && workspace.scope().isProject(),
             .agreement = agreement}));
        presentApplied(session, results.back());
        if (knowsOfRevoked(workspace)) {
          recalled.emplace_back(workspace.scope(), results.size() - 1);
        }
        // Scripts take an empty list for "nothing new", so what was only checked is left out.
        std::erase_if(results.back().plan.plugins, [](const PlannedPlugin& each) {
          return !each.wasRead && !each.changes() && each.before && each.after &&
                 each.before->pin == each.after->pin;
        });
      });
  for (const auto& [scope, index] : recalled) {
    const auto note = [&results, at = index](const Reconciled& result) {
      for (const PlannedPlugin& planned : result.plan.plugins) {
        std::erase_if(results[at].plan.heldBack,
                      [&](const HeldBackPlugin& held) { return planned.after && held.id == planned.id; });
      }
      results.push_back(result);
    };
    recallIn(session, scope,
             {.mayMove = true, .refusesNewAccess = arguments.has("no-new-access"), .onApplied = note});
  }
  return presentChanges(session, results, unread);
}

ExitCode runOutdated(UserSession& session, const Arguments& arguments) {
  std::vector<Freshness> report;
  const std::vector<Error> unread = forEachUpdateScope(
      session, arguments, Installer::Access::Read, [&](Workspace& workspace, const auto& plugins) {
        for (Freshness& each : checkFreshness(workspace, plugins)) {
          each.project =
              arguments.has("recursive") ? session.environment.display(workspace.scope().root) : "";
          report.push_back(std::move(each));
        }
      });
  return presentFreshness(session.terminal, report, unread);
}

}  // namespace

Command updateCommand() {
  OptionSpec onConflict =
      valueOption("on-conflict", "SIDE", "Settle each hunk in which your edits and the new version differ");
  onConflict.choices = {"mine", "theirs", "markers"};
  std::vector<OptionSpec> options = updateScopeOptions();
  append(options,
         std::vector{flagOption("latest", "Widen each range or pinned version to the newest release"),
                     onConflict,
                     flagOption("no-new-access", "Hold back each plugin that would reach more than it does"),
                     flagOption("f,force", "Replace edited skills instead of merging, and keep a backup"),
                     listOption("mcp", "SERVER", "Agree to these MCP servers again, where they changed"),
                     flagOption("hooks", "Agree to the hooks again, where they changed"), yesOption(),
                     dryRunOption(), verboseOption(), offlineOption(), jsonOption()});
  return {.name = "update",
          .aliases = {"upgrade"},
          .summary = "Upgrade within each range or ref, and keep your edits",
          .description =
              "A plugin moves as one, with its added, changed, renamed and dropped skills, for the agents "
              "that it has. Your edits and its patch are merged into the new version. Unless you settle its "
              "conflicts, a plugin stays as it is, with exit code 3, and the others move.\n\n"
              "With no flag it updates the project, or the global scope where no project has those skills.",
          .positionals = {anyNumberOf("NAME", "A plugin, a source or one of its skills; all by default",
                                      Completion::InstalledName)},
          .options = std::move(options),
          .examples = {{"skills update --dry-run", "See what would change"},
                       {"skills update pdf --latest", "Move past the recorded range"},
                       {"skills update -g", "Upgrade your global skills"}},
          .run = runUpdate};
}

Command outdatedCommand() {
  std::vector<OptionSpec> options = updateScopeOptions();
  append(options, std::vector{offlineOption(), jsonOption(), yesOption()});
  // Scripts pass it to `npx skills check`.
  options.back().hidden = true;
  return {.name = "outdated",
          .aliases = {"check"},
          .summary = "Show what has a newer release, or was revoked",
          .description =
              "Writes nothing to a scope. A source that cannot be asked is `unknown`, with exit code 1.",
          .positionals = {anyNumberOf("NAME", "A plugin, a source or one of its skills; all by default",
                                      Completion::InstalledName)},
          .options = std::move(options),
          .examples = {{"skills outdated", "Check the project"},
                       {"skills outdated -g -p --json", "Check both scopes from a script"}},
          .run = runOutdated};
}

}  // namespace skills

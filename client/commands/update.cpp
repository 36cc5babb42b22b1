#include <map>

#include "client/commands/command.hpp"
#include "client/doctor/doctor.hpp"
#include "client/installer/installer.hpp"
#include "client/present/changes.hpp"
#include "client/present/reports.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/workspace/other_tools/other_tools.hpp"
#include "client/workspace/queries.hpp"
#include "client/workspace/workspace.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

struct NamesInScope {
  Scope scope;
  std::vector<std::string> names;
};

std::vector<Scope> candidateScopes(const Arguments& arguments, const Environment& environment) {
  std::vector<Scope> scopes;
  if (arguments.has("project")) {
    scopes.push_back(requireProjectScope(environment));
  }
  if (arguments.has("global") || arguments.has("dir")) {
    scopes.push_back(scopeOf(arguments, environment));
  }
  if (scopes.empty()) {
    if (const auto project = findProjectScope(environment)) {
      scopes.push_back(*project);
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
          folderOption()};
}

/// Calls `visit` for each scope that `update` or `outdated` is about, with the plugins that were named
/// there, or all of them. With no flag that is the project, and the global scope for what the project lacks.
/// Returns an error for each lock of another tool that could not be read.
std::vector<Error> forEachUpdateScope(
    UserSession& session, const Arguments& arguments, Installer::Access access,
    const std::function<void(Workspace&, const std::vector<const LockedPlugin*>&)>& visit) {
  const bool scopeNamed = arguments.has("project") || arguments.has("global") || arguments.has("dir");
  const std::vector<Scope> scopes = candidateScopes(arguments, session.environment);
  std::vector<NamesInScope> located = locateNames(session, scopes, arguments.values("NAME"), scopeNamed);
  for (const Scope& scope : located.empty() ? scopes : std::vector<Scope>()) {
    located.push_back({scope});
  }
  std::vector<Error> unread;
  for (const auto& [scope, names] : located) {
    Workspace workspace(session, scope, access);
    std::vector<const LockedPlugin*> plugins;
    for (const Named& named : names.empty() ? allPlugins(workspace) : requireNamed(workspace, names)) {
      addOnce(plugins, named.plugin);
    }
    if (names.empty()) {
      append(unread, faultsOfPeerLock(scope, session.environment));
    }
    const bool isGlobal = scope.isGlobal();
    if (!scopeNamed && !isGlobal && plugins.empty() && !session.manifest()->exists()) {
      continue;
    }
    if (!scopeNamed && isGlobal && !plugins.empty()) {
      session.user.note("Using the global scope, as no project here has these skills.");
    }
    visit(workspace, plugins);
    if (!scopeNamed && names.empty()) {
      break;
    }
  }
  return unread;
}

ExitCode runUpdate(UserSession& session, const Arguments& arguments) {
  const bool force = arguments.has("force");
  const Edits edits = force ? Edits::Restore : Edits::Merge;
  std::vector<Reconciled> results;
  const std::vector<Error> unread = forEachUpdateScope(
      session, arguments, Installer::Access::Write, [&](Workspace& workspace, const auto& plugins) {
        results.push_back(reconcile(
            workspace, {.summary = std::string(trim("update " + join(arguments.values("NAME"), " "))),
                        .selections = selectUpdates(workspace, plugins, arguments.has("latest"), edits),
                        .edits = edits,
                        .force = force,
                        .holdsBack = true,
                        .dropsLeftovers = arguments.values("NAME").empty(),
                        .agreedServers = arguments.values("mcp"),
                        .agreesToHooks = arguments.has("hooks")}));
        presentApplied(session, results.back());
        // Scripts take an empty list for "nothing new", so what was only checked is left out.
        std::erase_if(results.back().plan.plugins, [](const PlannedPlugin& each) {
          return !each.wasRead && !each.changes() && each.before && each.after &&
                 each.before->pin == each.after->pin;
        });
      });
  return presentChanges(session, results, unread);
}

ExitCode runOutdated(UserSession& session, const Arguments& arguments) {
  std::vector<Freshness> report;
  const std::vector<Error> unread = forEachUpdateScope(
      session, arguments, Installer::Access::Read,
      [&](Workspace& workspace, const auto& plugins) { append(report, checkFreshness(workspace, plugins)); });
  return presentFreshness(session.terminal, report, unread);
}

}  // namespace

Command updateCommand() {
  std::vector<OptionSpec> options = updateScopeOptions();
  append(options,
         std::vector{flagOption("latest", "Widen each range or pinned version to the newest release"),
                     flagOption("f,force", "Replace edited skills instead of merging, and keep a backup"),
                     listOption("mcp", "SERVER", "Agree to these MCP servers again, where they changed"),
                     flagOption("hooks", "Agree to the hooks again, where they changed"), yesOption(),
                     dryRunOption(), verboseOption(), offlineOption(), jsonOption()});
  return {.name = "update",
          .aliases = {"upgrade"},
          .summary = "Upgrade within each range or ref, and keep your edits",
          .description =
              "A plugin moves as one, with its added, changed, renamed and dropped skills, for the agents "
              "that it has. Your edits are merged into the new version. A plugin whose edits conflict stays "
              "as it is, with exit code 3, and the others move.\n\n"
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

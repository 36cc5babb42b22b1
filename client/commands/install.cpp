#include <fmt/format.h>

#include "client/commands/installing.hpp"
#include "client/follow/catch_up.hpp"
#include "client/follow/git_hooks.hpp"
#include "client/follow/start_hooks.hpp"
#include "client/present/changes.hpp"
#include "client/reconcile/recall.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/workspace/other_tools/other_tools.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

ExitCode runAuto(UserSession& session, const Arguments& arguments) {
  for (const char* option :
       {"SOURCE", "global", "dir", "hooks", "mcp", "force", "gitignore", "dry-run", "json"}) {
    if (arguments.has(option)) {
      throw Error(ExitCode::Usage, "--auto only follows the project's lock, and agrees to nothing",
                  "leave out --auto, or the other arguments");
    }
  }
  const std::string caller = arguments.value("caller").value_or("");
  if (caller == backgroundCaller) {
    checkRecalls(session.environment);
    return ExitCode::Success;
  }
  const auto [line, hasChanged] = catchUp(session.environment, {.isForGit = caller == gitCaller,
                                                                .isShared = arguments.has("shared"),
                                                                .isInAHurry = !caller.empty(),
                                                                .offline = session.offline});
  if (!line.empty()) {
    presentLine(session.terminal, answerFor(caller, line, hasChanged));
  }
  return ExitCode::Success;
}

Reconciled installScope(UserSession& session, const Scope& scope, const Arguments& arguments) {
  Workspace workspace(session, scope, Installer::Access::Write,
                      arguments.has("frozen") ? Workspace::Conflicts::Refuse : Workspace::Conflicts::Accept);
  Request request{.summary = "install",
                  .edits = Edits::Restore,
                  .force = arguments.has("force"),
                  .frozen = arguments.has("frozen"),
                  .holdsBack = arguments.has("keep-going"),
                  .dropsLeftovers = true,
                  .keepsGoing = arguments.has("keep-going"),
                  .agreement = {arguments.values("mcp"), arguments.has("hooks")}};
  settleIgnoring(workspace, arguments, false);
  selectProject(workspace, request);
  selectRequired(workspace, request);
  std::vector<std::string> servers;
  for (const Selection& selection : request.selections) {
    append(servers, selection.servers);
    if (selection.kept) {
      append(servers, mapped(selection.kept->servers(), &Part::name));
    }
  }
  for (const std::string& name : request.agreement.servers) {
    // With -r, each project has only some of them.
    if (!contains(servers, name) && !arguments.has("recursive")) {
      throw Error(ExitCode::Refused, "there is no MCP server named " + name + " to agree to",
                  didYouMean(name, servers) + "`skills add SOURCE --mcp NAME` adds one");
    }
  }
  if (request.selections.empty() && workspace.plugins().empty() && workspace.state().leftovers.empty() &&
      !session.manifest()->exists()) {
    session.user.note(scope.isProject()
                          ? "This project has no skills.json yet: `skills add SOURCE` starts one."
                          : fmt::format("There is no {} yet: `skills add -g SOURCE` starts one.",
                                        workspace.files().shown(manifestFileName)));
  }
  const bool isFirst = session.mayAsk() && workspace.installer().history().empty();
  Reconciled result = reconcile(workspace, request);
  for (HeldBackPlugin& held : result.plan.heldBack) {
    held.reason = held.reason.within("cannot install " + held.id);
  }
  presentApplied(session, result);
  if (isFirst && !result.plan.plugins.empty() && !arguments.has("recursive")) {
    offerToFollow(session, workspace);
  }
  return result;
}

/// An install learns of a revocation when it is refused for it.
Reconciled installAndRecall(UserSession& session, const Scope& scope, const Arguments& arguments) {
  const RecallOptions options{.asksRegistries = true, .mayMove = !arguments.has("frozen")};
  try {
    Reconciled result = installScope(session, scope, arguments);
    if (result.plan.heldBack.empty() || !recallIn(session, scope, options)) {
      return result;
    }
  } catch (const Error& error) {
    if (error.code() != ExitCode::Refused || !recallIn(session, scope, options)) {
      throw;
    }
  }
  return installScope(session, scope, arguments);
}

ExitCode runInstall(UserSession& session, const Arguments& arguments) {
  if (arguments.has("auto")) {
    return runAuto(session, arguments);
  }
  if (arguments.has("caller") || arguments.has("shared")) {
    throw Error(ExitCode::Usage, "--caller and --shared only have a meaning with --auto",
                "add --auto, or leave them out");
  }
  if (!arguments.values("SOURCE").empty() || arguments.has("from")) {
    if (arguments.has("keep-going")) {
      throw Error(ExitCode::Usage, "--keep-going is for what the project has already",
                  "leave out the source, or the option");
    }
    if (arguments.has("frozen") || arguments.has("recursive")) {
      throw Error(ExitCode::Usage,
                  arguments.has("frozen") ? "--frozen changes no lock, so it cannot add a source"
                                          : "-r cannot add a source to several projects",
                  "leave out one of the two");
    }
    return runAdd(session, arguments);
  }
  for (const char* option : {"dir", "skill", "plugin", "as", "list", "all", "link", "layout", "no-hooks",
                             "except", "local", "set", "wider-subagents", "profile"}) {
    if (arguments.has(option)) {
      throw Error(ExitCode::Usage, fmt::format("--{} needs a source", option),
                  "name one, or leave the option out to install what skills.json asks for");
    }
  }
  if (arguments.has("agent")) {
    session.terminal.warn("-a is ignored: skills.json says which agents the project installs for");
  }
  std::vector<Reconciled> results;
  std::vector<Error> faults;
  std::vector<Error> failures =
      forEachScope(arguments, session, scopesOf(arguments, session), [&](const Scope& scope) {
        results.push_back(installAndRecall(session, scope, arguments));
        append(faults, faultsOfPeerLock(scope, session.environment));
      });
  append(failures, faults);
  return presentChanges(session, results, std::move(failures));
}

}  // namespace

Command installCommand() {
  std::vector<OptionSpec> options{
      flagOption("frozen", "Fail if the manifest and the lock disagree, and change neither"),
      flagOption("keep-going", "Install what can be reached, name the rest, and fail"),
      flagOption("auto", "For hooks: catch up in a followed repository, ask nothing, and exit with 0"),
      valueOption("caller", "NAME", "With --auto: `git`, or the agent that is to show the message"),
      flagOption("shared", "With --auto: also act in a cloud agent, and elsewhere say what is missing"),
      recursiveOption()};
  for (OptionSpec& option : addOptionSpecs()) {
    const std::vector<std::string> alsoWithoutSource{"global",  "mcp",     "hooks",   "force", "yes",
                                                     "dry-run", "verbose", "offline", "json",  "gitignore"};
    options.push_back(contains(alsoWithoutSource, option.name) ? option : hiddenOption(option));
  }
  return {.name = "install",
          .aliases = {"i", "experimental_install"},
          .summary = "Install what skills.json and skills.lock say",
          .description =
              "Restores what the lock pins, byte for byte, and resolves only what the manifest changed. "
              "Whatever it displaces that does not match the lock is backed up. Merge markers in either file "
              "are resolved from both sides.\n\nWith a source, it is `skills add`, and takes its options.",
          .positionals = {sourcePositional()},
          .options = std::move(options),
          .examples = {{"skills install", "Set up a fresh clone, or catch up after a pull"},
                       {"skills install --frozen", "The same in CI"},
                       {"skills install -g", "Bring your own setup to another machine"},
                       {"skills install --mcp github", "Agree to an MCP server that the project names"}},
          .run = runInstall,
          .jsonFailure = failedRows};
}

}  // namespace skills

#include "client/present/usage.hpp"

#include <fmt/format.h>

#include "client/agents/destinations.hpp"
#include "client/commands/command.hpp"
#include "client/present/changes.hpp"
#include "client/reconcile/reconcile.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Time sinceOf(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.value("since");
  if (!text) {
    return {};
  }
  if (const auto age = parseDuration(*text)) {
    return std::max(currentTime() - *age, Time());
  }
  if (const auto time = parseTime(contains(*text, 'T') ? *text : *text + "T00:00:00Z")) {
    return *time;
  }
  throw Error(ExitCode::Usage, fmt::format("`{}` is neither an age nor a date", *text),
              "write `--since 30d` or `--since 2026-12-01`");
}

ExitCode forgetUsage(UserSession& session) {
  const Path file = Tally::fileOf(session.environment);
  const bool exists = statusOf(file).exists();
  if (exists && !session.dryRun) {
    if (session.mayAsk() && !session.user.confirm("Delete the counts of all projects for good?", false)) {
      throw Error(ExitCode::Failed, "you declined, so nothing was changed", "pass `-y` to go ahead unasked");
    }
    removeTree(file.string() + "-journal");
    removeTree(file);
  }
  presentLine(session.terminal,
              !exists ? "No counts are kept."
              : session.dryRun
                  ? "Dry run: nothing was changed."
                  : "Deleted the counts. The next `skills usage` counts what the agents' logs still have.");
  return ExitCode::Success;
}

std::vector<TrimChange> tickChanges(User& user, const std::vector<TrimChange>& proposal) {
  const auto choices = mapped(proposal, [](const TrimChange& each) {
    return Choice{each.name(), describe(each), each.isNeeded};
  });
  return mapped(user.pickMany("Make which changes? What is not ticked is kept.", choices),
                [&](std::size_t position) { return proposal[position]; });
}

ExitCode runTrim(UserSession& session, const Arguments& arguments, const UsageQuery& query,
                 const UsageReport& report) {
  const bool isPersonal = query.scope.isProject() && !arguments.has("team");
  const bool applies = session.yes || session.dryRun || session.mayAsk();
  Workspace workspace(session, query.scope, applies ? Installer::Access::Write : Installer::Access::Read);
  Trim trim(workspace, report, isPersonal);
  warnOfUnreadLogs(session, report);
  const std::vector<TrimChange> needed = filtered(trim.proposal(), std::mem_fn(&TrimChange::isNeeded));
  const bool asks = session.mayAsk() && !trim.proposal().empty();
  if (asks) {
    presentTrim(session.terminal, report, trim, needed, false);
  }
  const std::vector<TrimChange> changes = asks ? tickChanges(session.user, trim.proposal()) : needed;
  presentTrim(session.terminal, report, trim, changes, !asks);

  std::vector<Error> failures;
  for (const AgentUsage& agent : report.agents) {
    if (const std::size_t after = trim.wantedAfter(agent, needed); agent.cut && after > agent.budget.size) {
      failures.emplace_back(
          ExitCode::Refused,
          fmt::format("{}'s list still needs {}, and has {}", requireAgent(agent.agent).name,
                      agent.budget.amount(after), agent.budget.text()),
          fmt::format("the rest is in use, or has no switch here; {}`skills list -a {}` shows it",
                      isPersonal ? "--team reaches the project's files, -g the global ones, and " : "",
                      agent.agent));
    }
  }
  if (!changes.empty() && applies) {
    Request request{.summary = "usage --trim", .isPersonal = isPersonal};
    trim.select(changes, request);
    presentApplied(session, reconcile(workspace, request));
  } else {
    presentLine(session.terminal,
                changes.empty()
                    ? "Nothing to change."
                    : "Nothing was changed, as there is no terminal to tick on. -y makes these changes.");
  }
  session.terminal.jsonIfWanted(trimToJson(report, changes));
  return presentFailures(session.terminal, failures);
}

ExitCode runUsage(UserSession& session, const Arguments& arguments) {
  if (arguments.has("team") && (!arguments.has("trim") || arguments.has("global"))) {
    throw Error(ExitCode::Usage, "--team is about the changes of --trim in a project",
                "add --trim and leave out -g, or leave out --team");
  }
  if (arguments.has("forget")) {
    if (arguments.has("trim") || arguments.has("agent") || arguments.has("since") || arguments.has("json")) {
      throw Error(ExitCode::Usage,
                  "--forget deletes all counts, so it takes no --trim, -a, --since or --json",
                  "leave them out");
    }
    return forgetUsage(session);
  }
  const std::vector<std::string>& named = arguments.values("agent");
  const UsageQuery query{scopeOf(arguments, session.environment),
                         contains(named, "*")
                             ? std::vector<std::string>()
                             : expandAgents(named, globalScope(session.environment), session.environment),
                         sinceOf(arguments), modelOf(arguments)};
  UsageReport report;
  try {
    report = reportUsage(session, query);
  } catch (const DamagedDatabase& error) {
    throw Error(error.code(), error.what(),
                "if that is " + session.environment.display(Tally::fileOf(session.environment)) +
                    ", `skills usage --forget` starts the counts anew");
  }
  if (arguments.has("trim")) {
    // A change to a skill's files holds for every agent that reads them.
    if (!query.agents.empty()) {
      report.takeUsesFrom(reportUsage(session, {query.scope, {}, query.since}));
    }
    return runTrim(session, arguments, query, report);
  }
  presentUsage(session, query, report);
  return ExitCode::Success;
}

}  // namespace

Command usageCommand() {
  OptionSpec global = globalOption();
  global.help = "Count all projects, against the global scope";
  OptionSpec agent = agentOption();
  agent.help = "Only these agents' logs and lists";
  return {.name = "usage",
          .summary = "Show what each part costs and how much it is used",
          .description =
              "Reads the logs that Claude Code, Codex, Copilot, Gemini CLI, OpenCode and Cline keep on this "
              "machine, for this project and its worktrees. It sends nothing, and keeps only names, counts "
              "and times, which outlive those logs.\n\n"
              "`--trim` proposes what to keep, to call only by hand and to turn off, so that each agent's "
              "list of skills fits. `skills undo` reverses it. Exit code 3 if a list cannot be made to fit.",
          .options = {std::move(global), std::move(agent),
                      valueOption("since", "WHEN", "Only from this day on: an age such as 30d, or a date"),
                      modelOption(), flagOption("trim", "Make the lists fit; in a project, only for you"),
                      flagOption("team", "With --trim, make the changes in skills.lock, for everyone"),
                      flagOption("forget", "Delete the counts"), yesOption(), dryRunOption(), verboseOption(),
                      offlineOption(), jsonOption()},
          .examples = {{"skills usage", "See which skills earn their place here"},
                       {"skills usage -g --since 30d", "The last month, in all projects"},
                       {"skills usage --trim", "Tick what leaves the model's list"}},
          .run = runUsage};
}

}  // namespace skills

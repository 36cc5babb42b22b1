#include "client/present/following.hpp"

#include <fmt/format.h>

#include "client/agents/agent_table.hpp"
#include "client/present/changes.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

ExitCode presentTroubles(Terminal& terminal, const Following& result) {
  for (const std::string& warning : result.warnings) {
    terminal.warn(warning);
  }
  return presentFailures(terminal, result.failures);
}

std::string filesOf(const Following& result, const Environment& environment) {
  return join(mapped(result.agents, [&](const auto& each) { return environment.display(each.second); }),
              ", ");
}

}  // namespace

ExitCode presentFollowing(UserSession& session, const Following& result) {
  Terminal& terminal = session.terminal;
  const GitCoverage& git = result.git;
  terminal.print("Plugins now follow this repository and its worktrees.");
  if (git.coversChanges) {
    terminal.print(styled(Style::Strong, "  git") + styled(Style::Faint, " (" + git.place + ")") +
                   " installs after a pull, a switch, a rebase, a reset and `worktree add`");
  }
  for (const auto& [key, file] : result.agents) {
    const Agent& agent = requireAgent(key);
    terminal.print(styled(Style::Strong, "  " + agent.name) +
                   styled(Style::Faint, " (" + session.environment.display(file) + ")") +
                   " installs when it starts; it " + agent.start.effect);
  }
  if (!git.coversChanges) {
    terminal.warn(
        fmt::format("git is not covered, as the hooks in {} are not ours to write; add this line to {}: {}",
                    git.place, join(git.taken, ", "), git.line));
  } else if (!git.taken.empty()) {
    terminal.print(fmt::format("Your own {} in {} stay as they are.", join(git.taken, ", "), git.place));
  }
  terminal.print("A session that is running needs a reload or a restart. `skills follow --off` ends this.");
  return presentTroubles(terminal, result);
}

ExitCode presentUnfollowing(UserSession& session, const Following& result) {
  session.terminal.print("Plugins do not follow this repository. What is installed stays.");
  if (!result.agents.empty()) {
    session.terminal.print("No other one is followed, so the hooks went from " +
                           filesOf(result, session.environment));
  }
  return presentTroubles(session.terminal, result);
}

ExitCode presentGlobalFollowing(UserSession& session, Following result, bool isOn) {
  if (!isOn) {
    session.terminal.print("Your global plugins are not watched.");
  } else if (result.agents.empty()) {
    result.failures.emplace_back(
        ExitCode::Refused, "no agent with a start hook was found",
        "start your agent once, and run this again; or run `skills install --auto` on a schedule");
  } else {
    session.terminal.print(
        "Once an hour at most, a starting agent has your global plugins checked for revocations, by " +
        filesOf(result, session.environment));
  }
  return presentTroubles(session.terminal, result);
}

ExitCode presentSharedFollowing(UserSession& session, const Following& result, bool isOn) {
  if (!isOn) {
    session.terminal.print("The project has no entry of `follow --shared` any more.");
  } else if (!result.agents.empty()) {
    session.terminal.print("Commit " + filesOf(result, session.environment) + ".");
    session.terminal.print(
        "The entry installs in Claude Code on the web and for whoever has run `skills follow`. "
        "It tells the others what is missing.");
  }
  return presentTroubles(session.terminal, result);
}

}  // namespace skills

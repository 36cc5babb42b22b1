#include "client/follow/follow.hpp"

#include "client/agents/destinations.hpp"
#include "client/commands/installing.hpp"
#include "client/follow/catch_up.hpp"
#include "client/present/following.hpp"
#include "client/reconcile/select/select.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

ExitCode share(UserSession& session, const Arguments& arguments, const Scope& project) {
  const bool isOn = !arguments.has("off");
  const Workspace workspace(session, project, Installer::Access::Read);
  std::vector<std::string> agents = expandAgents(arguments.values("agent"), project, session.environment);
  if (agents.empty()) {
    agents = isOn ? defaultAgentsFor(workspace) : mapped(agentTable(), &Agent::key);
  }
  Following result = shareFollowing(project, agents, isOn, session.environment);
  if (isOn && result.agents.empty() && result.failures.empty()) {
    result.failures.emplace_back(ExitCode::Refused, "no entry was written",
                                 "name an agent, as in `-a claude-code`");
  }
  return presentSharedFollowing(session, result, isOn);
}

ExitCode runFollow(UserSession& session, const Arguments& arguments) {
  if (arguments.has("global")) {
    if (arguments.has("shared") || arguments.has("agent") || arguments.has("recursive")) {
      throw Error(ExitCode::Usage, "-g is about your home, so it takes no --shared, -a or -r",
                  "leave them out");
    }
    return presentGlobalFollowing(session, followGlobal(!arguments.has("off"), session.environment),
                                  !arguments.has("off"));
  }
  const Scope project = requireProjectScope(session.environment);
  if (arguments.has("shared")) {
    return share(session, arguments, project);
  }
  if (arguments.has("agent")) {
    throw Error(ExitCode::Usage, "-a chooses the entries that --shared writes",
                "add --shared, or leave out -a");
  }
  if (arguments.has("off")) {
    return presentUnfollowing(session, unfollow(requireGitFolders(project), session.environment));
  }
  const ExitCode code = presentFollowing(session, follow(scopesOf(arguments, session), session.environment));
  if (const std::string line = catchUp(session.environment, {}).line; !line.empty()) {
    presentLine(session.terminal, line);
  }
  return code;
}

}  // namespace

void offerToFollow(UserSession& session, const Workspace& workspace) {
  const auto git = gitFoldersOf(workspace.scope());
  if (!git || !session.mayAsk() || session.dryRun || followedClone(*git, session.environment)) {
    return;
  }
  bool agrees = false;
  try {
    agrees =
        session.user.confirm("Install by itself after each pull, switch and new worktree (`skills follow`)?",
                             workspace.ignoresFiles());
  } catch (const Error&) {
    return;  // The install is done, whatever ended the question.
  }
  if (agrees) {
    presentFollowing(session, follow({workspace.scope()}, session.environment));
  }
}

Command followCommand() {
  OptionSpec agents = agentOption();
  agents.help = "With --shared, write the entry for these agents";
  return {.name = "follow",
          .summary = "Keep this repository's plugins in step by themselves",
          .description =
              "Opts this clone in on this machine, and has git and your agents run `skills install --auto`: "
              "git after "
              "each change of a checkout, and an agent when a session starts. The hooks go into files that "
              "only you "
              "have, and none is overwritten.",
          .options = {flagOption("off", "Take the hooks out again"),
                      flagOption("g,global", "Have agents take out your global plugins that are revoked"),
                      flagOption("shared", "Write the entry to commit, for cloud agents and for teammates"),
                      agents, recursiveOption()},
          .examples = {{"skills follow", "Never type `skills install` here again"},
                       {"skills follow --shared", "Have a cloud agent install the plugins"}},
          .run = runFollow};
}

}  // namespace skills

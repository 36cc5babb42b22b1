#include "client/operations/sync.hpp"

#include "client/agents/host_agent.hpp"
#include "client/commands/command.hpp"
#include "client/operations/commit.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

ExitCode runSync(Session& session, const Arguments& arguments) {
  session.yes = session.yes || hostAgent(session.environment);
  Workspace workspace(session, requireProjectScope(session.environment), Installer::Access::Write);
  Change change(workspace, "sync", Request::Edits::Keep);
  change.force = arguments.has("force");
  const bool complete = syncPackages(change, {.agents = arguments.values("agent"),
                                              .include = arguments.values("include"),
                                              .exclude = arguments.values("exclude"),
                                              .copy = arguments.has("copy"),
                                              .workspaces = arguments.has("recursive"),
                                              .cleanUp = !arguments.has("no-cleanup"),
                                              .remote = !arguments.has("no-remote")});
  const Proposal proposal = commit(change);
  if (session.json) {
    session.terminal.json(proposalToJson(change, proposal));
  }
  return complete ? ExitCode::Success : ExitCode::Failed;
}

}  // namespace

Command syncCommand() {
  return {
      .spec = {.name = "sync",
               .aliases = {"experimental_sync"},
               .summary = "Install the skills that the project's npm packages ship",
               .description =
                   "Links the skills of each installed dependency in `package.json` (its `SKILL.md`, else "
                   "`skills/*` and "
                   "`dist/skills/*`), and installs what a `skills` list there or in a dependency declares: "
                   "`\"npm:PACKAGE\"`, a git source, or `{\"source\", \"skills\", \"ref\"}`.\n\n"
                   "Removes what an earlier sync installed and no package offers any more. It never touches "
                   "a skill that "
                   "`add` or a person installed, and its skills stay out of `skills.json` and `skills.lock`.",
               .options = {agentOption(), flagOption("r,recursive", "Also read the npm and pnpm workspaces"),
                           listOption("include", "PATTERN",
                                      "Take only these: `package` or `package#skill`, with `*` and `**`"),
                           listOption("exclude", "PATTERN", "Leave these out"),
                           flagOption("copy", "Copy the skills in place of linking into node_modules"),
                           flagOption("no-cleanup", "Keep skills that no package offers any more"),
                           flagOption("no-remote", "Leave declared git sources as they are"),
                           flagOption("f,force", "Install a skill although it holds hidden text"),
                           yesOption(), dryRunOption(), jsonOption(), offlineOption()},
               .examples = {{"skills sync -a claude-code -y", "Run after `npm install`"},
                            {"skills sync -r --exclude 'legacy-*'",
                             "Take the workspaces' packages too, but for some"}}},
      .run = runSync,
  };
}

}  // namespace skills

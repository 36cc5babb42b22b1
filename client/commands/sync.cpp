#include "client/commands/command.hpp"
#include "client/installer/installer.hpp"
#include "client/present/changes.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/workspace/workspace.hpp"

namespace skills {
namespace {

ExitCode runSync(UserSession& session, const Arguments& arguments) {
  session.yes = session.yes || hostAgent(session.environment);
  Workspace workspace(session, requireProjectScope(session.environment), Installer::Access::Write);
  Request request{.summary = "sync",
                  .force = arguments.has("force"),
                  .holdsBack = true,
                  .agreement = {.hooks = arguments.has("hooks")}};
  const std::vector<Error> failures = selectPackages(workspace,
                                                     {.agents = arguments.values("agent"),
                                                      .include = arguments.values("include"),
                                                      .exclude = arguments.values("exclude"),
                                                      .copy = arguments.has("copy"),
                                                      .hooks = arguments.has("hooks"),
                                                      .workspaces = arguments.has("recursive"),
                                                      .cleanUp = !arguments.has("no-cleanup"),
                                                      .remote = !arguments.has("no-remote")},
                                                     request);
  return presentChange(session, reconcile(workspace, request), failures);
}

}  // namespace

Command syncCommand() {
  return {
      .name = "sync",
      .aliases = {"experimental_sync"},
      .summary = "Install the skills that the project's npm packages ship",
      .description =
          "Links the skills of each installed dependency in `package.json` (its `SKILL.md`, else `skills/*` "
          "and `dist/skills/*`), and installs what a `skills` list there or in a dependency declares: "
          "`\"npm:PACKAGE\"`, a git source, or `{\"source\", \"skills\", \"ref\"}`.\n\n"
          "Removes what an earlier sync installed and no package offers any more. It never touches a skill "
          "that `add` or a person installed, and its skills stay out of `skills.json` and `skills.lock`.",
      .options = {agentOption(), flagOption("r,recursive", "Also read the npm and pnpm workspaces"),
                  listOption("include", "PATTERN",
                             "Take only these: `package` or `package#skill`, with `*` and `**`"),
                  listOption("exclude", "PATTERN", "Leave these out"),
                  flagOption("copy", "Copy the skills in place of linking into node_modules"),
                  flagOption("hooks", "Agree to the hooks in the skills' frontmatter"),
                  flagOption("no-cleanup", "Keep skills that no package offers any more"),
                  flagOption("no-remote", "Leave declared git sources as they are"),
                  flagOption("f,force", "Install a skill although it holds hidden text"), yesOption(),
                  dryRunOption(), verboseOption(), jsonOption(), offlineOption()},
      .examples = {{"skills sync -a claude-code -y", "Run after `npm install`"},
                   {"skills sync -r --exclude 'legacy-*'",
                    "Take the workspaces' packages too, but for some"}},
      .run = runSync};
}

}  // namespace skills

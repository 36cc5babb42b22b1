#include <fmt/format.h>

#include "client/commands/command.hpp"
#include "client/present/changes.hpp"
#include "client/present/usage.hpp"
#include "client/reconcile/reconcile.hpp"
#include "client/reconcile/select/select.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

ExitCode runProfile(UserSession& session, const Arguments& arguments) {
  const std::vector<std::string>& names = arguments.values("NAME");
  const bool resets = arguments.has("reset");
  if (resets ? !names.empty() : names.size() > 1 && contains(names, noProfile)) {
    throw Error(ExitCode::Usage, fmt::format("{} takes no other name", resets ? "--reset" : "`none`"),
                "leave one out");
  }
  const bool switches = resets || !names.empty();
  Workspace workspace(session, scopeOf(arguments, session.environment),
                      switches ? Installer::Access::Write : Installer::Access::Read);
  ProfileChoice& choice = workspace.profileChoice();
  if (!switches) {
    choice.requireKnown(workspace.profiles());
    presentProfiles(session.terminal, workspace);
    return ExitCode::Success;
  }
  Request request{
      .summary = "profile " + (resets ? "--reset" : join(names, " ")),
      .force = arguments.has("force"),
      .frozen = true,
      .isPersonal = workspace.scope().isProject(),
      .agreement = {arguments.values("mcp"), arguments.has("hooks")},
      .warnings = workspace.profiles().describeStrays(workspace.state().pointers(), workspace.files())};
  if (choice.isFromVariable()) {
    request.warnings.emplace_back("SKILLS_PROFILE is set, and the next command will follow that again");
  }
  choice.choose(resets ? std::nullopt : std::optional(names));
  choice.requireKnown(workspace.profiles());
  request.selections = selectProfiles(workspace);
  return presentChange(session, reconcile(workspace, request));
}

}  // namespace

Command profileCommand() {
  return {.name = "profile",
          .summary = "Switch between the named sets of skills.json",
          .description =
              "Turns on what the named profiles list, and parks what only the others list, in one "
              "transaction. What is in no profile is always on. Edits and consent are kept.\n\n"
              "The choice is yours, holds for this worktree, and changes no tracked file. "
              "`SKILLS_PROFILE` makes it for any command.",
          .positionals = {anyNumberOf("NAME", "A profile, or `none`; without any, they are listed")},
          .options = {globalOption(), flagOption("reset", "Go back to the defaults of skills.json"),
                      listOption("mcp", "SERVER", "Agree to these MCP servers of the profiles"),
                      flagOption("hooks", "Agree to the hooks of the profiles"),
                      flagOption("f,force", "Overwrite what is in the way, and keep a backup"), yesOption(),
                      dryRunOption(), verboseOption(), offlineOption(), jsonOption()},
          .examples = {{"skills profile", "See which there are, and which are on"},
                       {"skills profile frontend review", "Have these two on, and the others off"},
                       {"skills profile none", "Keep only what is always on"}},
          .run = runProfile};
}

}  // namespace skills

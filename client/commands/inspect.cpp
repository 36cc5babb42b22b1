#include "client/commands/command.hpp"
#include "client/doctor/doctor.hpp"
#include "client/installer/installer.hpp"
#include "client/present/reports.hpp"
#include "client/present/user_session.hpp"
#include "client/workspace/queries.hpp"
#include "client/workspace/workspace.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

ExitCode runList(UserSession& session, const Arguments& arguments) {
  if (arguments.has("agent")) {
    if (arguments.has("tree") || arguments.has("dir")) {
      throw Error(ExitCode::Usage, "-a shows what an agent loads, which takes no --tree and no --dir",
                  "leave one out");
    }
    return presentAgentViews(session, arguments.values("agent"), arguments.has("global"));
  }
  Workspace workspace(session, scopeOf(arguments, session.environment), Installer::Access::Read);
  presentInventory(session.terminal, workspace, arguments.has("tree"));
  return ExitCode::Success;
}

ExitCode runDiff(UserSession& session, const Arguments& arguments) {
  Workspace workspace(session, scopeOf(arguments, session.environment), Installer::Access::Read);
  const std::vector<std::string>& names = arguments.values("NAME");
  const std::vector<Named> selected = names.empty() ? allPlugins(workspace) : requireNamed(workspace, names);
  const bool upstream = arguments.has("upstream");
  presentDifferences(session.terminal,
                     upstream ? findUpstreamChanges(workspace, selected) : findEdits(workspace, selected),
                     upstream ? "An update would change nothing." : "Nothing was edited.");
  return ExitCode::Success;
}

ExitCode runVerify(UserSession& session, const Arguments& arguments) {
  Workspace workspace(session, scopeOf(arguments, session.environment), Installer::Access::Read);
  return presentVerification(session.terminal, workspace, verify(workspace));
}

ExitCode runInfo(UserSession& session, const Arguments& arguments) {
  Source source = parseSource(arguments.required("NAME"), session.environment);
  append(source.skills, arguments.values("skill"));
  presentPreview(session.terminal, previewPlugin(session, source, arguments.value("plugin").value_or("")),
                 arguments.has("all"));
  return ExitCode::Success;
}

}  // namespace

Command listCommand() {
  OptionSpec agent = agentOption();
  agent.help = "Show what these agents will really load, from both scopes, with the context cost";
  return {.name = "list",
          .aliases = {"ls"},
          .summary = "Show what is installed",
          .description =
              "Lists one scope by plugin, with the skills that another tool or a person put there marked as "
              "such.",
          .options = {globalOption(), folderOption(), std::move(agent),
                      flagOption("tree", "Show why each plugin is there"), jsonOption()},
          .examples = {{"skills list", "The project's skills"},
                       {"skills list -a codex", "What Codex loads when it starts here"},
                       {"skills list --tree", "Which plugin needs which"}},
          .run = runList};
}

Command diffCommand() {
  return {
      .name = "diff",
      .summary = "Show your edits, or what an update would bring",
      .positionals = {anyNumberOf("NAME", "A plugin, a source or a skill; all by default",
                                  Completion::InstalledName)},
      .options = {globalOption(), folderOption(),
                  flagOption("upstream", "Compare the installed version with the one that `update` takes"),
                  offlineOption(), jsonOption()},
      .examples = {{"skills diff pdf", "See what you changed since it was installed"},
                   {"skills diff pdf --upstream", "Read an upgrade before you take it"}},
      .run = runDiff};
}

Command verifyCommand() {
  return {.name = "verify",
          .summary = "Check offline that the files match the lock",
          .description =
              "Compares each installed file with `skills.lock`, and the lock with `skills.json`. With `-g` "
              "or `--dir` it compares with the records. Exit code 3 if anything differs.",
          .options = {globalOption(), folderOption(), jsonOption()},
          .examples = {{"skills verify", "Fail a CI job if the committed skills drift from the lock"}},
          .run = runVerify};
}

Command infoCommand() {
  return {.name = "info",
          .summary = "Show a plugin's versions, skills, files, trust and context cost",
          .description =
              "Reads the release that `add` would choose, and installs nothing. Token counts are estimates.",
          .positionals = {{.name = "NAME",
                           .help = "A plugin's name, or any source that `add` takes",
                           .completion = Completion::AvailablePlugin}},
          .options = {listOption("s,skill", "SKILL", "Show only these skills"),
                      valueOption("plugin", "PLUGIN", "Show this one of a repository's plugins"),
                      flagOption("all", "Show every version and file"), offlineOption(), jsonOption()},
          .examples = {{"skills info skill-quality-audit", "See what a plugin would bring"},
                       {"skills info obra/superpowers@brainstorming", "Look at one skill of a repository"}},
          .run = runInfo};
}

}  // namespace skills

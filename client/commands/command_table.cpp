
#include "client/cli/manual.hpp"
#include "client/commands/command.hpp"
#include "client/present/user_session.hpp"

namespace skills {
namespace {

ExitCode runManual(UserSession& session, const Arguments& arguments) {
  const Command program = publicPartOf(programCommand());
  presentFile(session.terminal, arguments.required("FORMAT") == "man" ? manPageOf(program, SKILLS_VERSION)
                                                                      : referenceOf(program));
  return ExitCode::Success;
}

}  // namespace

// Each is defined beside this file.
Command addCommand();
Command auditCommand();
Command initCommand();
Command syncCommand();
Command useCommand();
Command registryCommand();
Command browseCommand();
Command cacheCommand();
Command completeWordCommand();
Command completionsCommand();
Command configCommand();
Command diffCommand();
Command disableCommand();
Command doctorCommand();
Command enableCommand();
Command findCommand();
Command followCommand();
Command historyCommand();
Command undoCommand();
Command infoCommand();
Command installCommand();
Command listCommand();
Command manualCommand();
Command marketplaceCommand();
Command outdatedCommand();
Command patchCommand();
Command profileCommand();
Command removeCommand();
Command reviewCommand();
Command usageCommand();
Command agentsCommand();
Command launchCommand();
Command searchCommand();
Command updateCommand();
Command verifyCommand();

Command programCommand() {
  Command program{
      .name = "skills",
      .summary = "A package manager for Agent Skills",
      .options = {flagOption("v,version", "Print the version")},
      .examples = {
          {"skills browse", "Look through the marketplaces, and tick what to install"},
          {"skills add skill-quality-audit -a claude-code codex", "Install a plugin in this project"},
          {"skills add vercel-labs/agent-skills -g", "Install from a git repository for all projects"},
          {"skills update", "Upgrade what the project has installed"}}};
  const auto addSection = [&](const char* section, std::initializer_list<Command (*)()> commands) {
    for (const auto make : commands) {
      program.subcommands.emplace_back(make()).section = section;
    }
  };
  addSection("Install", {addCommand, installCommand, followCommand, updateCommand, removeCommand, listCommand,
                         outdatedCommand, diffCommand, patchCommand, syncCommand, useCommand, launchCommand});
  addSection("Fit the context", {usageCommand, profileCommand, disableCommand, enableCommand});
  addSection("Find", {browseCommand, searchCommand, findCommand, infoCommand});
  addSection("Check and repair", {doctorCommand, verifyCommand, reviewCommand, historyCommand, undoCommand});
  addSection("Write and publish", {initCommand, auditCommand, registryCommand});
  addSection("Set up", {marketplaceCommand, configCommand, agentsCommand, cacheCommand, completionsCommand,
                        completeWordCommand, manualCommand});

  return program;
}

Command publicPartOf(Command command, const std::string& path) {
  command.path = path;
  std::erase_if(command.options, [](const OptionSpec& option) { return option.hidden; });
  std::erase_if(command.subcommands, [](const Command& subcommand) { return subcommand.hidden; });
  for (Command& subcommand : command.subcommands) {
    subcommand = publicPartOf(subcommand, path + ' ' + subcommand.name);
  }
  return command;
}

/// The build makes the man page with this, and a test makes docs/reference/commands.md.
Command manualCommand() {
  return {.name = "__manual",
          .summary = "Print the manual",
          .positionals = {{.name = "FORMAT", .choices = {"man", "markdown"}}},
          .hidden = true,
          .run = runManual};
}

}  // namespace skills

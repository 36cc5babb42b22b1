#include "client/commands/command_table.hpp"

#include <utility>

namespace skills {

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
Command historyCommand();
Command undoCommand();
Command infoCommand();
Command installCommand();
Command listCommand();
Command manualCommand();
Command marketplaceCommand();
Command outdatedCommand();
Command removeCommand();
Command runtimesCommand();
Command searchCommand();
Command updateCommand();
Command verifyCommand();

namespace {

constexpr const char* installing = "Install";
constexpr const char* finding = "Find";
constexpr const char* maintaining = "Check and repair";
constexpr const char* publishing = "Write and publish";
constexpr const char* settingUp = "Set up";

CommandSpec programSpec() {
  return {
      .name = "skills",
      .summary = "A package manager for Agent Skills",
      .options = {flagOption("v,version", "Print the version")},
      .examples = {{"skills browse", "Look through the marketplaces, and tick what to install"},
                   {"skills add skill-quality-audit -a claude-code codex",
                    "Install a plugin in this project"},
                   {"skills add vercel-labs/agent-skills -g",
                    "Install from a git repository for all projects"},
                   {"skills update", "Upgrade what the project has installed"}},
  };
}

}  // namespace

Command programCommand() {
  Command program{.spec = programSpec()};
  const auto add = [&](const char* section, Command command) {
    command.section = section;
    program.subcommands.push_back(std::move(command));
  };

  // In the order of the help, with each section's commands together.
  add(installing, addCommand());
  add(installing, installCommand());
  add(installing, updateCommand());
  add(installing, removeCommand());
  add(installing, listCommand());
  add(installing, outdatedCommand());
  add(installing, diffCommand());
  add(installing, disableCommand());
  add(installing, enableCommand());
  add(installing, syncCommand());
  add(installing, useCommand());
  add(finding, browseCommand());
  add(finding, searchCommand());
  add(finding, findCommand());
  add(finding, infoCommand());
  add(maintaining, doctorCommand());
  add(maintaining, verifyCommand());
  add(maintaining, historyCommand());
  add(maintaining, undoCommand());
  add(publishing, initCommand());
  add(publishing, auditCommand());
  add(publishing, registryCommand());
  add(settingUp, marketplaceCommand());
  add(settingUp, configCommand());
  add(settingUp, runtimesCommand());
  add(settingUp, cacheCommand());
  add(settingUp, completionsCommand());
  add(settingUp, completeWordCommand());
  add(settingUp, manualCommand());

  return program;
}

CommandTree publicTreeOf(const Command& command, const std::string& path) {
  CommandTree tree{.path = path, .section = command.section, .spec = command.spec};
  std::erase_if(tree.spec.options, [](const OptionSpec& option) { return option.hidden; });
  for (const auto& subcommand : command.subcommands) {
    if (!subcommand.spec.hidden) {
      tree.subcommands.push_back(publicTreeOf(subcommand, path + ' ' + subcommand.spec.name));
    }
  }
  return tree;
}

}  // namespace skills

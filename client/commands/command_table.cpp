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
Command agentsCommand();
Command searchCommand();
Command updateCommand();
Command verifyCommand();

namespace {

constexpr const char* installingSection = "Install";
constexpr const char* findingSection = "Find";
constexpr const char* maintainingSection = "Check and repair";
constexpr const char* publishingSection = "Write and publish";
constexpr const char* settingUpSection = "Set up";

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
  add(installingSection, addCommand());
  add(installingSection, installCommand());
  add(installingSection, updateCommand());
  add(installingSection, removeCommand());
  add(installingSection, listCommand());
  add(installingSection, outdatedCommand());
  add(installingSection, diffCommand());
  add(installingSection, disableCommand());
  add(installingSection, enableCommand());
  add(installingSection, syncCommand());
  add(installingSection, useCommand());
  add(findingSection, browseCommand());
  add(findingSection, searchCommand());
  add(findingSection, findCommand());
  add(findingSection, infoCommand());
  add(maintainingSection, doctorCommand());
  add(maintainingSection, verifyCommand());
  add(maintainingSection, historyCommand());
  add(maintainingSection, undoCommand());
  add(publishingSection, initCommand());
  add(publishingSection, auditCommand());
  add(publishingSection, registryCommand());
  add(settingUpSection, marketplaceCommand());
  add(settingUpSection, configCommand());
  add(settingUpSection, agentsCommand());
  add(settingUpSection, cacheCommand());
  add(settingUpSection, completionsCommand());
  add(settingUpSection, completeWordCommand());
  add(settingUpSection, manualCommand());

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

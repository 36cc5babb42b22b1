#pragma once

#include <functional>
#include <vector>

#include "client/cli/arguments.hpp"
#include "client/cli/command_spec.hpp"
#include "support/error.hpp"
#include "support/json/json_fwd.hpp"

namespace skills {

class Session;

/// Each command is made by one function in its own file, and listed in "command_table.cpp".
/// Every command also takes `-C DIR` and `--help`.
struct Command {
  CommandSpec spec;
  /// Ends in failure by throwing an `Error`. With subcommands, this runs when none is named, and may be
  /// empty.
  std::function<ExitCode(Session&, const Arguments&)> run;
  std::vector<Command> subcommands;
  /// What stdout gets when `run` throws under `--json`. The error goes to stderr either way.
  std::function<Json(const Error&, const Arguments&)> jsonFailure;
  /// The heading that it is listed under.
  std::string section;
};

/// The options that commands share. The last four set the session's flags.
OptionSpec globalOption();   ///< -g, --global
OptionSpec folderOption();   ///< --dir DIR
OptionSpec agentOption();    ///< -a, --agent, --runtime AGENT…
OptionSpec yesOption();      ///< -y, --yes
OptionSpec dryRunOption();   ///< --dry-run
OptionSpec jsonOption();     ///< --json
OptionSpec offlineOption();  ///< --offline

}  // namespace skills

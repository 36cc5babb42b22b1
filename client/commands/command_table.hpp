#pragma once

#include <string>

#include "client/cli/syntax.hpp"
#include "client/commands/command.hpp"

namespace skills {

/// The program itself, with every command as a subcommand.
Command programCommand();
/// What the help, the manual and the completions show of a command: all but what is hidden.
CommandTree publicTreeOf(const Command& command, const std::string& path = "skills");

}  // namespace skills

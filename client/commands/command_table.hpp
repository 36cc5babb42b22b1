#pragma once

#include "client/commands/command.hpp"

namespace skills {

/// The program itself, with every command as a subcommand.
Command programCommand();

}  // namespace skills

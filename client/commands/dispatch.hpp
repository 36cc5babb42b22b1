#pragma once

#include <string>
#include <vector>

#include "support/error.hpp"
#include "support/process/environment.hpp"

namespace skills {

class Terminal;

/// Finds the command that `words` name, parses its arguments and runs it. Throws what the command throws.
ExitCode dispatch(std::vector<std::string> words, Environment environment, Terminal& terminal);

}  // namespace skills

#pragma once

#include <string>
#include <vector>

#include "support/environment.hpp"
#include "support/error.hpp"

namespace skills {

class Terminal;

/// Finds the command that `words` name, parses its arguments and runs it. Throws what the command throws.
ExitCode dispatch(std::vector<std::string> words, Environment environment, Terminal& terminal);

}  // namespace skills

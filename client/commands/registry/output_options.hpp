/// What `registry site` and `registry export` read from their arguments.
#pragma once

#include <string>
#include <string_view>

#include "client/cli/command.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// --out, which is required.
OptionSpec outputFolderOption(const std::string& valueName, const std::string& help);
/// --url, or "". Throws a `Usage` error for what cannot be published.
std::string publicUrlOf(const Arguments& arguments);

}  // namespace skills

#include "client/audit/tools.hpp"

#include <utility>

#include "support/error.hpp"

namespace skills::audit {

std::optional<ProcessResult> runTool(std::vector<std::string> arguments, const Environment& environment,
                                     std::string input) {
  ProcessRequest request{.arguments = std::move(arguments),
                         .environment = {environment.variables, "/"},
                         .input = std::move(input),
                         .timeout = std::chrono::minutes(2),
                         .detachFromTerminal = true};
  // These would have bash read a file, or change its options, before the check.
  for (const char* name : {"BASH_ENV", "ENV", "SHELLOPTS", "BASHOPTS"}) {
    request.environment.variables.erase(name);
  }
  try {
    ProcessResult result = runProcess(request);
    return result.timedOut ? std::nullopt : std::optional(std::move(result));
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace skills::audit

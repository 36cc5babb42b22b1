#include "client/commands/scope_arguments.hpp"

#include "support/error.hpp"

namespace skills {

Scope scopeOf(const Arguments& arguments, const Environment& environment) {
  const auto folder = arguments.value("dir");
  if (folder && arguments.has("global")) {
    throw Error(ExitCode::Usage, "--global and --dir name two different places", "keep one of them");
  }
  if (folder) {
    return directoryScope(environment, *folder);
  }
  return arguments.has("global") ? globalScope(environment) : requireProjectScope(environment);
}

}  // namespace skills

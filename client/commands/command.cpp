#include "client/commands/command.hpp"

namespace skills {

OptionSpec globalOption() {
  return flagOption("g,global", "Work on your home folder, not on the project");
}

OptionSpec folderOption() {
  return valueOption("dir", "DIR", "Work on this skills folder, which belongs to no agent",
                     Completion::Folder);
}

OptionSpec agentOption() {
  OptionSpec option =
      listOption("a,agent", "AGENT", "The agents to act on; `skills runtimes` lists them", Completion::Agent);
  option.aliases = {"runtime"};
  return option;
}

OptionSpec yesOption() {
  return flagOption("y,yes", "Ask no questions");
}

OptionSpec dryRunOption() {
  return flagOption("dry-run", "Show what would change, and change nothing");
}

OptionSpec verboseOption() {
  return flagOption("verbose", "Show every line of the plan, and fold no list");
}

OptionSpec jsonOption() {
  return flagOption("json", "Print the result as JSON");
}

OptionSpec offlineOption() {
  return flagOption("offline", "Use only what is cached");
}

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

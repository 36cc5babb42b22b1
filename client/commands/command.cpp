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

OptionSpec jsonOption() {
  return flagOption("json", "Print the result as JSON");
}

OptionSpec offlineOption() {
  return flagOption("offline", "Use only what is cached");
}

}  // namespace skills

#include "client/commands/command.hpp"

namespace skills {

OptionSpec globalOption() {
  return flagOption("g,global", "Work on your home folder, not on the project");
}

OptionSpec folderOption() {
  return valueOption("dir", "DIR", "Work on this skills folder, which belongs to no runtime",
                     Completion::Folder);
}

OptionSpec agentOption() {
  OptionSpec option = listOption("a,agent", "RUNTIME", "The runtimes to act on; `skills runtimes` lists them",
                                 Completion::Runtime);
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

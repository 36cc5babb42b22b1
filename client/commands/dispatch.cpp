#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "client/cli/manual.hpp"
#include "client/commands/command.hpp"
#include "client/installer/installer.hpp"
#include "client/parts/hooks/launcher_entries.hpp"
#include "client/present/user_session.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using Words = std::vector<std::string>;

/// Removes each of these flags from before a "--", and says whether there was one.
bool takeFlag(Words& words, const Words& spellings) {
  const auto end = std::ranges::find(words, "--");
  const auto kept =
      std::remove_if(words.begin(), end, [&](const std::string& word) { return contains(spellings, word); });
  const bool found = kept != end;
  words.erase(kept, end);
  return found;
}

void enterFolder(const std::string& name, Environment& environment) {
  const Path folder = realPath(environment.workingFolder / name);
  if (name.empty() || statusOf(folder).kind != FileKind::Folder) {
    throw Error(ExitCode::Usage,
                name.empty() ? "-C needs a folder" : fmt::format("-C: there is no folder {}", name),
                "write `-C DIR`, with a folder that exists");
  }
  environment.workingFolder = folder;
  environment.variables["PWD"] = folder;
}

/// As with git, each `-C` starts from the one before.
void takeFolderOptions(Words& words, Environment& environment) {
  for (auto word = words.begin(); word != words.end() && *word != "--";) {
    if (!word->starts_with("-C")) {
      ++word;
      continue;
    }
    const bool valueFollows = *word == "-C" && word + 1 != words.end();
    enterFolder(valueFollows ? word[1] : word->substr(word->starts_with("-C=") ? 3 : 2), environment);
    word = words.erase(word, word + (valueFollows ? 2 : 1));
  }
}

struct NamedCommand {
  const Command* command;
  std::string path;
};

Error unknownCommand(const NamedCommand& parent, const std::string& word) {
  Words names;
  for (const auto& subcommand : publicPartOf(*parent.command).subcommands) {
    names.push_back(subcommand.name);
    std::ranges::copy_if(subcommand.aliases, std::back_inserter(names),
                         [](const std::string& alias) { return alias.size() > 2; });
  }
  if (word.starts_with('-')) {
    return {ExitCode::Usage,
            fmt::format("`{}` needs a command before {}", parent.path, word.substr(0, word.find('='))),
            fmt::format("options follow the command; `{} --help` lists the commands", parent.path)};
  }
  return {ExitCode::Usage, fmt::format("`{}` has no command `{}`", parent.path, word),
          fmt::format("{}`{} --help` lists the commands", didYouMean(word, names), parent.path)};
}

/// Removes the words that name the command.
NamedCommand takeCommand(const Command& program, Words& words) {
  NamedCommand named{&program, program.name};
  while (!words.empty() && !named.command->subcommands.empty()) {
    const Command* next = findIf(named.command->subcommands,
                                 [&](const Command& command) { return isCalled(command, words.front()); });
    if (next == nullptr) {
      if (named.command->run && (words.front().starts_with('-') || !named.command->positionals.empty())) {
        break;
      }
      throw unknownCommand(named, words.front());
    }
    named = {next, named.path + ' ' + next->name};
    words.erase(words.begin());
  }
  return named;
}

Error missingSubcommand(const NamedCommand& named) {
  const Words names = mapped(publicPartOf(*named.command).subcommands, &Command::name);
  return {ExitCode::Usage, fmt::format("`{}` needs a command: {}", named.path, join(names, ", ")),
          fmt::format("see `{} --help`", named.path)};
}

ExitCode runCommand(const Command& command, const Arguments& arguments, Environment environment,
                    Terminal& terminal) {
  UserSession session(std::move(environment), terminal);
  session.typed = arguments.values("SOURCE");
  append(session.typed, arguments.values("mirror"));
  session.offline = arguments.has("offline");
  session.yes = arguments.has("yes");
  session.dryRun = arguments.has("dry-run");
  session.verbose = arguments.has("verbose");
  if (arguments.has("json")) {
    terminal.reserveOutput();
  }
  try {
    // What a hook runs must not fail, and says one line at most.
    if (!arguments.has("auto")) {
      recoverInterrupted(session.environment, terminal);
    }
    return command.run(session, arguments);
  } catch (const Error& failure) {
    if (terminal.wantsJson() && command.jsonFailure) {
      presentJson(terminal, command.jsonFailure(failure));
    }
    throw;
  }
}

}  // namespace

ExitCode dispatch(Words words, Environment environment, Terminal& terminal) {
  takeFolderOptions(words, environment);
  if (!words.empty() && (words.front() == "-v" || words.front() == "--version")) {
    presentLine(terminal, SKILLS_VERSION);
    return ExitCode::Success;
  }
  // Every hook asks this first, so it does not wait for the table of commands.
  if (words == Words{"run", "--ready"}) {
    presentLine(terminal, launcherReady);
    return ExitCode::Success;
  }
  bool wantsHelp = takeFlag(words, {"-h", "--help"}) || words.empty();
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    wantsHelp = true;
  }

  const Command program = programCommand();
  const NamedCommand named = takeCommand(program, words);
  if (wantsHelp) {
    presentLines(terminal,
                 helpOf(publicPartOf(*named.command, named.path), terminal.columns().value_or(100)));
    return ExitCode::Success;
  }
  if (!named.command->run) {
    throw missingSubcommand(named);
  }
  return runCommand(*named.command, parseArguments(*named.command, named.path, words), std::move(environment),
                    terminal);
}

}  // namespace skills

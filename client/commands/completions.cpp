#include <fmt/format.h>

#include "client/agents/agent_table.hpp"
#include "client/cli/completion.hpp"
#include "client/commands/command.hpp"
#include "client/installer/installer.hpp"
#include "client/present/user_session.hpp"
#include "client/workspace/workspace.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t mostSuggestedPlugins = 200;
constexpr std::size_t longestSuggestionNote = 70;

using Suggestions = std::vector<Suggestion>;

/// A shell puts a completion on the command line as it is, so a name from outside must mean nothing to it.
bool isPlainWord(std::string_view word) {
  return shellQuote(word) == word;
}

Scope scopeAt(const CompletionPoint& point, Environment environment) {
  std::optional<Scope> chosen;
  for (const auto& [option, value] : point.options) {
    if (option == "-C") {
      environment.workingFolder = environment.resolve(value);
    } else if (option == "-g") {
      chosen = globalScope(environment);
    } else if (option == "--dir") {
      chosen = directoryScope(environment, value);
    }
  }
  return chosen ? *chosen : findProjectScope(environment).value_or(globalScope(environment));
}

void suggestInstalled(Suggestions& suggestions, UserSession& session, const CompletionPoint& point) {
  const Workspace workspace(session, scopeAt(point, session.environment), Installer::Access::Read);
  for (const LockedPlugin& plugin : workspace.plugins()) {
    suggestions.push_back({plugin.name, "plugin " + plugin.revision()});
    for (const auto& skill : plugin.skills()) {
      if (skill.name != plugin.name) {
        suggestions.push_back({skill.name, "skill of " + plugin.name});
      }
    }
  }
}

void suggestAvailable(Suggestions& suggestions, UserSession& session, const std::string& typed) {
  const std::size_t atSign = typed.find('@');
  for (const auto& listing :
       session.sources().search({.words = typed.substr(0, atSign), .limit = mostSuggestedPlugins})) {
    suggestions.push_back(
        {listing.name + (atSign == std::string::npos ? "" : '@' + listing.marketplace), listing.description});
  }
}

void suggestByKind(Suggestions& suggestions, UserSession& session, const CompletionPoint& point) {
  if (point.kind == Completion::Agent) {
    for (const Agent& agent : agentTable()) {
      suggestions.push_back({std::string(agent.key), std::string(agent.name)});
    }
  } else if (point.kind == Completion::Marketplace) {
    for (const auto& marketplace : session.sources().marketplaces()) {
      suggestions.push_back({marketplace.spec.name, std::string(describe(marketplace.trust))});
    }
  } else if (point.kind == Completion::InstalledName) {
    suggestInstalled(suggestions, session, point);
  } else if (point.kind == Completion::AvailablePlugin) {
    suggestAvailable(suggestions, session, point.typed);
  }
}

ExitCode runComplete(UserSession& session, const Arguments& arguments) {
  // A press of Tab must never wait for the network.
  session.offline = true;
  const CompletionPoint point = locateCursor(publicPartOf(programCommand()), arguments.values("WORD"));
  const bool isPath = point.kind == Completion::AvailablePlugin && point.typed.find_first_of("./~") == 0;
  if (isPath || point.kind == Completion::Path || point.kind == Completion::Folder) {
    presentLine(session.terminal, point.kind == Completion::Folder ? "folders" : "files");
    return ExitCode::Success;
  }
  Suggestions suggestions;
  suggestByKind(suggestions, session, point);
  // The command would take such a name for an option.
  std::erase_if(suggestions, [](const Suggestion& name) { return name.word.starts_with('-'); });
  suggestions.insert(suggestions.begin(), point.suggestions.begin(), point.suggestions.end());
  presentLine(session.terminal, "words");
  for (const auto& [word, description] : suggestions) {
    if (word.starts_with(point.typed) && isPlainWord(word)) {
      presentLine(session.terminal, fmt::format("{}{}\t{}", point.lead, word,
                                                shorten(printableLine(description), longestSuggestionNote)));
    }
  }
  return ExitCode::Success;
}

ExitCode runCompletions(UserSession& session, const Arguments& arguments) {
  presentFile(session.terminal, completionScript(arguments.required("SHELL")));
  return ExitCode::Success;
}

}  // namespace

Command completionsCommand() {
  return {
      .name = "completions",
      .summary = "Print the completion script for a shell",
      .description =
          "The script completes commands, options, agents, marketplaces and the names of plugins. It reads "
          "cached catalogues only, and never the network. The .deb package installs all three scripts.",
      .positionals = {{.name = "SHELL", .help = "The shell", .choices = {"bash", "zsh", "fish"}}},
      .examples = {{"skills completions bash > ~/.local/share/bash-completion/completions/skills",
                    "Install it for bash"},
                   {"skills completions zsh > ~/.zfunc/_skills",
                    "Install it for zsh, with that folder in `fpath`"},
                   {"skills completions fish > ~/.config/fish/completions/skills.fish",
                    "Install it for fish"}},
      .run = runCompletions};
}

Command completeWordCommand() {
  return {.name = "__complete",
          .summary = "Answer a completion script",
          .positionals = {{.name = "WORD", .count = PositionalSpec::Count::Any}},
          .hidden = true,
          .run = runComplete};
}

}  // namespace skills

#include "client/commands/command.hpp"

#include "client/agents/agent_table.hpp"
#include "client/present/changes.hpp"
#include "client/present/setup.hpp"
#include "client/present/user_session.hpp"
#include "client/reconcile/recall.hpp"
#include "client/workspace/lock/lock.hpp"
#include "client/workspace/manifest.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {

OptionSpec globalOption() {
  return flagOption("g,global", "Work on your home folder, not on the project");
}

OptionSpec localOption() {
  return flagOption("local", "Only for you in this repository and its worktrees; no tracked file changes");
}

OptionSpec folderOption() {
  return valueOption("dir", "DIR", "Work on this skills folder, which belongs to no agent",
                     Completion::Folder);
}

OptionSpec agentOption() {
  OptionSpec option =
      listOption("a,agent", "AGENT", "The agents to act on; `skills runtimes` lists them", Completion::Agent);
  option.aliases = {"runtime"};
  option.respell = agentKeyOf;
  return option;
}

OptionSpec yesOption() {
  return flagOption("y,yes", "Ask no questions");
}

OptionSpec dryRunOption() {
  return flagOption("dry-run", "Show what would change, and change nothing");
}

OptionSpec verboseOption() {
  return flagOption("verbose", "Show every part and place of the plan, and fold no list");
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
  if (arguments.has("local") && (folder || arguments.has("global"))) {
    throw Error(ExitCode::Usage, "--local is about a project, so it takes no -g and no --dir",
                "leave one out");
  }
  if (folder) {
    return directoryScope(environment, *folder);
  }
  return arguments.has("global") ? globalScope(environment) : requireProjectScope(environment);
}

bool suggestMarketplaces(UserSession& session, const std::string& words) {
  if (session.mayAsk() && session.terminal.columns() && !session.offline && !session.dryRun) {
    return offerSuggestions(session, words);
  }
  presentSuggestions(session.terminal, suggestionsFor(session, words));
  return false;
}

OptionSpec modelOption() {
  return valueOption("model", "MODEL",
                     "With one -a, size the agent's list for this model, and not its usual one");
}

std::string modelOf(const Arguments& arguments) {
  const std::vector<std::string>& agents = arguments.values("agent");
  if (arguments.has("model") && (agents.size() != 1 || agents.front() == "*")) {
    throw Error(ExitCode::Usage, "--model is about one agent",
                "name it, as in `-a claude-code --model claude-sonnet-4-5`");
  }
  return arguments.value("model").value_or("");
}

bool recallIn(UserSession& session, const Scope& scope, RecallOptions options) {
  options.onApplied = [&session, also = options.onApplied](const Reconciled& result) {
    presentApplied(session, result);
    if (also) {
      also(result);
    }
  };
  const std::vector<std::string> sentences = recall(session, scope, options);
  for (const std::string& sentence : sentences) {
    session.user.warn(sentence + "; restart your agents");
  }
  return !sentences.empty();
}

OptionSpec recursiveOption() {
  return flagOption("r,recursive", "Also do it for every skills.json below this folder");
}

std::vector<Scope> scopesOf(const Arguments& arguments, UserSession& session) {
  const Scope scope = scopeOf(arguments, session.environment);
  if (!scope.isProject() && arguments.has("recursive")) {
    throw Error(ExitCode::Usage, "-r is about projects, so it takes no -g and no --dir", "leave one out");
  }
  std::vector<Scope> below = scope.isProject() ? projectsBelow(session.environment) : std::vector<Scope>();
  if (!arguments.has("recursive")) {
    if (!below.empty()) {
      const auto folders =
          mapped(below, [&](const Scope& each) { return session.environment.display(each.root); });
      session.user.note("Passed over, as -r was not given: the skills.json in " + foldedList(folders, 5) +
                        ".");
    }
    return {scope};
  }
  const auto holds = [&](std::string_view name) { return statusOf(scope.root / name).exists(); };
  if (below.empty() || holds(manifestFileName) || holds(lockFileName) || holds("skills-lock.json")) {
    below.insert(below.begin(), scope);
  }
  return below;
}

std::vector<Error> forEachScope(const Arguments& arguments, UserSession& session,
                                const std::vector<Scope>& scopes,
                                const std::function<void(const Scope&)>& visit) {
  std::vector<Error> failures;
  for (const Scope& scope : scopes) {
    if (!arguments.has("recursive")) {
      visit(scope);
      continue;
    }
    const std::string file = session.environment.display(scope.root / manifestFileName);
    session.user.note(file + ":");
    try {
      visit(scope);
    } catch (const Error& error) {
      failures.push_back(error.within(file));
    }
  }
  return failures;
}

}  // namespace skills

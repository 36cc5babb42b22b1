#include "client/agents/destinations.hpp"
#include "client/browse/browser.hpp"
#include "client/commands/command.hpp"
#include "client/commands/scope_arguments.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

ExitCode runBrowse(Session& session, const Arguments& arguments) {
  const Environment& environment = session.environment;
  const bool hasScope = arguments.has("dir") || findProjectScope(environment);
  const Scope scope = hasScope ? scopeOf(arguments, environment) : globalScope(environment);
  const auto agents = expandAgents(arguments.values("agent"), scope, environment);
  if (!session.terminal.interactive() || !session.terminal.columns()) {
    throw Error(ExitCode::Usage, "`skills browse` needs a terminal",
                "in a script, use `skills search`, `skills info` and `skills add`");
  }
  browse(session, {.scope = scope,
                   .query = {.words = join(arguments.values("WORD"), " "),
                             .category = arguments.value("category").value_or(""),
                             .marketplace = arguments.value("marketplace").value_or("")},
                   .agents = agents});
  return ExitCode::Success;
}

}  // namespace

Command browseCommand() {
  OptionSpec agents = agentOption();
  agents.help = "Install for these agents";
  return {
      .spec = {.name = "browse",
               .summary = "Search, preview, install and upgrade plugins in a full-screen view",
               .description =
                   "Type to search, tick plugins with Space, and press Enter to see the plan. Nothing "
                   "changes until you confirm it. Outside a git repository, it works on the global scope.",
               .positionals = {{.name = "WORD",
                                .count = PositionalSpec::Count::Any,
                                .help = "Start with this search"}},
               .options = {globalOption(), folderOption(), agents,
                           valueOption("category", "NAME", "Start with only this category"),
                           valueOption("marketplace", "NAME", "Start with only this marketplace",
                                       Completion::Marketplace),
                           offlineOption(), dryRunOption()},
               .examples = {{"skills browse", "Look through every marketplace"},
                            {"skills browse pdf -g -a claude-code",
                             "Find a plugin to install for all projects"}}},
      .run = runBrowse,
  };
}

}  // namespace skills

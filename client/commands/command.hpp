#pragma once

#include <functional>
#include <string>
#include <vector>

#include "client/agents/destinations.hpp"
#include "client/cli/command.hpp"
#include "client/present/user_session.hpp"
#include "support/error.hpp"
#include "support/json/json_fwd.hpp"
#include "support/process/environment.hpp"

namespace skills {

class Terminal;
struct RecallOptions;

/// The options that commands share. The last five set the session's flags.
OptionSpec globalOption();   ///< -g, --global
OptionSpec localOption();    ///< --local
OptionSpec folderOption();   ///< --dir DIR
OptionSpec agentOption();    ///< -a, --agent, --runtime AGENT…
OptionSpec yesOption();      ///< -y, --yes
OptionSpec dryRunOption();   ///< --dry-run
OptionSpec verboseOption();  ///< --verbose
OptionSpec jsonOption();     ///< --json
OptionSpec offlineOption();  ///< --offline

/// The scope that `-g` or `--dir` names, else the project's. Throws a `Usage` error outside git.
Scope scopeOf(const Arguments& arguments, const Environment& environment);

OptionSpec modelOption();  ///< --model MODEL
/// Empty without that option. Throws a `Usage` error unless `-a` names the one agent that it is for.
std::string modelOf(const Arguments& arguments);

OptionSpec recursiveOption();  ///< -r, --recursive
/// That scope or, with `-r`, the project and those below the working folder. Without `-r` it mentions those.
std::vector<Scope> scopesOf(const Arguments& arguments, UserSession& session);
/// With `-r`, says which project is next, and goes on after an error. Returns those errors.
std::vector<Error> forEachScope(const Arguments& arguments, UserSession& session,
                                const std::vector<Scope>& scopes,
                                const std::function<void(const Scope&)>& visit);

/// Runs a recall, and says what it did. Returns whether it changed anything.
bool recallIn(UserSession& session, const Scope& scope, RecallOptions options);

/// Offers well-known marketplaces or, with nobody to ask, names them. Returns whether one was added.
bool suggestMarketplaces(UserSession& session, const std::string& words);

/// The program itself, with every command as a subcommand.
Command programCommand();
/// What the help, the manual and the completions show of a command: all but what is hidden.
Command publicPartOf(Command command, const std::string& path = "skills");

/// Finds the command that `words` name, parses its arguments and runs it. Throws what the command throws.
ExitCode dispatch(std::vector<std::string> words, Environment environment, Terminal& terminal);

}  // namespace skills

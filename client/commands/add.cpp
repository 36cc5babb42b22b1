#include "client/operations/add.hpp"

#include <fmt/format.h>

#include "client/agents/host_agent.hpp"
#include "client/commands/add_report.hpp"
#include "client/commands/command.hpp"
#include "client/commands/scope_arguments.hpp"
#include "client/operations/install.hpp"
#include "client/operations/restore_checks.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

AddOptions addOptionsOf(const Arguments& arguments, const Environment& environment) {
  AddOptions options{.skills = arguments.values("skill"),
                     .plugins = arguments.values("plugin"),
                     .servers = arguments.values("mcp"),
                     .agents = arguments.values("agent"),
                     .as = arguments.value("as").value_or(""),
                     .copy = arguments.has("copy"),
                     .fullDepth = arguments.has("full-depth"),
                     .link = arguments.has("link")};
  for (const std::string& text : arguments.values("SOURCE")) {
    options.sources.push_back(parseSource(text, environment));
  }
  for (const std::string& subagent : arguments.values("subagent")) {
    options.agents.push_back(subagent == "root" || subagent == "." ? "eve" : "eve:" + subagent);
  }
  if (arguments.has("all")) {
    if (options.skills.empty()) {
      options.skills = {"*"};
    }
    if (options.agents.empty() && !arguments.has("dir")) {
      options.agents = {"*"};
    }
  }
  return options;
}

ExitCode runAdd(Session& session, const Arguments& arguments) {
  if (arguments.values("SOURCE").empty()) {
    throw Error(
        ExitCode::Usage, "name what to add",
        "as in `skills add owner/repo -a codex`; the source comes before -a and -s, which take every word "
        "after them");
  }
  const AddOptions options = addOptionsOf(arguments, session.environment);
  if (arguments.has("list")) {
    printOffers(session, options);
    return ExitCode::Success;
  }
  session.yes = session.yes || arguments.has("all") || hostAgent(session.environment);
  const Scope scope = scopeOf(arguments, session.environment);
  if (options.link && scope.kind == Scope::Kind::Project) {
    throw Error(ExitCode::Usage,
                "a project holds real copies, since a link would not work in a teammate's clone",
                "use --link with -g or --dir");
  }
  std::vector<std::string> names;
  for (const Source& source : options.sources) {
    names.push_back(isLocal(source) ? arguments.values("SOURCE").at(names.size()) : source.text());
  }

  Workspace workspace(session, scope, Installer::Access::Write);
  Change change(workspace, "add " + join(names, " "), Request::Edits::Replace);
  change.force = arguments.has("force");
  const Added added = addPlugins(change, options);
  const Proposal proposal = commit(change);
  if (session.json) {
    session.terminal.json(addedToJson(change, proposal, added));
  } else if (proposal.plan.changesAnything && !session.dryRun) {
    printInvocations(change, added);
  }
  if (added.unmatched.empty()) {
    return ExitCode::Success;
  }
  session.terminal.error(
      Error(ExitCode::Refused, "skipped, as there is no such skill: " + join(added.unmatched, ", "),
            fmt::format("`skills add {} --list` shows the names", shellQuote(names.front()))));
  return ExitCode::Refused;
}

ExitCode runInstall(Session& session, const Arguments& arguments) {
  if (!arguments.values("SOURCE").empty()) {
    if (arguments.has("frozen")) {
      throw Error(ExitCode::Usage, "--frozen changes no lock, so it cannot add a source",
                  "leave out one of the two");
    }
    return runAdd(session, arguments);
  }
  for (const char* option : {"global", "dir", "skill", "plugin", "as", "list", "all", "link"}) {
    if (arguments.has(option)) {
      throw Error(ExitCode::Usage, fmt::format("--{} needs a source", option),
                  "name one, or leave the option out to install what skills.json asks for");
    }
  }
  if (arguments.has("agent")) {
    session.terminal.warn("-a is ignored: skills.json says which agents the project installs for");
  }
  Workspace workspace(session, requireProjectScope(session.environment), Installer::Access::Write,
                      arguments.has("frozen") ? Workspace::Conflicts::Refuse : Workspace::Conflicts::Accept);
  Change change(workspace, "install", Request::Edits::Restore);
  change.force = arguments.has("force");
  change.frozen = arguments.has("frozen");
  installProject(change, arguments.values("mcp"));
  if (change.families().empty() && !session.manifest()->exists()) {
    session.terminal.note("This project has no skills.json yet: `skills add SOURCE` starts one.");
  }
  Proposal proposal = propose(change);
  checkRestores(change, proposal);
  proposal = carryOut(change, std::move(proposal));
  if (session.json) {
    session.terminal.json(proposalToJson(change, proposal));
  }
  return ExitCode::Success;
}

OptionSpec hidden(OptionSpec option) {
  option.hidden = true;
  return option;
}

std::vector<OptionSpec> addOptionSpecs() {
  return {globalOption(), folderOption(), agentOption(),
          listOption("s,skill", "SKILL", "Only these skills, by name, folder or path; '*' for all"),
          listOption("plugin", "PLUGIN", "These plugins of a repository that holds several"),
          listOption("mcp", "SERVER", "Set up these MCP servers of the plugin"),
          valueOption("as", "NAME", "Install the one chosen skill under this name"),
          flagOption("l,list", "Show what the source offers, and install nothing"),
          flagOption("all", "The same as -s '*' -a '*' -y"),
          flagOption("copy", "With -g, make a real copy for every agent instead of links"),
          flagOption("link", "With -g or --dir, link to the folder so that edits show at once"),
          flagOption("full-depth", "Look for skills in every folder, also below other skills"),
          listOption("subagent", "NAME", "Install for these subagents of Eve"),
          // `npx skills` takes it for telemetry, of which there is none here.
          hidden(valueOption("metadata", "JSON", "Ignored")),
          flagOption("f,force",
                     "Overwrite what is in the way, take a name from its owner, and accept hidden text"),
          yesOption(), dryRunOption(), offlineOption(), jsonOption()};
}

PositionalSpec sourcePositional() {
  return {.name = "SOURCE",
          .count = PositionalSpec::Count::Any,
          .help = "A plugin (name, name@^1.2, name@marketplace), owner/repo, a URL, or a ./folder",
          .completion = Completion::AvailablePlugin};
}

Json failedRows(const Error& error, const Arguments& /*arguments*/) {
  return Json::array({{{"status", "failed"}, {"error", error.what()}}});
}

}  // namespace

Command addCommand() {
  return {
      .spec =
          {.name = "add",
           .aliases = {"a"},
           .summary = "Install plugins or skills",
           .description =
               "Resolves each source and its dependencies, verifies them, and installs them in one "
               "transaction. In a project, `skills.json` and `skills.lock` are kept in step.\n\n"
               "A bare name follows the newest release, and a version pins. Adding an installed plugin again "
               "keeps its range, ref and agents unless you name others; `name@*` clears the range.",
           .positionals = {sourcePositional()},
           .options = addOptionSpecs(),
           .examples = {{"skills add skill-quality-audit -a claude-code codex",
                         "Install a plugin for two agents"},
                        {"skills add pdf@^1.2 -g", "Follow a range, for all of your projects"},
                        {"skills add owner/repo -s review", "Take one skill from a repository on GitHub"},
                        {"skills add --link ./my-skill -g", "Try a skill while you write it"}}},
      .run = runAdd,
      .jsonFailure = failedRows};
}

Command installCommand() {
  std::vector<OptionSpec> options{
      flagOption("frozen", "Fail if the manifest and the lock disagree, and change neither")};
  for (OptionSpec& option : addOptionSpecs()) {
    const std::vector<std::string> alsoWithoutSource{"mcp", "force", "yes", "dry-run", "offline", "json"};
    options.push_back(contains(alsoWithoutSource, option.name) ? option : hidden(option));
  }
  return {
      .spec =
          {.name = "install",
           .aliases = {"i", "experimental_install"},
           .summary = "Make the project match skills.json and skills.lock",
           .description =
               "Restores what the lock pins, byte for byte, and resolves only what the manifest changed. "
               "Whatever it displaces that does not match the lock is backed up. Merge markers in either "
               "file "
               "are resolved from both sides.\n\nWith a source, it is `skills add`, and takes its options.",
           .positionals = {sourcePositional()},
           .options = std::move(options),
           .examples = {{"skills install", "Set up a fresh clone, or catch up after a pull"},
                        {"skills install --frozen", "The same in CI"},
                        {"skills install --mcp github", "Agree to an MCP server that the project names"}}},
      .run = runInstall,
      .jsonFailure = failedRows};
}

}  // namespace skills

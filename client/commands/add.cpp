#include <fmt/format.h>

#include "client/commands/installing.hpp"
#include "client/installer/installer.hpp"
#include "client/present/changes.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/sources/source.hpp"
#include "client/workspace/workspace.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// One for each source and plugin.
std::vector<Selection> selectionsOf(const Arguments& arguments, const Environment& environment) {
  Selection common{
      .skills = arguments.values("skill"),
      .except = arguments.values("except"),
      .servers = arguments.values("mcp"),
      .agents = arguments.values("agent"),
      .fullDepth = arguments.has("full-depth"),
      .copy = arguments.has("copy"),
      .link = arguments.has("link"),
      .layout = parseLayout(arguments.value("layout").value_or("")).value_or(PluginLayout::Unset)};
  if (arguments.has("hooks") && arguments.has("no-hooks")) {
    throw Error(ExitCode::Usage, "--hooks contradicts --no-hooks", "leave out one of them");
  }
  if (arguments.has("hooks") || arguments.has("no-hooks")) {
    common.hooks = arguments.has("hooks");
  }
  for (const std::string& word : arguments.values("as")) {
    const std::size_t sign = word.rfind('=');
    const bool namesOld = sign != std::string::npos;
    if (sign == 0 || word.empty() || word.ends_with('=') ||
        !common.renames.emplace(namesOld ? word.substr(0, sign) : "*", word.substr(namesOld ? sign + 1 : 0))
             .second) {
      throw Error(ExitCode::Usage, fmt::format("--as `{}` does not give one skill one name", word),
                  "write `--as OLD=NEW` once for each skill");
    }
  }
  common.widensSubagents = arguments.has("wider-subagents");
  for (const std::string& word : arguments.values("set")) {
    if (word.find('=') == std::string::npos || word.starts_with('=')) {
      // The word is not repeated, in case it is a secret.
      throw Error(ExitCode::Usage, "--set takes an option and its value", "write `--set KEY=VALUE`");
    }
    common.options[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  }
  for (const std::string& subagent : arguments.values("subagent")) {
    common.agents.push_back(subagent == "root" || subagent == "." ? "eve" : "eve:" + subagent);
  }
  if (arguments.has("all") && common.skills.empty()) {
    common.skills = {"*"};
  }
  if (arguments.has("all") && common.agents.empty() && !arguments.has("dir")) {
    common.agents = {"*"};
  }
  std::vector<Selection> selections;
  for (const std::string& text : arguments.values("SOURCE")) {
    common.source = parseSource(text, environment);
    common.key = common.source.kind->local ? text : common.source.text();
    // A marketplace's plugin is one already.
    const bool narrowed = arguments.has("plugin") && !common.source.kind->hasVersions;
    for (const std::string& plugin : narrowed ? arguments.values("plugin") : std::vector<std::string>{""}) {
      Selection& selection = selections.emplace_back(common);
      selection.nameInSource = plugin;
      append(selection.skills, common.source.skills);
    }
  }
  return selections;
}

std::vector<std::string> profilesOf(const Arguments& arguments) {
  if (arguments.has("profile") && (arguments.has("local") || arguments.has("dir") || arguments.has("from"))) {
    throw Error(ExitCode::Usage,
                "a profile is a part of skills.json, so --profile takes no --local, --dir or --from",
                "leave one out");
  }
  for (const std::string& name : arguments.values("profile")) {
    if (const std::string objection = objectionToProfileName(name); !objection.empty()) {
      throw Error(ExitCode::Usage, printableLine(fmt::format("`{}` {}", name, objection)),
                  "give the profile another name");
    }
  }
  return arguments.values("profile");
}

ExitCode addSelections(UserSession& session, const Arguments& arguments,
                       const std::vector<Selection>& selections) {
  const Scope scope = scopeOf(arguments, session.environment);
  if (arguments.has("link") && scope.isProject()) {
    throw Error(ExitCode::Usage,
                "a project holds real copies, since a link would not work in a teammate's clone",
                "use --link with -g or --dir");
  }
  std::vector<std::string> names;
  for (const Selection& selection : selections) {
    addOnce(names, selection.key);
  }
  Workspace workspace(session, scope, Installer::Access::Write);
  Request request{.summary = "add " + join(names, " "),
                  .edits = Edits::Replace,
                  .force = arguments.has("force"),
                  .isPersonal = arguments.has("local"),
                  .profiles = profilesOf(arguments)};
  const bool isFirst = session.mayAsk() && workspace.installer().history().empty();
  const std::vector<std::string> unmatched = selectAdditions(workspace, selections, request);
  settleIgnoring(workspace, arguments, true);
  presentAdded(session, workspace, reconcile(workspace, request), unmatched);
  if (isFirst) {
    offerToFollow(session, workspace);
  }
  if (unmatched.empty()) {
    return ExitCode::Success;
  }
  return presentFailures(
      session.terminal, {{ExitCode::Refused, "skipped, as there is no such skill: " + join(unmatched, ", "),
                          fmt::format("`skills add {} --list` shows the names", shellQuote(names.front()))}});
}

bool isUnknownName(UserSession& session, const Selection& selection) {
  try {
    return selection.source.kind->hasVersions && !session.sources().offers(selection.source);
  } catch (const Error&) {
    return false;
  }
}

/// For a name that no plugin has. Returns whether the user has changed what it leads to.
bool offerWayOn(UserSession& session, Selection& selection) {
  const std::string name = selection.source.location;
  const auto holders = filtered(
      session.sources().search({.words = name, .marketplace = selection.source.marketplace, .limit = 200}),
      [&](const Listing& listing) { return contains(listing.skills, name); });
  if (holders.empty()) {
    return selection.source.marketplace.empty() && !session.terminal.wantsJson() &&
           suggestMarketplaces(session, name);
  }
  const auto choices = mapped(holders, [](const Listing& each) {
    return Choice{each.name + "@" + each.marketplace, each.description};
  });
  if (!session.mayAsk() || !selection.skills.empty() ||
      (choices.size() == 1 &&
       !session.user.confirm(
           fmt::format("`{}` is a skill of {}. Install it from there?", name, choices.front().label),
           true))) {
    return false;
  }
  const Listing& holder =
      holders[choices.size() == 1
                  ? 0
                  : session.user.pickOne(fmt::format("Install the skill `{}` from which plugin?", name),
                                         choices)];
  selection.source = sourceOf({holder.name, holder.marketplace, selection.source.range});
  selection.key = selection.source.text();
  selection.skills = {name};
  return true;
}

}  // namespace

void settleIgnoring(Workspace& workspace, const Arguments& arguments, bool mayAsk) {
  Session& session = workspace.session();
  if (arguments.has("gitignore") &&
      (!workspace.scope().isProject() || arguments.has("local") || arguments.has("frozen"))) {
    throw Error(ExitCode::Usage, "--gitignore changes the project's skills.json",
                "leave out -g, --dir, --local and --frozen");
  }
  const bool isOpen = mayAsk && session.mayAsk() && !session.dryRun && workspace.scope().isProject() &&
                      !arguments.has("local") && !session.manifest()->exists();
  if (arguments.has("gitignore") ||
      (isOpen &&
       session.user.confirm("Have git ignore the installed files, and commit only skills.json and the lock?",
                            true))) {
    workspace.startIgnoring();
  }
}

ExitCode runAdd(UserSession& session, const Arguments& arguments) {
  profilesOf(arguments);
  if (arguments.has("from")) {
    return runMove(session, arguments);
  }
  if (arguments.values("SOURCE").empty()) {
    throw Error(ExitCode::Usage, "name what to add",
                "as in `skills add owner/repo -a codex`; the source comes before -a and -s, which take every "
                "word after them");
  }
  std::vector<Selection> selections = selectionsOf(arguments, session.environment);
  if (arguments.has("list")) {
    presentOffers(session, selections);
    return ExitCode::Success;
  }
  session.yes = session.yes || arguments.has("all") || hostAgent(session.environment);
  for (;;) {
    try {
      return addSelections(session, arguments, selections);
    } catch (const Error& error) {
      const auto isAbout = [&](const Selection& each) {
        return std::string_view(error.what()).find("`" + each.source.location + "`") !=
                   std::string_view::npos &&
               isUnknownName(session, each);
      };
      Selection* unknown = error.code() == ExitCode::Refused ? findIf(selections, isAbout) : nullptr;
      if (unknown != nullptr && session.mayAsk()) {
        session.terminal.note(fmt::format("No plugin is called `{}`.", unknown->source.location));
      }
      if (unknown == nullptr || !offerWayOn(session, *unknown)) {
        throw;
      }
    }
  }
}

std::vector<OptionSpec> addOptionSpecs() {
  OptionSpec layout =
      valueOption("layout", "LAYOUT", "Keep the plugin whole, or put each part in the agent's own folders");
  layout.choices = {"plugin", "loose"};
  OptionSpec from = valueOption("from", "AGENT",
                                "Move over this agent's own plugins, with their marketplaces and settings");
  from.choices = {"claude-code"};
  return {
      globalOption(), localOption(), folderOption(), agentOption(),
      listOption("s,skill", "PART", "Only these skills or other parts, by name, path or glob; '*' for all"),
      listOption("except", "PART", "All but these skills or other parts; with --from, all but these plugins"),
      repeatable(valueOption("profile", "NAME", "List it in this profile of skills.json; may be repeated")),
      listOption("plugin", "PLUGIN", "These plugins of a repository that holds several"),
      listOption("mcp", "SERVER", "Set up these MCP servers of the plugin"),
      flagOption("hooks", "Agree to the plugin's hooks, LSP servers, monitors and programs in bin/"),
      flagOption("no-hooks", "Take the plugin's hooks out again, or do not ask about them"), layout,
      repeatable(valueOption("as", "[OLD=]NEW", "Install a skill under another name; may be repeated")),
      repeatable(valueOption("set", "KEY=VALUE",
                             "Give one of the plugin's options a value, or none; may be repeated")),
      flagOption("wider-subagents", "Also install subagents for agents that cannot limit their tools"),
      flagOption("gitignore", "Have git ignore what is installed in this project"), from,
      flagOption("l,list", "Show what the source offers, and install nothing"),
      flagOption("all", "The same as -s '*' -a '*' -y"),
      flagOption("copy", "With -g, make a real copy for every agent instead of links"),
      flagOption("link", "With -g or --dir, link to the folder so that edits show at once"),
      flagOption("full-depth", "Look for skills in every folder, also below other skills"),
      listOption("subagent", "NAME", "Install for these subagents of Eve"),
      // `npx skills` takes it for telemetry, of which there is none here.
      hiddenOption(valueOption("metadata", "JSON", "Ignored")),
      flagOption("f,force",
                 "Overwrite what is in the way, take a name from its owner, and accept hidden text"),
      yesOption(), dryRunOption(), verboseOption(), offlineOption(), jsonOption()};
}

PositionalSpec sourcePositional() {
  return anyNumberOf("SOURCE",
                     "A plugin (name, name@^1.2, name@marketplace), owner/repo, a URL, or a ./folder",
                     Completion::AvailablePlugin);
}

Json failedRows(const Error& error) {
  return Json::array({{{"status", "failed"}, {"error", error.what()}}});
}

Command addCommand() {
  return {
      .name = "add",
      .aliases = {"a"},
      .summary = "Install plugins or skills",
      .description =
          "Resolves each source and its dependencies, verifies them, and installs them in one transaction. "
          "`skills.json` and `skills.lock` are kept in step.\n\n"
          "A bare name follows the newest release, and a version pins. Adding an installed plugin again "
          "keeps its range, ref and agents unless you name others; `name@*` clears the range.\n\n"
          "A plugin stays whole where taking it apart would lose something. Its hooks and servers are "
          "withheld until you agree to them, and `--yes` does not agree.",
      .positionals = {sourcePositional()},
      .options = addOptionSpecs(),
      .examples = {{"skills add skill-quality-audit -a claude-code codex", "Install a plugin for two agents"},
                   {"skills add pdf@^1.2 -g", "Follow a range, for all of your projects"},
                   {"skills add superpowers --hooks", "Install a plugin with the hooks that it runs"},
                   {"skills add owner/repo -s review", "Take one skill from a repository on GitHub"},
                   {"skills add --from claude-code", "Move over from /plugin"},
                   {"skills add --link ./my-skill -g", "Try a skill while you write it"}},
      .run = runAdd,
      .jsonFailure = failedRows};
}

}  // namespace skills

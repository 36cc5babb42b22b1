#include "client/commands/command.hpp"
#include "client/installer/installer.hpp"
#include "client/present/changes.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/workspace/workspace.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::vector<std::string> pickSkills(const Workspace& workspace) {
  std::vector<Choice> choices;
  for (const LockedPlugin& plugin : workspace.plugins()) {
    for (const Part& skill : plugin.skills()) {
      choices.push_back({skill.name, plugin.id});
    }
  }
  if (!workspace.session().mayAsk() || choices.empty()) {
    throw Error(ExitCode::Usage, "name what to remove",
                "give a plugin, a skill or a source, or --all; `skills list` shows what is installed");
  }
  return mapped(workspace.session().user.pickMany("Remove which skills?", choices),
                [&](std::size_t position) { return choices[position].label; });
}

std::vector<Named> serversNamed(const Workspace& workspace, const std::string& name) {
  std::vector<Named> servers;
  for (const LockedPlugin& plugin : workspace.plugins()) {
    if (const Part* server = plugin.find(Part::Kind::Server, name)) {
      servers.push_back({&plugin, server});
    }
  }
  if (servers.empty()) {
    throw notInstalled(workspace, "an MCP server named " + name);
  }
  return servers;
}

ExitCode runRemove(UserSession& session, const Arguments& arguments) {
  std::vector<std::string> words = arguments.values("NAME");
  if (arguments.has("all")) {
    words.emplace_back("*");
  }
  std::vector<std::string> skills = arguments.values("skill");
  append(words, skills);
  append(words, arguments.values("mcp"));
  if (contains(words, "*") && words.size() > 1) {
    throw Error(ExitCode::Usage, "everything is asked for, and names too", "give either --all or names");
  }
  session.yes = session.yes || arguments.has("all") || hostAgent(session.environment);
  Workspace workspace(session, scopeOf(arguments, session.environment), Installer::Access::Write);
  if (words.empty()) {
    words = skills = pickSkills(workspace);
  }

  const std::vector<std::string> agents =
      contains(arguments.values("agent"), "*")
          ? std::vector<std::string>()
          : expandAgents(arguments.values("agent"), workspace.scope(), session.environment);
  const bool everything = contains(words, "*") && !arguments.has("mcp");
  std::vector<Named> named =
      everything ? allPlugins(workspace) : requireNamed(workspace, arguments.values("NAME"), skills);
  for (const Named& each : everything || agents.empty() ? std::vector<Named>() : named) {
    requireInstalledFor(workspace, each, agents);
  }
  for (const std::string& name : arguments.values("mcp")) {
    append(named, serversNamed(workspace, name));
  }
  Request request{.summary = "remove " + join(words, " "),
                  .force = arguments.has("force"),
                  .isPersonal = arguments.has("local")};
  if (request.isPersonal) {
    named = selectPersonalSwitches(workspace, named, {.agents = agents}, request);
  }
  selectRemovals(workspace, named, agents, request);
  return presentChange(session, reconcile(workspace, request));
}

}  // namespace

Command removeCommand() {
  return {.name = "remove",
          .aliases = {"rm", "r", "uninstall"},
          .summary = "Remove plugins or skills",
          .description =
              "Removes only what the records name, so it needs neither the network nor the cache, and a "
              "skill that you wrote stays. An edited skill is backed up. A dependency goes with its last "
              "dependant. `skills undo` reverses it. With `--local`, a plugin of the team's is turned off "
              "for you.",
          .positionals = {anyNumberOf("NAME",
                                      "A plugin, a source or a skill; a plugin wins over a skill of its name",
                                      Completion::InstalledName)},
          .options = {globalOption(), localOption(), folderOption(), agentOption(),
                      listOption("s,skill", "SKILL", "Remove these skills, and leave their siblings",
                                 Completion::InstalledName),
                      listOption("mcp", "SERVER", "Remove these MCP servers"),
                      flagOption("all", "Remove everything that is recorded, without asking"),
                      flagOption("f,force", "Also remove from a folder that resolves outside the project"),
                      yesOption(), dryRunOption(), verboseOption(), jsonOption()},
          .examples = {{"skills remove skill-quality-audit", "Remove a whole plugin"},
                       {"skills remove -s skill-claim-check", "Remove one of its skills"},
                       {"skills remove pdf -g -a codex", "Remove it for one agent only"}},
          .run = runRemove};
}

}  // namespace skills

#include "client/operations/remove.hpp"

#include "client/agents/host_agent.hpp"
#include "client/commands/command.hpp"
#include "client/commands/scope_arguments.hpp"
#include "client/operations/commit.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::vector<std::string> pickSkills(const Workspace& workspace) {
  std::vector<Choice> choices;
  for (const Family& family : workspace.families()) {
    for (const FamilySkill& skill : family.skills) {
      choices.push_back({skill.folder.text(), family.id});
    }
  }
  if (!workspace.session().mayAsk() || choices.empty()) {
    throw Error(ExitCode::Usage, "name what to remove",
                "give a plugin, a skill or a source, or --all; `skills list` shows what is installed");
  }
  std::vector<std::string> picked;
  for (const std::size_t position : workspace.session().terminal.pickMany("Remove which skills?", choices)) {
    picked.push_back(choices[position].label);
  }
  return picked;
}

ExitCode runRemove(Session& session, const Arguments& arguments) {
  RemoveOptions options{.names = arguments.values("NAME"),
                        .skills = arguments.values("skill"),
                        .servers = arguments.values("mcp"),
                        .agents = arguments.values("agent")};
  if (arguments.has("all")) {
    options.names.emplace_back("*");
  }
  std::vector<std::string> named = options.names;
  append(named, options.skills);
  append(named, options.servers);
  if (contains(named, "*") && named.size() > 1) {
    throw Error(ExitCode::Usage, "everything is asked for, and names too", "give either --all or names");
  }
  session.yes = session.yes || arguments.has("all") || hostAgent(session.environment);
  session.offline = true;

  Workspace workspace(session, scopeOf(arguments, session.environment), Installer::Access::Write);
  if (named.empty()) {
    named = options.skills = pickSkills(workspace);
  }
  Change change(workspace, "remove " + join(named, " "), Request::Edits::Keep);
  change.force = arguments.has("force");
  removePlugins(change, options);
  const Proposal proposal = commit(change);
  if (session.json) {
    session.terminal.json(proposalToJson(change, proposal));
  }
  return ExitCode::Success;
}

}  // namespace

Command removeCommand() {
  return {
      .spec =
          {.name = "remove",
           .aliases = {"rm", "r", "uninstall"},
           .summary = "Remove plugins or skills",
           .description =
               "Removes only what the records name, so it needs neither the network nor the cache, and a "
               "skill "
               "that you wrote stays. An edited skill is backed up. A dependency goes with its last "
               "dependant. `skills undo` reverses it.",
           .positionals = {{.name = "NAME",
                            .count = PositionalSpec::Count::Any,
                            .help = "A plugin, a source or a skill; a plugin wins over a skill of its name",
                            .completion = Completion::InstalledName}},
           .options = {globalOption(), folderOption(), agentOption(),
                       listOption("s,skill", "SKILL", "Remove these skills, and leave their siblings",
                                  Completion::InstalledName),
                       listOption("mcp", "SERVER", "Remove these MCP servers"),
                       flagOption("all", "Remove everything that is recorded, without asking"),
                       flagOption("f,force", "Also remove from a folder that resolves outside the project"),
                       yesOption(), dryRunOption(), jsonOption()},
           .examples = {{"skills remove skill-quality-audit", "Remove a plugin's whole family"},
                        {"skills remove -s skill-claim-check", "Remove one of its skills"},
                        {"skills remove pdf -g -a codex", "Remove it for one agent only"}}},
      .run = runRemove};
}

}  // namespace skills

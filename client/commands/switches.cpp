#include "client/commands/command.hpp"
#include "client/commands/scope_arguments.hpp"
#include "client/doctor/switching.hpp"
#include "client/operations/commit.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

ExitCode runSwitch(Session& session, const Arguments& arguments, bool enable) {
  const SwitchRequest request{.enable = enable,
                              .manual = arguments.has("manual"),
                              .names = arguments.values("NAME"),
                              .skills = arguments.values("skill"),
                              .agents = arguments.values("agent")};
  std::vector<std::string> words{enable ? "enable" : "disable"};
  append(words, request.names);
  append(words, request.skills);
  if (words.size() == 1) {
    throw Error(ExitCode::Usage, "name the plugins or skills to " + words.front(),
                "`skills list` shows what is installed");
  }
  Workspace workspace(session, scopeOf(arguments, session.environment), Installer::Access::Write);
  Change change(workspace, join(words, " ") + (request.manual ? " --manual" : ""), Request::Edits::Keep);
  change.force = arguments.has("force");
  switchSkills(change, request);
  const Proposal proposal = commit(change);
  if (!session.dryRun) {
    for (const std::string& sentence : overruledSwitches(change, request)) {
      session.terminal.warn(sentence);
    }
  }
  if (session.json) {
    session.terminal.json(proposalToJson(change, proposal));
  }
  return ExitCode::Success;
}

Command switchCommand(bool enable, CommandSpec spec, std::string manualHelp) {
  spec.positionals = {{.name = "NAME",
                       .count = PositionalSpec::Count::Any,
                       .help = "A plugin, for all of its skills, or one skill",
                       .completion = Completion::InstalledName}};
  spec.options = {
      globalOption(),
      agentOption(),
      listOption("s,skill", "SKILL", "A skill, even where a plugin has that name", Completion::InstalledName),
      flagOption("manual", std::move(manualHelp)),
      flagOption("f,force", "Replace a switch that someone else set, and keep a backup"),
      yesOption(),
      dryRunOption(),
      offlineOption(),
      jsonOption()};
  return {.spec = std::move(spec), .run = [enable](Session& session, const Arguments& arguments) {
            return runSwitch(session, arguments, enable);
          }};
}

}  // namespace

Command disableCommand() {
  return switchCommand(
      false,
      {.name = "disable",
       .summary = "Turn skills off without removing them",
       .description =
           "Uses each agent's own switch. Where an agent has none, the skill's folder is parked beside "
           "the skills folder. The choice survives an update.",
       .examples = {{"skills disable pdf -a codex", "Turn a skill off for one agent"},
                    {"skills disable deploy --manual", "Let the model use a skill only when you call it"}}},
      "Leave the skills on, but only for explicit calls");
}

Command enableCommand() {
  return switchCommand(true,
                       {.name = "enable",
                        .summary = "Turn skills on again",
                        .description = "Takes back `disable`, with or without `--manual`.",
                        .examples = {{"skills enable pdf", "Turn a skill on for all of its agents"}}},
                       "Turn the skills on, but only for explicit calls");
}

}  // namespace skills

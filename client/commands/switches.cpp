#include "client/commands/command.hpp"
#include "client/installer/installer.hpp"
#include "client/present/changes.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/workspace/workspace.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

template <bool enable>
ExitCode runSwitch(UserSession& session, const Arguments& arguments) {
  SwitchRequest switches{.enable = enable,
                         .manual = arguments.has("manual"),
                         .names = arguments.values("NAME"),
                         .skills = arguments.values("skill"),
                         .agents = arguments.values("agent")};
  std::vector<std::string> words{enable ? "enable" : "disable"};
  append(words, switches.names);
  append(words, switches.skills);
  if (words.size() == 1) {
    throw Error(ExitCode::Usage, "name the plugins or skills to " + words.front(),
                "`skills list` shows what is installed");
  }
  Workspace workspace(session, scopeOf(arguments, session.environment), Installer::Access::Write);
  Request request{.summary = join(words, " ") + (switches.manual ? " --manual" : ""),
                  .force = arguments.has("force"),
                  .isPersonal = arguments.has("local")};
  selectSwitches(workspace, switches, request);
  const ExitCode code = presentChange(session, reconcile(workspace, request));
  for (const std::string& sentence : session.dryRun || request.isPersonal
                                         ? std::vector<std::string>()
                                         : overruledSwitches(workspace, switches)) {
    session.user.warn(sentence);
  }
  return code;
}

Command switchCommand(Command command, std::string manualHelp) {
  command.positionals = {
      anyNumberOf("NAME", "A plugin, for all of its parts, or one skill", Completion::InstalledName)};
  command.options = {
      globalOption(),
      localOption(),
      agentOption(),
      listOption("s,skill", "SKILL", "A skill, even where a plugin has that name", Completion::InstalledName),
      flagOption("manual", std::move(manualHelp)),
      flagOption("f,force", "Replace a switch that someone else set, and keep a backup"),
      yesOption(),
      dryRunOption(),
      verboseOption(),
      offlineOption(),
      jsonOption()};
  return command;
}

}  // namespace

Command disableCommand() {
  return switchCommand(
      {.name = "disable",
       .summary = "Turn plugins or skills off without removing them",
       .description = "Uses each agent's own switch. Where an agent has none, the part is parked beside its "
                      "folder. The choice survives an update.\n\n"
                      "In a project, the name of a global plugin turns it off for that project alone, where "
                      "the agent allows that.",
       .examples = {{"skills disable pdf -a codex", "Turn a skill off for one agent"},
                    {"skills disable pdf --local", "Turn it off for yourself, and not for the team"},
                    {"skills disable deploy --manual", "Let the model use a skill only when you call it"}},
       .run = runSwitch<false>},
      "Leave the skills on, but only for explicit calls");
}

Command enableCommand() {
  return switchCommand({.name = "enable",
                        .summary = "Turn plugins or skills on again",
                        .description = "Takes back `disable`, with or without `--manual`.",
                        .examples = {{"skills enable pdf", "Turn a skill on for all of its agents"}},
                        .run = runSwitch<true>},
                       "Turn the skills on, but only for explicit calls");
}

}  // namespace skills

#include <fmt/format.h>

#include "client/commands/command.hpp"
#include "client/installer/installer.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/personal.hpp"
#include "client/present/changes.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/workspace/naming.hpp"
#include "client/workspace/workspace.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Offers each plugin and part that the switch would change.
std::vector<std::string> pickParts(const Workspace& workspace, const SwitchRequest& switches) {
  std::vector<Choice> choices;
  std::vector<std::string> names;
  for (const LockedPlugin& plugin : workspace.plugins()) {
    const PersonalSwitches& own = workspace.switchesOf(plugin.id);
    const auto parts = filtered(plugin.parts, [&](const Part& part) {
      const std::vector<std::string> off = agentsWithItOff(plugin, part, own);
      const bool isManual = part.manual || own.manual.contains(keyOf(part));
      const bool fits = !switches.manual || part.isSkill() || part.kind == Part::Kind::Command;
      return fits && !part.isPluginFolder() && !workspace.isUnchosen(plugin.id, &part) &&
             (switches.enable ? !off.empty() || isManual : off != holdersOf(plugin, part) || off.empty());
    });
    if (parts.size() > 1) {
      choices.push_back({plugin.name, "the whole plugin"});
      names.push_back(plugin.id);
    }
    for (const Part& part : parts) {
      choices.push_back(
          {plugin.name + ":" + partWordOf(part), part.isSkill() ? "skill" : kindOf(part).label(part)});
      names.push_back(plugin.id + ":" + shortKeyOf(part));
    }
  }
  const char* verb = switches.enable ? "enable" : "disable";
  if (!workspace.session().mayAsk() || choices.empty()) {
    throw Error(ExitCode::Usage, fmt::format("name the plugins or skills to {}", verb),
                "`skills list` shows what is installed");
  }
  return mapped(
      workspace.session().user.pickMany(switches.enable ? "Turn on what?" : "Turn off what?", choices),
      [&](std::size_t position) { return names[position]; });
}

template <bool enable>
ExitCode runSwitch(UserSession& session, const Arguments& arguments) {
  SwitchRequest switches{.enable = enable,
                         .manual = arguments.has("manual"),
                         .names = arguments.values("NAME"),
                         .skills = arguments.values("skill"),
                         .agents = arguments.values("agent")};
  Workspace workspace(session, scopeOf(arguments, session.environment), Installer::Access::Write);
  if (switches.names.empty() && switches.skills.empty()) {
    switches.names = pickParts(workspace, switches);
  }
  std::vector<std::string> words{enable ? "enable" : "disable"};
  append(words, switches.names);
  append(words, switches.skills);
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
      anyNumberOf("NAME", "A plugin, a skill or PLUGIN:PART, or a glob of those; none opens a picker",
                  Completion::InstalledName)};
  command.options = {
      globalOption(),
      localOption(),
      agentOption(),
      listOption("s,skill", "SKILL", "A skill, even where a plugin has that name", Completion::InstalledName),
      flagOption("manual", std::move(manualHelp)),
      flagOption("f,force", "Replace an edit or another's switch that is in the way, and keep a backup"),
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
       .summary = "Turn plugins or their parts off without removing them",
       .description = "Uses each agent's own switch. Where an agent has none, the part is parked beside its "
                      "folder. The choice survives an update.\n\n"
                      "In a project, the name of a global plugin turns it off for that project alone, where "
                      "the agent allows that.",
       .examples = {{"skills disable pdf -a codex", "Turn a skill off for one agent"},
                    {"skills disable 'kit:commands/*' kit:hooks/Stop", "Turn off some parts of a plugin"},
                    {"skills disable pdf --local", "Turn it off for yourself, and not for the team"},
                    {"skills disable deploy --manual", "Let the model use a skill only when you call it"}},
       .run = runSwitch<false>},
      "Leave the skills or commands on, but only for explicit calls");
}

Command enableCommand() {
  return switchCommand({.name = "enable",
                        .summary = "Turn plugins or their parts on again",
                        .description = "Takes back `disable`, with or without `--manual`.",
                        .examples = {{"skills enable pdf", "Turn a skill on for all of its agents"}},
                        .run = runSwitch<true>},
                       "Turn the skills on, but only for explicit calls");
}

}  // namespace skills

#include <fmt/format.h>

#include <map>

#include "client/agents/destinations.hpp"
#include "client/agents/loading.hpp"
#include "client/present/changes.hpp"
#include "client/present/reports.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// "3 skills, 1 command".
std::string countLoaded(const AgentView& view) {
  std::string text =
      countOf(static_cast<std::size_t>(std::ranges::count_if(view.skills, &SeenSkill::loads)), "skill");
  for (const char* noun : {"command", "subagent"}) {
    const auto count = std::ranges::count_if(
        view.prompts, [&](const SeenSkill& each) { return each.loads() && each.name.starts_with(noun); });
    text += count == 0 ? "" : ", " + countOf(static_cast<std::size_t>(count), noun);
  }
  return text;
}

void printHostPlugins(Terminal& terminal, const Environment& environment, const AgentView& view) {
  Table table{.indent = 2};
  for (const HostPlugin& plugin : view.plugins) {
    const auto others =
        filtered(plugin.parts, [](const PartText& part) { return part.path.empty() && part.body.empty(); });
    table.rows.push_back(
        {styled(Style::Strong, plugin.id),
         plugin.isInSkillsFolder() ? environment.display(plugin.folder) : "installed by /plugin",
         plugin.loads() ? styled(Style::Faint, join(mapped(others, &PartText::name), ", "))
                        : styled(Style::Warning,
                                 plugin.blockedBy.empty() ? "disabled" : "blocked by " + plugin.blockedBy)});
  }
  if (!table.rows.empty()) {
    terminal.print();
    terminal.print(styled(Style::Strong, "Plugins"));
    terminal.print(table);
  }
}

void printAgentView(Terminal& terminal, const Environment& environment, const AgentView& view) {
  Table loaded{.headings = {"Skill", "In the list", "When used", "Folder", ""}, .indent = 2};
  Table passedOver{.indent = 2};
  std::vector<SeenSkill> found = view.skills;
  append(found, view.prompts);
  append(found, view.hiddenCommands);
  for (const SeenSkill& skill : found) {
    const std::string folder = environment.display(skill.path);
    if (skill.loads()) {
      loaded.rows.push_back({styled(Style::Strong, skill.name), std::to_string(skill.listTokens),
                             std::to_string(skill.bodyTokens), folder, styled(Style::Faint, skill.reason)});
    } else {
      const Style style = skill.status == SeenSkill::Status::Unloadable ? Style::Bad : Style::Warning;
      passedOver.rows.push_back({folder, styled(style, describe(skill.status)), skill.reason});
    }
  }
  const std::string_view agent = requireAgent(view.agent).name;
  if (loaded.rows.empty()) {
    terminal.print(fmt::format("{} loads no skills here.", agent));
  } else {
    terminal.print(styled(Style::Strong, fmt::format("{} loads {}", agent, countLoaded(view))) +
                   fmt::format(", for about {} in every session.", countOf(view.listTokens, "token")));
    terminal.print(loaded);
  }
  printHostPlugins(terminal, environment, view);
  if (!passedOver.rows.empty()) {
    terminal.print();
    terminal.print(styled(Style::Strong, "Found, but not loaded"));
    terminal.print(passedOver);
  }
  if (view.overBudget) {
    terminal.warn(*view.overBudget);
  }
  for (const std::string& note : view.notes) {
    terminal.note(note);
  }
}

/// For each place of a recorded skill in the scopes that an agent reads, its row.
std::map<Path, Json> recordedRows(UserSession& session) {
  std::map<Path, Json> rows;
  for (const Scope& scope : scopesAround(session.environment)) {
    const Workspace workspace(session, scope, Installer::Access::Read, Workspace::Conflicts::Accept);
    std::map<const LockedPlugin*, std::string> trusts;
    for (const LockedPlugin& plugin : workspace.plugins()) {
      trusts[&plugin] = describeTrust(workspace, plugin);
    }
    for (const InventoryRow& row : takeInventory(workspace)) {
      if (row.plugin == nullptr) {
        continue;
      }
      for (const Path& place : row.places) {
        rows[realPath(place)] = skillRowToJson(row, scope, trusts[row.plugin]);
      }
    }
    // Some agents have commands as skills.
    for (const LockedPlugin& plugin : workspace.plugins()) {
      for (const Part& command : plugin.partsOf(Part::Kind::Command)) {
        for (const Placement& each : workspace.layOut(plugin, command).placements) {
          rows[realPath(each.path)] =
              skillRowToJson({.plugin = &plugin, .places = {each.path}}, scope, trusts[&plugin]);
        }
      }
    }
  }
  return rows;
}

}  // namespace

ExitCode presentAgentViews(UserSession& session, const std::vector<std::string>& agents, bool globalOnly) {
  const Scope global = globalScope(session.environment);
  const auto recorded = session.terminal.wantsJson() ? recordedRows(session) : std::map<Path, Json>();
  AgentSurvey survey(session.environment);
  std::vector<Error> failures;
  Json rows = Json::array();
  for (const std::string& agent : expandAgents(agents, global, session.environment)) {
    AgentView view = survey.viewOf(agent);
    append(failures, view.unreadable);
    const auto isLeftOut = [&](const auto& each) { return globalOnly && !each.global; };
    std::erase_if(view.skills, isLeftOut);
    std::erase_if(view.prompts, isLeftOut);
    std::erase_if(view.plugins, isLeftOut);
    if (!session.terminal.wantsJson()) {
      printAgentView(session.terminal, session.environment, view);
      continue;
    }
    for (const SeenSkill& skill : view.skills) {
      if (!skill.loads()) {
        continue;
      }
      const auto known = recorded.find(realPath(skill.path));
      Json row =
          known != recorded.end() ? known->second : skillRowToJson({.places = {skill.path}}, global, "");
      row.update({{"name", skill.name},
                  {"path", skill.path.string()},
                  {"scope", skill.global ? "global" : "project"},
                  {"agents", agentNames({agent})},
                  {"status", describe(skill.status)},
                  {"listTokens", skill.listTokens},
                  {"bodyTokens", skill.bodyTokens}});
      rows.push_back(std::move(row));
    }
  }
  session.terminal.jsonIfWanted(rows);
  return presentFailures(session.terminal, failures);
}

}  // namespace skills

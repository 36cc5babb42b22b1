#include <fmt/format.h>

#include <map>

#include "client/agents/destinations.hpp"
#include "client/agents/loading.hpp"
#include "client/present/changes.hpp"
#include "client/present/reports.hpp"
#include "client/usage/holdings.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// "3 skills, 1 command".
std::string countLoaded(const std::vector<const SeenSkill*>& entries) {
  std::vector<std::string> counts;
  for (const auto& [kind, noun] : {std::pair{Part::Kind::Skill, "skill"},
                                   {Part::Kind::Command, "command"},
                                   {Part::Kind::Subagent, "subagent"}}) {
    if (const auto count = std::ranges::count(entries, kind, &SeenSkill::kind); count > 0) {
      counts.push_back(countOf(static_cast<std::size_t>(count), noun));
    }
  }
  return join(counts, ", ");
}

std::size_t listTokensOf(const std::vector<const SeenSkill*>& entries) {
  std::size_t tokens = 0;
  for (const SeenSkill* entry : entries) {
    tokens += entry->listTokens;
  }
  return tokens;
}

/// By plugin, the dearest first.
Table tableOfLoaded(std::vector<const SeenSkill*> entries, const Holdings& holdings,
                    const Environment& environment) {
  std::ranges::stable_sort(entries, std::greater(), [](const SeenSkill* each) {
    return std::pair(each->listTokens, each->uncutTokens);
  });
  std::map<std::string, std::vector<const SeenSkill*>> byPlugin;
  for (const SeenSkill* entry : entries) {
    const LockedPlugin* plugin = holdings.holderOf(*entry).plugin;
    byPlugin[plugin != nullptr       ? plugin->name
             : entry->plugin.empty() ? "Not installed by skills"
                                     : entry->plugin]
        .push_back(entry);
  }
  auto groups =
      mapped(byPlugin, [](const auto& each) { return std::pair(listTokensOf(each.second), &each); });
  std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.first; });
  Table table{.headings = {"Skill", "In the list", "Shown as", "When used", "Folder", ""}, .indent = 2};
  for (const auto& [tokens, group] : groups) {
    table.rows.push_back(
        {styled(Style::Strong, group->first), styled(Style::Strong, std::to_string(tokens))});
    for (const SeenSkill* entry : group->second) {
      table.rows.push_back({"  " + entry->label(), std::to_string(entry->listTokens),
                            styled(entry->isCut ? Style::Warning : Style::Faint, describe(entry->listing)),
                            std::to_string(entry->bodyTokens), environment.display(entry->path),
                            styled(Style::Faint, entry->reason)});
    }
  }
  return table;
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

void printAgentView(Terminal& terminal, const Environment& environment, const AgentView& view,
                    const Holdings& holdings) {
  Table passedOver{.indent = 2};
  std::vector<const SeenSkill*> found = view.entries();
  append(found, mapped(view.hiddenCommands, [](const SeenSkill& each) { return &each; }));
  for (const SeenSkill* skill : filtered(found, std::not_fn(&SeenSkill::loads))) {
    const Style style = skill->status == SeenSkill::Status::Unloadable ? Style::Bad : Style::Warning;
    passedOver.rows.push_back(
        {environment.display(skill->path), styled(style, describe(skill->status)), skill->reason});
  }
  const std::string_view agent = requireAgent(view.agent).name;
  const std::vector<const SeenSkill*> loaded = filtered(found, std::mem_fn(&SeenSkill::loads));
  if (loaded.empty()) {
    terminal.print(fmt::format("{} loads no skills here.", agent));
  } else {
    terminal.print(styled(Style::Strong, fmt::format("{} loads {}", agent, countLoaded(loaded))) +
                   fmt::format(", for about {} in every session.", countOf(listTokensOf(loaded), "token")));
    if (view.budget.isLimited()) {
      terminal.print(fmt::format("With its own skills, its list takes {} of {}.",
                                 fmt::group_digits(view.budget.used), view.budget.text()));
    }
    terminal.print(tableOfLoaded(loaded, holdings, environment));
  }
  printHostPlugins(terminal, environment, view);
  if (!passedOver.rows.empty()) {
    terminal.print();
    terminal.print(styled(Style::Strong, "Found, but not loaded"));
    terminal.print(passedOver);
  }
  if (const auto cut = view.describeCut()) {
    terminal.warn(fmt::format("{}; `skills usage -a {} --trim` makes it fit", *cut, view.agent));
  }
  for (const std::string& note : view.notes) {
    terminal.note(note);
  }
}

/// For each place of a recorded skill in the scopes that an agent reads, its row.
std::map<Path, Json> recordedRows(const Holdings& holdings) {
  std::map<Path, Json> rows;
  for (const Workspace& workspace : holdings.workspaces()) {
    const Scope& scope = workspace.scope();
    workspace.session().useScope(workspace.files());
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

ExitCode presentAgentViews(UserSession& session, const std::vector<std::string>& agents,
                           const std::string& model, bool globalOnly) {
  const Scope global = globalScope(session.environment);
  const Holdings holdings(session, scopesAround(session.environment));
  const auto recorded = session.terminal.wantsJson() ? recordedRows(holdings) : std::map<Path, Json>();
  AgentSurvey survey(session.environment);
  std::vector<Error> failures;
  Json rows = Json::array();
  for (const std::string& agent : expandAgents(agents, global, session.environment)) {
    AgentView view = survey.viewOf(agent, model);
    append(failures, view.unreadable);
    const auto isLeftOut = [&](const auto& each) { return globalOnly && !each.global; };
    std::erase_if(view.skills, isLeftOut);
    std::erase_if(view.prompts, isLeftOut);
    std::erase_if(view.plugins, isLeftOut);
    if (!session.terminal.wantsJson()) {
      printAgentView(session.terminal, session.environment, view, holdings);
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
                  {"listing", describe(skill.listing)},
                  {"model", textOrNull(view.budget.model)},
                  {"listTokens", skill.listTokens},
                  {"bodyTokens", skill.bodyTokens}});
      rows.push_back(std::move(row));
    }
  }
  session.terminal.jsonIfWanted(rows);
  return presentFailures(session.terminal, failures);
}

}  // namespace skills

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "client/agents/destinations.hpp"
#include "client/agents/loading.hpp"
#include "client/commands/command.hpp"
#include "client/commands/scope_arguments.hpp"
#include "client/commands/skill_rows.hpp"
#include "client/doctor/agent_report.hpp"
#include "client/operations/naming.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

StyledText familyHeading(const Family& family) {
  const StyledText name =
      styled(Style::Strong, family.id) + (family.revision().empty() ? "" : " " + family.revision());
  if (family.keeper == Family::Keeper::OtherTool) {
    return name + styled(Style::Faint, " (installed by another tool; `skills update` takes it over)");
  }
  return name +
         styled(Style::Faint, fmt::format(" ({}{}{})", describe(family.trust), family.link ? ", linked" : "",
                                          family.direct ? "" : ", a dependency"));
}

StyledText conditionOf(Workspace& workspace, const InventoryRow& row) {
  std::vector<std::string> words;
  for (const PlaceReport& place : workspace.inspect(*row.family, *row.skill)) {
    if (place.state != PlaceReport::State::Intact) {
      addOnce(words, std::string(describe(place.state)));
    }
  }
  if (row.skill->manual) {
    words.emplace_back("manual");
  }
  if (!row.skill->disabled.empty()) {
    words.push_back("disabled for " + join(agentNames(row.skill->disabled), ", "));
  }
  return styled(Style::Warning, words.empty() ? "" : "  [" + join(words, "; ") + "]");
}

void printFamilies(Workspace& workspace, const std::vector<InventoryRow>& rows) {
  Terminal& terminal = workspace.session().terminal;
  for (const Family& family : workspace.families()) {
    Table table{.indent = 2};
    for (const InventoryRow& row : rows) {
      if (row.family == &family) {
        table.rows.push_back(
            {row.skill->folder.text(),
             styled(Style::Faint, join(agentNames(row.agents), ", ")) + conditionOf(workspace, row)});
      }
    }
    for (const FamilyServer& server : family.servers) {
      table.rows.push_back(
          {"MCP server " + server.name, styled(Style::Faint, join(agentNames(server.agents), ", "))});
    }
    for (const FamilyPrompt& prompt : family.prompts) {
      if (contains(family.agents, "claude-code")) {
        table.rows.push_back(
            {(prompt.kind == FamilyPrompt::Kind::Command ? "command " : "subagent ") + prompt.file.text(),
             styled(Style::Faint, requireAgent("claude-code").name)});
      }
    }
    terminal.print(familyHeading(family));
    terminal.print(table);
  }
  Table others{.indent = 2};
  for (const InventoryRow& row : rows) {
    if (row.family == nullptr) {
      std::vector<std::string> places;
      for (const fs::path& place : row.places) {
        places.push_back(workspace.session().environment.display(place));
      }
      others.rows.push_back({row.name, styled(Style::Faint, join(places, ", "))});
    }
  }
  if (!others.rows.empty()) {
    terminal.print(styled(Style::Strong, "Not installed by skills"));
    terminal.print(others);
  }
}

/// Prints the family and what it needs, and returns the same for `--json`. Each family unfolds once.
Json walkTree(const Workspace& workspace, const Family& family, const std::string& range,
              const std::string& lead, const std::string& indent, std::set<std::string>& unfolded) {
  const bool isRepeat = !unfolded.insert(family.id).second;
  if (!workspace.session().json) {
    workspace.session().terminal.print(StyledText(lead) + familyHeading(family) +
                                       (range.empty() ? "" : " for " + range) +
                                       (isRepeat && !family.dependencies.empty() ? " (see above)" : ""));
  }
  Json dependencies = Json::array();
  for (const Dependency& requirement : family.dependencies) {
    const Family* dependency = isRepeat ? nullptr : workspace.find(familyId(requirement));
    const bool isLast = &requirement == &family.dependencies.back();
    if (dependency != nullptr) {
      dependencies.push_back(walkTree(workspace, *dependency, requirement.range,
                                      indent + (isLast ? "└─ " : "├─ "), indent + (isLast ? "   " : "│  "),
                                      unfolded));
    }
  }
  return {{"plugin", family.name},
          {"source", family.id},
          {"version", textOrNull(family.revision())},
          {"range", textOrNull(range)},
          {"dependencies", std::move(dependencies)}};
}

Json listTree(const Workspace& workspace) {
  Json roots = Json::array();
  std::set<std::string> unfolded;
  for (const Family& family : workspace.families()) {
    if (family.direct) {
      roots.push_back(walkTree(workspace, family, family.source.range, "", "", unfolded));
    }
  }
  return roots;
}

/// For each place of a recorded skill in the scopes that an agent reads, its row.
std::map<fs::path, Json> recordedRows(Session& session) {
  std::vector<Scope> scopes{globalScope(session.environment)};
  if (const auto project = findProjectScope(session.environment)) {
    scopes.push_back(*project);
  }
  std::map<fs::path, Json> rows;
  for (const Scope& scope : scopes) {
    const Workspace workspace(session, scope, Installer::Access::Read, Workspace::Conflicts::Accept);
    for (const InventoryRow& row : takeInventory(workspace)) {
      for (const fs::path& place : row.family == nullptr ? std::vector<fs::path>() : row.places) {
        rows[realPath(place)] = skillRowToJson(row, scope);
      }
    }
  }
  return rows;
}

void listAgentViews(Session& session, const Arguments& arguments) {
  const Scope global = globalScope(session.environment);
  const auto recorded = session.json ? recordedRows(session) : std::map<fs::path, Json>();
  AgentSurvey survey(session.environment);
  Json rows = Json::array();
  for (const std::string& agent : expandAgents(arguments.values("agent"), global, session.environment)) {
    AgentView view = survey.viewOf(agent);
    std::erase_if(view.skills,
                  [&](const SeenSkill& skill) { return arguments.has("global") && !skill.global; });
    if (!session.json) {
      printAgentView(session.terminal, session.environment, view);
      continue;
    }
    for (const SeenSkill& skill : view.skills) {
      if (!skill.loads()) {
        continue;
      }
      const auto known = recorded.find(realPath(skill.path));
      Json row = known != recorded.end() ? known->second : skillRowToJson({.places = {skill.path}}, global);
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
  if (session.json) {
    session.terminal.json(rows);
  }
}

ExitCode runList(Session& session, const Arguments& arguments) {
  if (arguments.has("agent")) {
    if (arguments.has("tree") || arguments.has("dir")) {
      throw Error(ExitCode::Usage, "-a shows what an agent loads, which takes no --tree and no --dir",
                  "leave one out");
    }
    listAgentViews(session, arguments);
    return ExitCode::Success;
  }
  Workspace workspace(session, scopeOf(arguments, session.environment), Installer::Access::Read);
  const bool asTree = arguments.has("tree");
  const std::vector<InventoryRow> inventory = asTree ? std::vector<InventoryRow>() : takeInventory(workspace);
  Json rows = asTree ? listTree(workspace) : Json::array();
  if (session.json) {
    for (const InventoryRow& row : inventory) {
      rows.push_back(skillRowToJson(row, workspace.scope()));
    }
    session.terminal.json(rows);
  } else if (inventory.empty() && workspace.families().empty()) {
    session.terminal.print(
        fmt::format("No skills in {}. `skills search WORD` finds some{}.", describeScope(workspace),
                    workspace.projectRoot().empty() ? "" : ", and -g lists your global ones"));
  } else if (!asTree) {
    printFamilies(workspace, inventory);
  }
  return ExitCode::Success;
}

}  // namespace

Command listCommand() {
  OptionSpec agent = agentOption();
  agent.help = "Show what these agents will really load, from both scopes, with the context cost";
  return {.spec = {.name = "list",
                   .aliases = {"ls"},
                   .summary = "Show what is installed",
                   .description =
                       "Lists one scope by plugin, with the skills that another tool or a person put there "
                       "marked as such.",
                   .options = {globalOption(), folderOption(), std::move(agent),
                               flagOption("tree", "Show why each plugin is there"), jsonOption()},
                   .examples = {{"skills list", "The project's skills"},
                                {"skills list -a codex", "What Codex loads when it starts here"},
                                {"skills list --tree", "Which plugin needs which"}}},
          .run = runList};
}

}  // namespace skills

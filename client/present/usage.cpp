#include "client/present/usage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "client/workspace/naming.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t barWidth = 8;

std::string_view nounOf(Part::Kind kind) {
  return kind == Part::Kind::Command    ? "command"
         : kind == Part::Kind::Subagent ? "subagent"
         : kind == Part::Kind::Server   ? "server"
                                        : "skill";
}

std::string dateOf(Time time) {
  return formatTime(time).substr(0, 10);
}

Json usageRowToJson(const UsageRow& row) {
  return {{"name", row.name},
          {"kind", nounOf(row.kind)},
          {"plugin", textOrNull(row.plugin)},
          {"uses", row.uses()},
          {"lastUsed", row.lastUsed ? Json(formatTime(*row.lastUsed)) : Json()},
          {"state", describe(row.state)},
          {"byUser", row.byUser},
          {"byModel", row.byModel},
          {"guessed", row.guessed},
          {"byAgent", row.usesByAgent},
          {"tokens", row.tokens ? Json(*row.tokens) : Json()},
          {"installed", row.isInstalled},
          {"enabled", row.isOn}};
}

StyledText stateText(const UsageRow& row) {
  constexpr std::array<std::pair<Style, std::string_view>, 4> states{{{Style::Good, "used"},
                                                                      {Style::Warning, "unused"},
                                                                      {Style::Bad, "never shown"},
                                                                      {Style::Faint, "too little evidence"}}};
  const auto& [style, word] = states.at(static_cast<std::size_t>(row.state));
  if (row.isInstalled && !row.isOn) {
    return styled(Style::Faint, "off");
  }
  const bool isCutNow = row.isCut && row.state != UsageRow::State::NeverShown;
  return styled(style, word) + styled(Style::Faint, row.isManual ? ", by hand only"
                                                    : isCutNow   ? ", now cut"
                                                                 : "");
}

/// The cost grows to the left of the line, and the use to the right.
StyledText barOf(const UsageRow& row, std::size_t mostTokens, std::size_t mostUses) {
  const auto cells = [](double share) { return static_cast<std::size_t>(std::ceil(share * barWidth)); };
  const std::size_t cost =
      cells(static_cast<double>(row.tokens.value_or(0)) / static_cast<double>(mostTokens));
  const std::size_t use = cells(std::sqrt(static_cast<double>(row.uses()) / static_cast<double>(mostUses)));
  return StyledText(std::string(barWidth - cost, ' ')) +
         styled(Style::Warning, fmt::format("{:■<{}}", "", cost)) + styled(Style::Faint, "│") +
         styled(Style::Good, fmt::format("{:■<{}}", "", use));
}

struct UsageGroup {
  std::string title;
  int order = 0;  ///< Plugins, what belongs to none, and what is not installed.
  std::size_t tokens = 0;
  std::size_t uses = 0;
  std::vector<const UsageRow*> rows;
};

/// The dearest first.
std::vector<UsageGroup> groupsOf(const UsageReport& report, const Scope& scope) {
  std::map<std::string, UsageGroup> byKey;
  for (const UsageRow& row : report.rows) {
    const bool isFromAbove = row.record && row.record->isGlobal && scope.isProject();
    const std::string title = !row.isInstalled     ? "Known only from the logs"
                              : row.plugin.empty() ? "Not installed by skills"
                                                   : row.plugin + (isFromAbove ? " (global)" : "");
    UsageGroup& group = byKey[title + (row.record ? row.record->plugin : "")];
    group.title = title;
    group.order = !row.isInstalled ? 2 : row.plugin.empty() ? 1 : 0;
    group.tokens += row.tokens.value_or(0);
    group.uses += row.uses();
    group.rows.push_back(&row);
  }
  std::vector<UsageGroup> groups = mapped(byKey, [](const auto& each) { return each.second; });
  std::ranges::stable_sort(
      groups, {}, [](const UsageGroup& group) { return std::pair(group.order, SIZE_MAX - group.tokens); });
  for (UsageGroup& group : groups) {
    std::ranges::stable_sort(group.rows, std::greater(), [](const UsageRow* row) {
      return std::pair(row->tokens.value_or(0), row->uses());
    });
  }
  return groups;
}

void printUsageTable(Terminal& terminal, const std::vector<UsageGroup>& groups, const UsageReport& report) {
  std::size_t mostTokens = 1;
  std::size_t mostUses = 1;
  for (const UsageRow& row : report.rows) {
    mostTokens = std::max(mostTokens, row.tokens.value_or(0));
    mostUses = std::max(mostUses, row.isInstalled ? row.uses() : 0);
  }
  Table table{.headings = {"", "Tokens", "    cost│use", "You", "Model", "Last use", ""}};
  const auto numberOf = [](std::size_t count, std::string_view sign, std::size_t width) {
    return styled(count == 0 ? Style::Faint : Style::Plain,
                  fmt::format("{:>{}}", count == 0 ? "-" : fmt::format("{}{}", sign, count), width));
  };
  for (const UsageGroup& group : groups) {
    table.rows.push_back({styled(Style::Strong, group.title),
                          styled(Style::Strong, group.order == 2 ? "" : fmt::format("{:>6}", group.tokens))});
    for (const UsageRow* row : group.rows) {
      const std::string lead = row->kind == Part::Kind::Skill     ? ""
                               : row->kind == Part::Kind::Command ? "/"
                                                                  : fmt::format("{} ", nounOf(row->kind));
      table.rows.push_back({"  " + lead + row->name, numberOf(row->tokens.value_or(0), "", 6),
                            row->isInstalled ? barOf(*row, mostTokens, mostUses) : StyledText(),
                            numberOf(row->byUser, "", 3),
                            numberOf(row->byModel, row->guessed > 0 ? "~" : "", 5),
                            row->lastUsed ? dateOf(*row->lastUsed) : "", stateText(*row)});
    }
  }
  terminal.print(table);
}

void printCoverage(Terminal& terminal, const UsageQuery& query, const UsageReport& report) {
  const char* place = query.scope.isGlobal() ? "in all projects" : "in this project and its worktrees";
  std::vector<std::string> spans;
  for (const AgentUsage& agent : report.agents) {
    const std::string& name = requireAgent(agent.agent).name;
    spans.push_back(agent.conversations.empty()
                        ? name + " has none"
                        : fmt::format("{} has {} since {}", name, agent.conversations.size(),
                                      dateOf(agent.conversations.front())));
  }
  terminal.print(spans.empty() ? fmt::format("No agent has logged a conversation {}.", place)
                               : fmt::format("Conversations {}: {}.", place, join(spans, ", ")));
  if (!report.agentsWithoutLogs.empty()) {
    terminal.print(fmt::format("Not counted, as their logs cannot be read: {}.",
                               join(agentNames(report.agentsWithoutLogs), ", ")));
  }
}

}  // namespace

void warnOfUnreadLogs(UserSession& session, const UsageReport& report) {
  for (const std::string& agent : mapped(report.agents, &AgentUsage::agent)) {
    const auto logs = filtered(
        report.unread, [&](const UnreadLog& log) { return log.agent == agent && !log.reason.empty(); });
    if (!logs.empty()) {
      session.terminal.warn(
          fmt::format("{} of {} could not be read in full, so nothing that it loads is called unused; {}: "
                      "{}; --since leaves out older logs",
                      countOf(logs.size(), "log"), requireAgent(agent).name,
                      session.environment.display(logs.front().path), logs.front().reason));
    }
  }
  const auto broken = filtered(report.unread, [](const UnreadLog& log) { return log.reason.empty(); });
  if (!broken.empty()) {
    session.terminal.note(fmt::format(
        "Broken lines were passed over in {}.",
        foldedList(
            mapped(broken, [&](const UnreadLog& log) { return session.environment.display(log.path); }), 2)));
  }
}

void presentUsage(UserSession& session, const UsageQuery& query, const UsageReport& report) {
  Terminal& terminal = session.terminal;
  const std::vector<UsageGroup> groups = groupsOf(report, query.scope);
  if (terminal.wantsJson()) {
    Json rows = Json::array();
    for (const UsageGroup& group : groups) {
      for (const UsageRow* row : group.rows) {
        rows.push_back(usageRowToJson(*row));
      }
    }
    terminal.json(rows);
  } else if (!groups.empty()) {
    printUsageTable(terminal, groups, report);
    terminal.print();
  }
  printCoverage(terminal, query, report);
  if (std::ranges::any_of(report.rows, [](const UsageRow& row) { return row.guessed > 0; })) {
    terminal.print(
        "A count with ~ is a guess: it has reads of a SKILL.md, which is all that Codex logs of its model.");
  }
  for (const AgentUsage& agent : report.agents) {
    if (agent.cut) {
      terminal.warn(fmt::format("{}; `skills usage --trim{}` makes it fit", *agent.cut,
                                query.scope.isGlobal() ? " -g" : ""));
    }
  }
  warnOfUnreadLogs(session, report);
}

std::string describeUse(const UsageRow& row) {
  if (!row.lastUsed) {
    return row.state == UsageRow::State::Unused       ? "shown, but unused"
           : row.state == UsageRow::State::NeverShown ? "never shown"
                                                      : "too little evidence";
  }
  return fmt::format("{}{}{}, the last on {}", row.guessed > 0 ? "about " : "", countOf(row.uses(), "use"),
                     row.byModel == 0 ? " by you" : "", dateOf(*row.lastUsed));
}

std::string describe(const TrimChange& change) {
  return fmt::format("{}, saves {} ({})", change.action == TrimChange::Action::Off ? "off" : "by hand only",
                     change.rows.front()->tokens || change.isWholePlugin ? countOf(change.tokens, "token")
                                                                         : "its tools' tokens",
                     change.isWholePlugin ? "the whole plugin, of which nothing was used"
                                          : describeUse(*change.rows.front()));
}

void presentTrim(Terminal& terminal, const UsageReport& report, const Trim& trim,
                 const std::vector<TrimChange>& changes, bool listsChanges) {
  Table table{.indent = 2};
  for (const TrimChange& change : changes) {
    table.rows.push_back({styled(Style::Strong, change.name()), describe(change)});
  }
  if (listsChanges) {
    terminal.print(table);
  }
  for (const AgentUsage& agent : report.agents) {
    const std::size_t after = trim.wantedAfter(agent, changes);
    const std::string& name = requireAgent(agent.agent).name;
    if (after < agent.budget.wanted) {
      terminal.print(fmt::format("{}'s list goes from {} to {}, and has room for {}.", name,
                                 fmt::group_digits(agent.budget.wanted), agent.budget.amount(after),
                                 agent.budget.text()));
    } else if (agent.budget.isLimited() && !agent.cut) {
      terminal.print(fmt::format("{}'s list fits: it takes {} of {}.", name, fmt::group_digits(after),
                                 agent.budget.text()));
    }
  }
}

Json trimToJson(const UsageReport& report, const std::vector<TrimChange>& changes) {
  std::map<const UsageRow*, const char*> actions;
  for (const TrimChange& change : changes) {
    for (const UsageRow* row : change.rows) {
      actions[row] = change.action == TrimChange::Action::Off ? "off" : "manual";
    }
  }
  Json rows = Json::array();
  for (const UsageRow& row : report.rows) {
    if (row.isOn) {
      rows.push_back(usageRowToJson(row));
      rows.back()["action"] = actions.contains(&row) ? actions.at(&row) : "keep";
    }
  }
  return rows;
}

void presentProfiles(Terminal& terminal, const Workspace& workspace) {
  const ProfileLists& lists = workspace.profiles();
  const std::vector<std::string> chosen = workspace.profileChoice().inForce(lists);
  Json rows = Json::array();
  Table table;
  for (const auto& [name, members] : lists.members) {
    const bool isOn = contains(chosen, name);
    rows.push_back({{"name", name},
                    {"chosen", isOn},
                    {"default", contains(lists.defaults, name)},
                    {"members", members}});
    table.rows.push_back(
        {styled(Style::Strong, name), styled(isOn ? Style::Good : Style::Faint, isOn ? "on" : "off"),
         styled(Style::Faint, contains(lists.defaults, name) ? "default" : ""), foldedList(members, 5)});
  }
  if (terminal.wantsJson()) {
    terminal.json(rows);
  } else if (lists.members.empty()) {
    terminal.print(
        fmt::format("There are no profiles in {}. `skills add SOURCE --profile NAME{}` starts one.",
                    describeScope(workspace), scopeFlag(workspace)));
  } else {
    terminal.print(table);
  }
  if (workspace.profileChoice().isFromVariable() && !lists.members.empty()) {
    terminal.note("SKILLS_PROFILE has chosen.");
  }
  for (const std::string& stray : lists.describeStrays(workspace.state().pointers(), workspace.files())) {
    terminal.warn(stray);
  }
}

}  // namespace skills

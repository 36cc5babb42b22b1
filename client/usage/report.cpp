#include "client/usage/report.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "client/agents/destinations.hpp"
#include "client/usage/roster.hpp"
#include "client/workspace/repository.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// The project's folder in each worktree of its repository.
std::vector<Path> checkoutsOf(const Scope& project) {
  std::vector<Path> tops;
  const auto git = gitFoldersOf(project);
  if (!git) {
    return {project.root};
  }
  tops.push_back(git->top);
  if (git->common.fileName() == ".git") {
    tops.push_back(git->common.parent());
  }
  for (const FolderEntry& entry : listFolder(git->common / "worktrees")) {
    const Path folder = git->common / "worktrees" / entry.name;
    if (const auto link = readFileIfExists(folder / "gitdir")) {
      tops.push_back(realPath((folder / trim(*link)).normal().parent()));
    }
  }
  return mapped(tops, [&](const Path& top) {
    return project.root == git->top ? top : top / project.root.relativeTo(git->top);
  });
}

std::vector<SightingCount> countsFor(Tally& tally, const UsageQuery& query,
                                     const std::vector<std::string>& agents) {
  const std::vector<Path> checkouts =
      query.scope.isProject() ? checkoutsOf(query.scope) : std::vector<Path>();
  const auto isInside = [&](const Path& folder) {
    return std::ranges::any_of(checkouts, [&](const Path& root) { return isWithin(folder, root); });
  };
  std::map<std::string, bool> covered;
  return filtered(tally.counts(query.since), [&](const SightingCount& count) {
    const auto [known, isNew] = covered.try_emplace(count.folder, true);
    if (isNew && !checkouts.empty()) {
      const Path folder(count.folder);
      known->second =
          isInside(folder) || (folder.isAbsolute() && isReachable(folder) && isInside(realPath(folder)));
    }
    return known->second && contains(agents, count.agent);
  });
}

/// What the logged lists had of one name, in conversations.
struct Showings {
  std::size_t whole = 0;
  std::size_t cut = 0;
};

class UsageCounter {
 public:
  UsageCounter(Roster& roster, UsageReport& report) : roster_(roster), report_(report) {}

  void addList(const SightingCount& count, const std::string& names) {
    listers_.insert(count.agent);
    for (const std::string_view line : splitLines(names)) {
      const std::size_t space = std::min(line.find(' '), line.size());
      const std::string name(line.substr(1, space - 1));
      const auto [showings, isNew] = showings_.try_emplace({count.agent, name});
      (line.front() == '+' ? showings->second.whole : showings->second.cut) += count.count;
      if (isNew) {
        listed_.add(listedNames_.size(), Part::Kind::Skill, name);
        listed_.addAlias(listedNames_.size(), Part::Kind::Skill, name.substr(name.find(':') + 1));
        listed_.addAlias(listedNames_.size(), Part::Kind::Skill, trim(line.substr(space)));
        listedNames_.push_back(printableLine(name));
      }
    }
  }

  void addUses(const SightingCount& count) {
    const std::optional<std::size_t> number = rowFor(count);
    if (!number) {
      return;
    }
    UsageRow& row = roster_.rows[*number];
    (count.isByUser ? row.byUser : row.byModel) += count.count;
    row.guessed += count.kind == Sighting::Kind::Read ? count.count : 0;
    row.usesByAgent[count.agent] += count.count;
    row.lastUsed = std::max(row.lastUsed.value_or(count.last), count.last);
  }

  UsageRow::State stateOf(const UsageRow& row, const std::vector<Presence>& presences) const {
    if (row.uses() > 0) {
      return UsageRow::State::Used;
    }
    Showings all;
    bool mayBeMissed = false;
    for (const Presence& presence : presences) {
      const auto* agent =
          findIf(report_.agents, [&](const AgentUsage& each) { return each.agent == presence.agent; });
      if (agent == nullptr) {
        continue;
      }
      const Showings here = showingsOf(presence, *agent);
      // These two do not log the name of a command.
      const bool isBlind =
          row.kind == Part::Kind::Command && (agent->agent == "opencode" || agent->agent == "cline");
      mayBeMissed = mayBeMissed || (isBlind && !agent->conversations.empty()) ||
                    std::ranges::any_of(report_.unread, [&](const UnreadLog& log) {
                      return log.agent == agent->agent && !log.reason.empty();
                    });
      all.whole += here.whole;
      all.cut += here.cut;
    }
    if (!mayBeMissed && all.whole >= enoughConversations) {
      return UsageRow::State::Unused;
    }
    return !mayBeMissed && all.whole == 0 && all.cut > 0 ? UsageRow::State::NeverShown
                                                         : UsageRow::State::TooLittleEvidence;
  }

 private:
  /// The logged lists tell. Where there are none, today's list stands for those since the part arrived.
  Showings showingsOf(const Presence& presence, const AgentUsage& agent) const {
    const bool isLogged = !presence.listedName.empty() && listers_.contains(agent.agent);
    if (const auto logged = showings_.find({agent.agent, presence.listedName});
        isLogged && logged != showings_.end()) {
      return logged->second;
    }
    if (agent.conversations.empty() || (isLogged && !presence.isCut)) {
      return {};
    }
    const Time arrival(std::chrono::seconds(statusOf(presence.witness).modifyTimeNs / 1'000'000'000));
    const auto since = static_cast<std::size_t>(agent.conversations.end() -
                                                std::ranges::lower_bound(agent.conversations, arrival));
    return presence.isCut ? Showings{.cut = since} : Showings{.whole = since};
  }

  std::optional<std::size_t> serverRowFor(const SightingCount& count) {
    const std::string& name = count.name;
    for (std::size_t end = name.rfind('_'); end != std::string::npos && end > 0;
         end = name.rfind('_', end - 1)) {
      if (const auto row = roster_.index.find(Part::Kind::Server, name.substr(0, end), count.agent)) {
        return row;
      }
    }
    return roster_.addAbsent(Part::Kind::Server, name.substr(0, name.find('_', 1)));
  }

  /// Empty for a read or a typed word that names nothing known.
  std::optional<std::size_t> rowFor(const SightingCount& count) {
    using enum Sighting::Kind;
    if (count.kind == ServerTool) {
      return serverRowFor(count);
    }
    const Part::Kind kind = count.kind == Server     ? Part::Kind::Server
                            : count.kind == Subagent ? Part::Kind::Subagent
                            : count.kind == Command  ? Part::Kind::Command
                                                     : Part::Kind::Skill;
    if (count.kind == Typed) {
      const auto row = roster_.index.findByCode(count.name, count.agent);
      const auto listed = row ? std::nullopt : listed_.findByCode(count.name, "");
      return listed ? rowFor({count.agent, Skill, listedNames_[*listed]}) : row;
    }
    std::vector<std::string> names{count.name};
    // These take a plugin's name from a path, which may say something else.
    if (count.kind == Read || (count.kind == Skill && count.agent == "opencode")) {
      addOnce(names, count.name.substr(count.name.find(':') + 1));
    }
    for (const std::string& name : names) {
      if (const auto row = roster_.index.find(kind, name, count.agent)) {
        return row;
      }
      if (const auto listed = listed_.find(kind, name, "")) {
        const auto row = roster_.index.find(kind, listedNames_[*listed], count.agent);
        return row ? row : roster_.addAbsent(kind, listedNames_[*listed]);
      }
    }
    return count.kind == Read ? std::nullopt : std::optional(roster_.addAbsent(kind, names.back()));
  }

  Roster& roster_;
  UsageReport& report_;
  std::set<std::string> listers_;
  std::map<std::pair<std::string, std::string>, Showings> showings_;
  /// Gives positions in `listedNames_`.
  RowIndex listed_;
  std::vector<std::string> listedNames_;
};

std::vector<std::string> agentsWithLogs(const std::vector<std::string>& asked) {
  std::vector<std::string> keys;
  for (const Agent& agent : agentTable()) {
    if (!agent.logFolder.empty()) {
      keys.push_back(agent.key);
    }
  }
  for (const std::string& key : asked) {
    if (!contains(keys, key)) {
      throw Error(ExitCode::Refused, "the logs of " + requireAgent(key).name + " cannot be read",
                  "choose with -a from: " + join(keys, ", "));
    }
  }
  return asked.empty() ? keys : asked;
}

}  // namespace

std::string_view describe(UsageRow::State state) {
  constexpr std::array words{"used", "unused", "never-shown", "too-little-evidence"};
  return words.at(static_cast<std::size_t>(state));
}

void UsageReport::takeUsesFrom(const UsageReport& wider) {
  const auto keyFor = [](const UsageRow::Record& record) {
    return std::tuple(record.isGlobal, record.plugin, record.part);
  };
  std::map<std::tuple<bool, std::string, Part::Key>, const UsageRow*> used;
  for (const UsageRow& row : wider.rows) {
    if (row.record && row.uses() > 0) {
      used[keyFor(*row.record)] = &row;
    }
  }
  for (UsageRow& row : rows) {
    if (const auto found = row.record ? used.find(keyFor(*row.record)) : used.end(); found != used.end()) {
      row.byUser = found->second->byUser;
      row.byModel = found->second->byModel;
      row.guessed = found->second->guessed;
      row.lastUsed = found->second->lastUsed;
      row.state = UsageRow::State::Used;
    }
  }
}

UsageReport reportUsage(Session& session, const UsageQuery& query) {
  const std::vector<std::string> agents = agentsWithLogs(query.agents);
  Tally tally(session.environment);
  UsageReport report{.unread = tally.catchUp(agents)};
  std::erase_if(report.unread, [&](const UnreadLog& log) { return log.changed < query.since; });
  const std::vector<SightingCount> counts = countsFor(tally, query, agents);

  std::vector<Scope> scopes{query.scope};
  addOnce(scopes, globalScope(session.environment));
  const Holdings holdings(session, scopes);
  std::vector<std::string> inUse = query.agents;
  for (const Workspace& workspace : holdings.workspaces()) {
    for (const LockedPlugin& plugin : workspace.plugins()) {
      append(inUse, plugin.agents);
    }
  }
  sortAgents(inUse);
  report.agentsWithoutLogs =
      filtered(inUse, [&](const std::string& key) { return query.agents.empty() && !contains(agents, key); });

  Environment environment = session.environment;
  environment.workingFolder = query.scope.root;
  AgentSurvey survey(environment);
  Roster roster(holdings);
  for (const std::string& key : agents) {
    AgentUsage usage{key};
    for (const SightingCount& count : counts) {
      if (count.kind == Sighting::Kind::Conversation && count.agent == key) {
        usage.conversations.insert(usage.conversations.end(), count.count, count.last);
      }
    }
    if (usage.conversations.empty() && !contains(inUse, key) &&
        !contains(mapped(counts, &SightingCount::agent), key) &&
        !isReachable(expandAgentPath(requireAgent(key).logFolder, environment))) {
      continue;
    }
    std::ranges::sort(usage.conversations);
    const AgentView view = survey.viewOf(key, query.model);
    roster.addView(view, query.scope.isGlobal());
    roster.addServers(requireAgent(key), scopes, environment);
    usage.budget = view.budget;
    usage.cut = view.describeCut();
    report.agents.push_back(std::move(usage));
  }

  // The counts are in order of their kinds, so what is unsure comes last.
  UsageCounter counter(roster, report);
  std::map<std::pair<std::string, std::string>, SightingCount> lists;
  for (const SightingCount& count : counts) {
    if (count.kind == Sighting::Kind::List) {
      const auto [known, isNew] = lists.try_emplace({count.agent, count.name}, count);
      known->second.count += isNew ? 0 : count.count;
    }
  }
  for (const auto& entry : lists) {
    counter.addList(entry.second, tally.listCalled(entry.second.name));
  }
  for (const SightingCount& count : counts) {
    if (count.kind > Sighting::Kind::List) {
      counter.addUses(count);
    }
  }
  for (std::size_t row = 0; row < roster.rows.size(); ++row) {
    roster.rows[row].state = counter.stateOf(roster.rows[row], roster.presences[row]);
  }
  report.rows = std::move(roster.rows);
  return report;
}

}  // namespace skills

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/agents/listing.hpp"
#include "client/usage/tally.hpp"
#include "client/workspace/session.hpp"

/// Which parts earn their place in an agent's context.
namespace skills {

/// So many conversations must have had a part before it is called unused.
constexpr std::size_t enoughConversations = 10;

/// A skill, a command, a subagent or a server.
struct UsageRow {
  enum class State { Used, Unused, NeverShown, TooLittleEvidence };
  /// Where `skills` has installed it.
  struct Record {
    bool isGlobal = false;
    std::string plugin;  ///< The id.
    Part::Key part;
  };

  Part::Kind kind = Part::Kind::Skill;
  std::string name;
  std::string plugin;  ///< Empty if none is known.
  std::optional<Record> record;
  /// False for what only the logs know: it is built in, gone, in another project, or an agent's own plugin.
  bool isInstalled = true;
  /// Whether any agent loads it, and whether only an explicit call reaches it there.
  bool isOn = false;
  bool isManual = false;
  bool isCut = false;

  std::size_t byUser = 0;
  std::size_t byModel = 0;
  /// Those of the model's that are only reads of its SKILL.md.
  std::size_t guessed = 0;
  std::map<std::string, std::size_t> usesByAgent;
  std::optional<Time> lastUsed;
  State state = State::TooLittleEvidence;

  /// What every conversation pays for it in the agent where that is most. Unknown for a server.
  std::optional<std::size_t> tokens;
  std::size_t uncutTokens = 0;
  /// By agent: what it takes of a list that can be cut.
  std::map<std::string, std::size_t> listUnits;

  std::size_t uses() const { return byUser + byModel; }
};

/// "used", "unused", "never-shown" or "too-little-evidence".
std::string_view describe(UsageRow::State state);

struct AgentUsage {
  std::string agent;
  /// When each started, in order.
  std::vector<Time> conversations;
  ListBudget budget;
  std::optional<std::string> cut;
};

struct UsageQuery {
  /// The global scope stands for all projects.
  Scope scope;
  /// Empty for all that are in use.
  std::vector<std::string> agents;
  Time since;
  std::string model;
};

struct UsageReport {
  std::vector<UsageRow> rows;
  std::vector<AgentUsage> agents;
  std::vector<UnreadLog> unread;
  /// Those that get a plugin, and keep no logs that can be read.
  std::vector<std::string> agentsWithoutLogs;

  /// Gives the rows the uses that a report on more agents has for them.
  void takeUsesFrom(const UsageReport& wider);
};

/// Brings the tally up to date, and sets it against what the agents load. It leaves the session pointing at
/// the query's scope.
UsageReport reportUsage(Session& session, const UsageQuery& query);

}  // namespace skills

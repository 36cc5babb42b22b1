#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/usage/holdings.hpp"
#include "client/usage/report.hpp"
#include "client/usage/row_index.hpp"

namespace skills {

/// How one agent has a row's part.
struct Presence {
  std::string agent;
  std::string listedName;  ///< Empty unless it belongs in the agent's list of skills.
  bool isCut = false;
  /// A file that is as old as the part's place in the agent, or younger.
  Path witness;
};

/// The rows of a report: all that the records name, and all else that the agents load.
class Roster {
 public:
  explicit Roster(const Holdings& holdings);

  /// With `onlyGlobal`, what lies in a project is passed over.
  void addView(const AgentView& view, bool onlyGlobal);
  void addServers(const Agent& agent, const std::vector<Scope>& scopes, const Environment& environment);
  /// A row for a name that only the logs know.
  std::size_t addAbsent(Part::Kind kind, const std::string& name);

  std::vector<UsageRow> rows;
  /// By row.
  std::map<std::size_t, std::vector<Presence>> presences;
  RowIndex index;

 private:
  void addRecorded(const Workspace& workspace, const LockedPlugin& plugin, const Part& part);
  std::size_t foreignRow(Part::Kind kind, const std::string& name, const std::string& plugin);
  void addServer(std::size_t row, const std::string& agent, const Path& witness);

  const Holdings& holdings_;
  std::map<const Part*, std::size_t> recorded_;
  std::map<std::tuple<Part::Kind, std::string, std::string>, std::size_t> foreign_;
};

}  // namespace skills

#pragma once

#include <string>
#include <vector>

#include "client/usage/logs/sighting.hpp"
#include "support/process/environment.hpp"
#include "support/sqlite.hpp"

namespace skills {

/// The sightings of one kind and name in one folder. Each conversation has a count of its own.
struct SightingCount {
  std::string agent;
  Sighting::Kind kind = Sighting::Kind::Conversation;
  std::string name;
  std::string folder;
  bool isByUser = false;
  std::size_t count = 0;
  Time last;
};

/// A log, or a folder of them, that may hold uses which were not counted.
struct UnreadLog {
  std::string agent;
  Path path;
  std::string reason;  ///< Empty if only some of its lines are broken.
  std::size_t brokenLines = 0;
  Time changed;
};

/// What this machine's agents have used, by day. It outlives their logs, and holds only names, counts, times
/// and the folders that the agents worked in.
class Tally {
 public:
  explicit Tally(const Environment& environment);
  static Path fileOf(const Environment& environment);

  /// Counts what the agents have logged since the last time, on all cores. It changes none of their files.
  std::vector<UnreadLog> catchUp(const std::vector<std::string>& agents);
  /// From the start of the day of `since`, in UTC.
  std::vector<SightingCount> counts(Time since);
  /// As in `LogContents::lists`.
  std::string listCalled(const std::string& key);

 private:
  const Environment& environment_;
  Database database_;
};

}  // namespace skills

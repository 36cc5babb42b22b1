#include "client/usage/tally.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <span>

#include "client/agents/agent_table.hpp"
#include "client/usage/logs/log_reader.hpp"
#include "client/usage/row_index.hpp"
#include "support/collections.hpp"
#include "support/digest.hpp"
#include "support/files/files.hpp"
#include "support/parallel.hpp"
#include "support/text/glob.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::string_view tallySchema = R"(
CREATE TABLE logs (path TEXT PRIMARY KEY, agent TEXT NOT NULL, stamp TEXT NOT NULL, inode INTEGER NOT NULL,
                   resume_at INTEGER NOT NULL, fault TEXT NOT NULL, broken_lines INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE seen (key INTEGER PRIMARY KEY);
CREATE TABLE lists (key TEXT PRIMARY KEY, names TEXT NOT NULL);
CREATE TABLE counts (kind INTEGER, agent TEXT, name TEXT, folder TEXT, by_user INTEGER, period INTEGER,
                     count INTEGER NOT NULL, last INTEGER NOT NULL,
                     PRIMARY KEY (kind, agent, name, folder, by_user, period)) WITHOUT ROWID;
)";

/// Each reader holds some megabytes, and more of them would only wait for the disk.
constexpr std::size_t mostReaders = 8;

std::int64_t secondsOf(Time time) {
  return time.time_since_epoch().count();
}

std::int64_t dayOf(Time time) {
  return secondsOf(std::chrono::floor<std::chrono::days>(time));
}

/// One log, and how far it was read.
struct LogFile {
  std::string agent;
  Path path;
  FileStatus status;
  std::string stamp;
  bool isCurrent = false;
  std::uint64_t resumeAt = 0;
  std::string fault;
  std::size_t brokenLines = 0;
};

class LogFinder {
 public:
  /// `pattern` has a glob for each level, and "**" for any number of them.
  void find(const std::string& agent, const Path& path, std::span<const std::string_view> pattern) {
    try {
      if (pattern.empty()) {
        add(agent, path);
        return;
      }
      const bool isDeep = pattern.front() == "**";
      if (!contains(pattern.front(), '*')) {
        find(agent, path / pattern.front(), pattern.subspan(1));
        return;
      }
      const std::span<const std::string_view> rest = pattern.subspan(isDeep ? 2 : 1);
      for (const FolderEntry& entry : listFolder(path)) {
        if (isDeep && entry.kind == FileKind::Folder) {
          find(agent, path / entry.name, pattern);
        } else if ((rest.empty() || entry.kind != FileKind::File) &&
                   matchesWildcard(pattern[isDeep ? 1 : 0], entry.name)) {
          find(agent, path / entry.name, rest);
        }
      }
    } catch (const Error& error) {
      if (!contains(mapped(unread, &UnreadLog::path), path)) {
        unread.push_back({agent, path, error.what(), 0, currentTime()});
      }
    }
  }

  std::map<std::string, LogFile> files;
  std::vector<UnreadLog> unread;

 private:
  void add(const std::string& agent, const Path& path) {
    const FileStatus status = statusOfTarget(path);
    if (status.kind != FileKind::File) {
      return;
    }
    // A database's newest rows lie beside it.
    const FileStatus more = path.extension() == ".db" ? statusOf(path.string() + "-wal") : FileStatus();
    files[path] = {
        agent, path, status,
        fmt::format("{} {} {} {}", status.size, status.modifyTimeNs, more.size, more.modifyTimeNs)};
  }
};

/// Adds what the readers find, in one transaction.
class TallyWriter {
 public:
  explicit TallyWriter(Database& database) : database_(database) {}

  void add(const LogFile& log, const LogContents& contents) {
    const std::vector<std::int64_t> keys = mapped(contents.sightings, [&](const Sighting& each) {
      const Digest digest =
          Digest::of(fmt::format("{} {} {} {}", log.agent, static_cast<int>(each.kind), each.name, each.id));
      std::uint64_t key = 0;
      for (std::size_t index = 0; index < sizeof key; ++index) {
        key = key << 8U | digest.bytes.at(index);
      }
      return static_cast<std::int64_t>(key);
    });
    const std::scoped_lock held(mutex_);
    for (std::size_t index = 0; index < keys.size(); ++index) {
      const Sighting& each = contents.sightings[index];
      if (see_.bind(keys[index]).next()) {
        const std::int64_t period =
            each.kind == Sighting::Kind::Conversation ? secondsOf(each.time) : dayOf(each.time);
        auto& [count, last] = counts_[{static_cast<std::int64_t>(each.kind), log.agent,
                                       each.kind == Sighting::Kind::Typed ? codeOfName(each.name) : each.name,
                                       each.folder, each.isByUser ? 1 : 0, period}];
        ++count;
        last = std::max(last, secondsOf(each.time));
      }
    }
    see_.reset();
    for (const auto& [key, names] : contents.lists) {
      addList_.bind(key, names).run();
    }
    noteLog_
        .bind(log.path.string(), log.agent, log.stamp, static_cast<std::int64_t>(log.status.inode),
              static_cast<std::int64_t>(contents.resumeAt), log.fault,
              static_cast<std::int64_t>(log.brokenLines))
        .run();
  }

  void commit(const std::vector<std::string>& gone) {
    Statement add = database_.prepare(
        "INSERT INTO counts VALUES (?, ?, ?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET count = count + excluded.count, last = max(last, excluded.last)");
    for (const auto& [key, sum] : counts_) {
      const auto& [kind, agent, name, folder, byUser, period] = key;
      add.bind(kind, agent, name, folder, byUser, period, sum.first, sum.second).run();
    }
    Statement forget = database_.prepare("DELETE FROM logs WHERE path = ?");
    for (const std::string& path : gone) {
      forget.bind(path).run();
    }
    transaction_.commit();
  }

 private:
  Database& database_;
  SqlTransaction transaction_{database_};
  Statement see_ = database_.prepare("INSERT OR IGNORE INTO seen VALUES (?) RETURNING 1");
  Statement addList_ = database_.prepare("INSERT OR IGNORE INTO lists VALUES (?, ?)");
  Statement noteLog_ = database_.prepare("INSERT OR REPLACE INTO logs VALUES (?, ?, ?, ?, ?, ?, ?)");
  std::map<std::tuple<std::int64_t, std::string, std::string, std::string, std::int64_t, std::int64_t>,
           std::pair<std::int64_t, std::int64_t>>
      counts_;
  std::mutex mutex_;
};

void readInto(TallyWriter& writer, LogFile& log) {
  LogContents contents;
  try {
    contents = readLog(log.agent, log.path, log.resumeAt);
  } catch (const Error& error) {
    contents.fault = error.what();
    log.stamp.clear();  // It is tried again.
  }
  log.fault = contents.fault.empty() ? log.fault : contents.fault;
  log.brokenLines += contents.brokenLines;
  writer.add(log, contents);
}

/// It tells what its user works on.
Path privateFile(const Path& file) {
  if (!statusOf(file).exists()) {
    createFolders(file.parent());
    try {
      File::createNew(file, 0600).close();
    } catch (const Error&) {
      return file;  // Another run was first, or opening it says what is wrong.
    }
  }
  return file;
}

}  // namespace

Path Tally::fileOf(const Environment& environment) {
  return environment.stateFolder() / "usage.db";
}

Tally::Tally(const Environment& environment)
    : environment_(environment), database_(privateFile(fileOf(environment)), Database::Access::ReadWrite) {
  database_.migrate({tallySchema});
}

std::vector<UnreadLog> Tally::catchUp(const std::vector<std::string>& agents) {
  LogFinder finder;
  for (const std::string& key : agents) {
    const Agent& agent = requireAgent(key);
    for (const std::string& pattern : agent.logFiles) {
      finder.find(key, expandAgentPath(agent.logFolder, environment_), split(pattern, '/'));
    }
  }
  std::vector<std::string> gone;
  for (Statement known = database_.prepare("SELECT * FROM logs"); known.next();) {
    const auto found = finder.files.find(known.text(0));
    if (found == finder.files.end()) {
      append(gone, contains(agents, known.text(1)) ? std::vector{known.text(0)} : std::vector<std::string>());
      continue;
    }
    LogFile& log = found->second;
    if (static_cast<std::int64_t>(log.status.inode) == known.integer(3)) {
      log.isCurrent = log.stamp == known.text(2);
      log.resumeAt = static_cast<std::uint64_t>(known.integer(4));
    }
    if (log.isCurrent || log.resumeAt > 0) {
      log.fault = known.text(5);
      log.brokenLines = static_cast<std::size_t>(known.integer(6));
    }
  }
  std::vector<LogFile*> grown;
  for (auto& entry : finder.files) {
    if (!entry.second.isCurrent) {
      grown.push_back(&entry.second);
    }
  }
  if (!grown.empty() || !gone.empty()) {
    // The largest go first, so that no core waits for the last.
    std::ranges::stable_sort(grown, std::greater(), [](const LogFile* log) { return log->status.size; });
    TallyWriter writer(database_);
    forEachInParallel(grown.size(), std::min(processorCount(), mostReaders),
                      [&](std::size_t index) { readInto(writer, *grown[index]); });
    writer.commit(gone);
  }
  for (const auto& [path, log] : finder.files) {
    if (!log.fault.empty() || log.brokenLines > 0) {
      finder.unread.push_back({log.agent, log.path, log.fault, log.brokenLines,
                               Time(std::chrono::seconds(log.status.modifyTimeNs / 1'000'000'000))});
    }
  }
  return finder.unread;
}

std::vector<SightingCount> Tally::counts(Time since) {
  std::vector<SightingCount> result;
  for (const char* query :
       {"SELECT agent, kind, name, folder, by_user, count, last FROM counts WHERE kind = 0 AND period >= ?",
        "SELECT agent, kind, name, folder, by_user, sum(count), max(last) FROM counts "
        "WHERE kind > 0 AND period >= ? GROUP BY kind, agent, name, folder, by_user"}) {
    Statement rows = database_.prepare(query);
    for (rows.bind(dayOf(since)); rows.next();) {
      result.push_back({rows.text(0), static_cast<Sighting::Kind>(rows.integer(1)), rows.text(2),
                        rows.text(3), rows.integer(4) != 0, static_cast<std::size_t>(rows.integer(5)),
                        Time(std::chrono::seconds(rows.integer(6)))});
    }
  }
  return result;
}

std::string Tally::listCalled(const std::string& key) {
  Statement list = database_.prepare("SELECT names FROM lists WHERE key = ?");
  return list.bind(key).next() ? list.text(0) : "";
}

}  // namespace skills

#include "index/catalog/database.hpp"

#include <utility>

#include "support/digest.hpp"
#include "support/files/file_moves.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

// `words` only says which plugins hold a token: scores are worked out from the entries, so FTS5 keeps no
// text, positions or lengths. Row ids are never reused, which keeps FTS5's lists in the order that it appends
// fastest.
constexpr std::string_view firstSchema = R"(
  CREATE TABLE plugins(id INTEGER PRIMARY KEY AUTOINCREMENT, hash INTEGER NOT NULL, name TEXT NOT NULL, version TEXT,
                       description TEXT, category TEXT COLLATE NOCASE, keywords TEXT, skills TEXT);
  CREATE INDEX plugins_by_hash ON plugins(hash);
  CREATE VIRTUAL TABLE words USING fts5(tokens, content='', detail=none, columnsize=0,
                                        tokenize="ascii tokenchars '+#'");
  CREATE TABLE vocabulary(name TEXT PRIMARY KEY, plugins INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE categories(name TEXT PRIMARY KEY, plugins INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE shards(path TEXT PRIMARY KEY, digest TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE state(revision TEXT NOT NULL);
  INSERT INTO state VALUES('');)";

/// In a read-only folder SQLite cannot make the log that it wants even for reading. With no log, the file
/// is complete.
Database::Access accessTo(const Path& file) {
  const bool isFrozen = isReadOnlyFolder(file.parent()) && !statusOf(file.string() + "-wal").exists();
  return isFrozen ? Database::Access::Frozen : Database::Access::ReadWrite;
}

bool isNew(Database& database) {
  Statement version = database.prepare("PRAGMA user_version");
  return version.next() && version.integer(0) == 0;
}

}  // namespace

// Tabs and line breaks can separate the parts, because `withinBounds` leaves none in them.
std::string CatalogDatabase::packKeywords(const CatalogEntry& entry) {
  return join(entry.keywords, "\n");
}

std::string CatalogDatabase::packSkills(const CatalogEntry& entry) {
  std::string text;
  for (const CatalogSkill& skill : entry.skills) {
    text.append(skill.name).append("\t").append(skill.description).append("\n");
  }
  // An empty line sets the other parts off.
  text.append(entry.parts.empty() ? "" : "\n");
  for (const CatalogSkill& part : entry.parts) {
    text.append(part.name).append("\t").append(part.description).append("\n");
  }
  return text;
}

CatalogEntry CatalogDatabase::readEntry(const Statement& row) {
  CatalogEntry entry{
      .name = row.text(0), .version = row.text(1), .description = row.text(2), .category = row.text(3)};
  const std::string keywords = row.text(4);
  for (const auto keyword : splitLines(keywords)) {
    entry.keywords.emplace_back(keyword);
  }
  const std::string skills = row.text(5);
  std::vector<CatalogSkill>* list = &entry.skills;
  for (const auto line : splitLines(skills)) {
    const auto tab = line.find('\t');
    if (line.empty()) {
      list = &entry.parts;
    } else {
      list->push_back({std::string(line.substr(0, tab)), std::string(line.substr(tab + 1))});
    }
  }
  return entry;
}

std::string CatalogDatabase::categoryToken(std::string_view category) {
  return "c" + toHex(lowerAscii(category));
}

Statement CatalogDatabase::holdSnapshot(Database& database) {
  Statement unfinished = database.prepare("SELECT 1 FROM state");
  unfinished.next();
  return unfinished;
}

Database& CatalogDatabase::connection() {
  if (!connection_) {
    Database database(file_.empty() ? ":memory:" : file_, accessTo(file_));
    std::optional<FileLock> lock;
    if (isNew(database)) {
      // Changing the journal mode does not wait for other processes.
      lock = lockForWriting();
      database.execute("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL");
    }
    database.migrate({firstSchema});
    connection_ = std::move(database);
  }
  return *connection_;
}

std::optional<FileLock> CatalogDatabase::lockForWriting(const std::function<void()>& onWait) const {
  if (file_.empty()) {
    return std::nullopt;
  }
  return FileLock::acquire(file_.string() + ".lock", FileLock::Mode::Exclusive, onWait);
}

void CatalogDatabase::discard() {
  connection_.reset();
  if (const auto lock = lockForWriting()) {
    for (const char* suffix : {"-wal", "-shm", ""}) {
      removeTree(file_.string() + suffix);
    }
  }
}

}  // namespace skills

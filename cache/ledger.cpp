#include "cache/ledger.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <string>

#include "support/files/file_lock.hpp"
#include "support/sqlite.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// How long what a killed process left behind may go uncounted.
constexpr std::chrono::hours surveyInterval{24};

constexpr std::string_view firstSchema = R"(
  CREATE TABLE items(path TEXT PRIMARY KEY, label TEXT NOT NULL, size INTEGER NOT NULL, last_used INTEGER NOT NULL)
    WITHOUT ROWID;
  CREATE TABLE survey(time INTEGER NOT NULL);
  INSERT INTO survey VALUES(0);)";

std::int64_t secondsOf(Time time) {
  return time.time_since_epoch().count();
}

void store(Database& database, const std::vector<CacheItem>& items) {
  Statement upsert = database.prepare(
      "INSERT INTO items VALUES(?1, ?2, ?3, ?4) "
      "ON CONFLICT DO UPDATE SET label = iif(?2 = '', label, ?2), size = ?3, last_used = ?4");
  for (const CacheItem& item : items) {
    upsert.bind(item.path, item.label, static_cast<std::int64_t>(item.size), secondsOf(item.lastUsed)).run();
  }
}

std::int64_t numberFrom(Database& database, std::string_view query) {
  Statement statement = database.prepare(query);
  return statement.next() ? statement.integer(0) : 0;
}

/// Whether an item's name is one that the store gives: a digest, or the start of one, or a random one.
bool isOurName(std::string_view name) {
  constexpr std::size_t shortest = 24;
  const std::string_view digits = name.substr(name.starts_with("signed-") ? name.find('-') + 1 : 0);
  return digits.size() >= shortest && digits.find_first_not_of("0123456789abcdef") == digits.npos;
}

/// Only what the store made is found, so nothing else in the cache folder is ever counted or removed.
std::map<std::string, CacheItem> itemsOnDisk(const Path& cacheFolder) {
  std::map<std::string, CacheItem> items;
  for (const std::string area : {"objects", "partial", "git", "marketplaces"}) {
    for (const FolderEntry& entry : listFolder(cacheFolder / area)) {
      const std::string path = area + "/" + entry.name;
      // A folder of any name is ours once it has been claimed, which leaves a lock file.
      if (!isOurName(entry.name) && !statusOf(lockFileIn(cacheFolder, path)).exists()) {
        continue;
      }
      const std::chrono::nanoseconds modified(statusOf(cacheFolder / path).modifyTimeNs);
      items[path] = {.path = path,
                     .size = sizeOnDisk(cacheFolder / path),
                     .lastUsed = Time(std::chrono::floor<std::chrono::seconds>(modified))};
    }
  }
  return items;
}

}  // namespace

Path lockFileIn(const Path& cacheFolder, std::string_view path) {
  return cacheFolder / "locks" / replaceAll(path, "/", "-");
}

void CacheLedger::transact(const std::function<void(Database&)>& work) {
  const Path file = folder_ / "ledger.db";
  // One process at a time, so that a damaged file is never replaced under another.
  const FileLock lock = FileLock::acquire(lockFileIn(folder_, "ledger"), FileLock::Mode::Exclusive);
  const auto attempt = [&] {
    Database database(file, Database::Access::ReadWrite);
    database.execute("PRAGMA synchronous = OFF");
    database.migrate({firstSchema});
    SqlTransaction transaction(database);
    work(database);
    transaction.commit();
  };
  try {
    attempt();
  } catch (const DamagedDatabase&) {
    removeTree(file);
    attempt();
  }
}

std::vector<CacheItem> CacheLedger::reconcile(Database& database) const {
  auto found = itemsOnDisk(folder_);
  for (Statement known = database.prepare("SELECT path, label, last_used FROM items"); known.next();) {
    if (const auto item = found.find(known.text(0)); item != found.end()) {
      item->second.label = known.text(1);
      item->second.lastUsed = Time(std::chrono::seconds(known.integer(2)));
    }
  }
  std::vector<CacheItem> items;
  items.reserve(found.size());
  for (auto& [path, item] : found) {
    items.push_back(std::move(item));
  }
  database.execute("DELETE FROM items");
  store(database, items);
  database.prepare("UPDATE survey SET time = ?").bind(secondsOf(currentTime())).run();
  std::ranges::stable_sort(items, std::greater{}, &CacheItem::lastUsed);
  return items;
}

std::uint64_t CacheLedger::record(const std::vector<CacheItem>& items) {
  std::int64_t total = 0;
  transact([&](Database& database) {
    store(database, items);
    if (numberFrom(database, "SELECT time FROM survey") < secondsOf(currentTime() - surveyInterval)) {
      reconcile(database);
    }
    total = numberFrom(database, "SELECT total(size) FROM items");
  });
  return static_cast<std::uint64_t>(total);
}

std::vector<CacheItem> CacheLedger::survey() {
  std::vector<CacheItem> items;
  if (statusOfTarget(folder_).exists()) {
    transact([&](Database& database) { items = reconcile(database); });
  }
  return items;
}

}  // namespace skills

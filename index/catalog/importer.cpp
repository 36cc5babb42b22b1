#include "index/catalog/importer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "index/catalog/database.hpp"
#include "index/catalog/fields.hpp"
#include "index/catalog/tally.hpp"
#include "index/catalog/words.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// What is fetched, and then committed, at a time.
constexpr std::uint64_t batchBytes = 4ULL << 20;
constexpr std::size_t maxPendingWords = 250'000;
constexpr std::int64_t hashCount = std::int64_t{1} << 32;

/// The names whose hash is at least `begin` and less than `end`.
struct HashRange {
  std::int64_t begin = 0;
  std::int64_t end = hashCount;

  static HashRange of(const ShardId& id) {
    const std::int64_t width = hashCount >> id.bits;
    return {id.index * width, (id.index + std::int64_t{1}) * width};
  }
};

/// One transaction of changes to the entries, the word index and the counts.
class CatalogWriter {
 public:
  explicit CatalogWriter(Database& database)
      : database_(database),
        transaction_(database),
        select_(database.prepare(fmt::format("SELECT {}, id FROM plugins WHERE hash >= ? AND hash < ?",
                                             CatalogDatabase::entryColumns))),
        insert_(database.prepare(fmt::format("INSERT INTO plugins(hash, {}) VALUES(?, ?, ?, ?, ?, ?, ?)",
                                             CatalogDatabase::entryColumns))),
        insertWords_(database.prepare("INSERT INTO words(rowid, tokens) VALUES(?, ?)")) {}

  /// Touches only the entries that differ.
  void replace(HashRange range, std::vector<CatalogEntry> entries) {
    std::map<std::string, CatalogEntry> wanted;
    for (CatalogEntry& entry : entries) {
      std::string name = entry.name;
      wanted.try_emplace(std::move(name), withinBounds(std::move(entry)));
    }
    std::set<std::int64_t> outdated;
    for (select_.bind(range.begin, range.end); select_.next();) {
      const auto same = wanted.find(select_.text(0));
      if (same != wanted.end() && same->second == CatalogDatabase::readEntry(select_)) {
        wanted.erase(same);
      } else {
        outdated.insert(select_.integer(6));
      }
    }
    for (const std::int64_t id : outdated) {
      erase(id);
    }
    for (const auto& [name, entry] : wanted) {
      insert(entry);
    }
  }

  void commit() {
    vocabulary_.write(database_);
    categories_.write(database_);
    transaction_.commit();
  }

 private:
  void insert(const CatalogEntry& entry) {
    insert_
        .bind(std::int64_t{catalogHash(entry.name)}, entry.name, entry.version, entry.description,
              entry.category, CatalogDatabase::packKeywords(entry), CatalogDatabase::packSkills(entry))
        .run();
    insertWords_.bind(database_.lastInsertedRow(), countTokens(entry, 1)).run();
  }

  void erase(std::int64_t id) {
    Statement row = database_.prepare(
        fmt::format("DELETE FROM plugins WHERE id = ? RETURNING {}", CatalogDatabase::entryColumns));
    row.bind(id).next();
    const CatalogEntry entry = CatalogDatabase::readEntry(row);
    row.run();
    // An FTS5 table that keeps no text must be told what it was given.
    database_.prepare("INSERT INTO words(words, rowid, tokens) VALUES('delete', ?, ?)")
        .bind(id, countTokens(entry, -1))
        .run();
  }

  /// Adds `change` to the counts of the entry's words and category, and returns its tokens.
  std::string countTokens(const CatalogEntry& entry, int change) {
    if (vocabulary_.size() > maxPendingWords) {
      vocabulary_.write(database_);
    }
    categories_.count(lowerAscii(entry.category), ++visit_, change);
    std::string tokens = CatalogDatabase::categoryToken(entry.category);
    const auto add = [&](WordTier tier, std::string_view word) {
      ((tokens += ' ') += static_cast<char>(tier)) += word;
    };
    forEachText(entry, [&](CatalogField field, const std::string& text) {
      forEachWord(text, [&](std::string_view word) {
        if (vocabulary_.count(word, visit_, change)) {
          add(WordTier::Anywhere, word);
        }
        if (field != CatalogField::Description && field != CatalogField::SkillDescription) {
          add(WordTier::Heading, word);
        }
        if (field == CatalogField::Name) {
          add(WordTier::Name, word);
        }
      });
    });
    return tokens;
  }

  Database& database_;
  SqlTransaction transaction_;
  Statement select_;
  Statement insert_;
  Statement insertWords_;
  PluginTally vocabulary_{"vocabulary"};
  PluginTally categories_{"categories"};
  std::uint64_t visit_ = 0;
};

void prepareForImport(Database& database) {
  // In WAL mode, NORMAL syncs only at checkpoints, and a power cut cannot damage the file.
  database.execute("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32768; PRAGMA journal_size_limit = 0");
}

/// The indexes by name come last, because sorting once costs far less than a million scattered insertions.
void completeImport(Database& database, std::string_view revision) {
  database.execute(
      "CREATE INDEX IF NOT EXISTS plugins_by_name ON plugins(name);"
      "CREATE INDEX IF NOT EXISTS plugins_by_category ON plugins(category, name)");
  database.prepare("UPDATE state SET revision = ?").bind(revision).run();
}

void requireOneLayout(const std::vector<ShardListing>& sorted) {
  const auto clash =
      std::ranges::adjacent_find(sorted, [](const ShardListing& left, const ShardListing& right) {
        return left.id.bits != right.id.bits || left.id == right.id;
      });
  if (clash != sorted.end()) {
    throw Error(ExitCode::Unverified,
                fmt::format("the catalogue's shards {} and {} do not fit together", clash->id.path(),
                            clash[1].id.path()),
                "tell the registry's owner");
  }
}

/// Returns the shards to fetch, and forgets each imported one that is no longer listed as it was.
std::vector<ShardListing> beginImport(Database& database, const std::vector<ShardListing>& shards) {
  SqlTransaction transaction(database);
  std::map<std::string, std::string> stale;
  for (Statement known = database.prepare("SELECT path, digest FROM shards"); known.next();) {
    stale.emplace(known.text(0), known.text(1));
  }
  std::vector<ShardListing> missing;
  for (const ShardListing& shard : shards) {
    if (const auto known = stale.find(shard.id.path());
        known != stale.end() && known->second == shard.digest.hex()) {
      stale.erase(known);
    } else {
      missing.push_back(shard);
    }
  }
  Statement forget = database.prepare("DELETE FROM shards WHERE path = ?");
  for (const auto& [path, digest] : stale) {
    forget.bind(path).run();
  }
  database.execute("UPDATE state SET revision = 'unfinished' WHERE revision <> ''");
  transaction.commit();
  return missing;
}

void importBatch(Database& database, const std::vector<ShardListing>& batch, const ShardFetcher& fetch,
                 const std::function<void()>& onShardDone) {
  const std::vector<std::string> contents = fetch(batch);
  CatalogWriter writer(database);
  Statement remember = database.prepare("INSERT INTO shards VALUES(?, ?)");
  for (std::size_t index = 0; index < batch.size(); ++index) {
    const ShardListing& shard = batch[index];
    writer.replace(HashRange::of(shard.id), decodeShard(contents.at(index), shard.id));
    remember.bind(shard.id.path(), shard.digest.hex()).run();
    onShardDone();
  }
  writer.commit();
}

/// A shard that has become empty is no longer listed.
void clearUnlistedRanges(CatalogWriter& writer, const std::vector<ShardListing>& sorted) {
  std::int64_t covered = 0;
  for (const ShardListing& shard : sorted) {
    const HashRange range = HashRange::of(shard.id);
    if (covered < range.begin) {
      writer.replace({covered, range.begin}, {});
    }
    covered = range.end;
  }
  writer.replace({covered, hashCount}, {});
}

}  // namespace

void importCatalogShards(Database& database, std::vector<ShardListing> shards, const ShardFetcher& fetch,
                         std::string_view revision, Reporter& reporter) {
  std::ranges::sort(shards, {}, &ShardListing::id);
  requireOneLayout(shards);
  prepareForImport(database);
  const std::vector<ShardListing> missing = beginImport(database, shards);
  std::uint64_t done = shards.size() - missing.size();
  // The last step is the indexes.
  const auto reportStep = [&] { reporter.progress("Importing the catalogue", ++done, shards.size() + 1); };
  for (auto next = missing.begin(); next != missing.end();) {
    std::vector<ShardListing> batch;
    for (std::uint64_t bytes = 0; next != missing.end() && bytes < batchBytes; ++next) {
      bytes += batch.emplace_back(*next).size;
    }
    importBatch(database, batch, fetch, reportStep);
  }
  CatalogWriter writer(database);
  clearUnlistedRanges(writer, shards);
  completeImport(database, revision);
  writer.commit();
  if (!missing.empty()) {
    reportStep();
  }
}

void importCatalogEntries(Database& database, const std::vector<CatalogEntry>& entries,
                          std::string_view revision) {
  prepareForImport(database);
  CatalogWriter writer(database);
  writer.replace({}, entries);
  database.execute("DELETE FROM shards");
  completeImport(database, revision);
  writer.commit();
}

}  // namespace skills

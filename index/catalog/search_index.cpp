#include "index/catalog/search_index.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "index/catalog/candidates.hpp"
#include "index/catalog/database.hpp"
#include "index/catalog/importer.hpp"
#include "index/catalog/ranking.hpp"
#include "index/catalog/words.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// For work that can start again on an empty index.
template <typename Work>
auto rebuildingIfDamaged(CatalogDatabase& database, const Work& work) {
  try {
    return work(database.connection());
  } catch (const DamagedDatabase&) {
    database.discard();
  }
  return work(database.connection());
}

/// For questions, which an empty index would answer wrongly.
template <typename Work>
auto failingIfDamaged(CatalogDatabase& database, const Work& work) {
  try {
    return work(database.connection());
  } catch (const DamagedDatabase&) {
    database.discard();
    throw DamagedDatabase(ExitCode::Failed, "a search index was damaged, and has been dropped",
                          "run the command again to rebuild it");
  }
}

std::int64_t sqlLimit(std::size_t limit) {
  return static_cast<std::int64_t>(std::min<std::size_t>(limit, std::numeric_limits<std::int32_t>::max()));
}

std::vector<SearchHit> listByName(Database& catalog, const SearchQuery& query) {
  Statement rows = catalog.prepare(fmt::format("SELECT {} FROM plugins WHERE {} ORDER BY name LIMIT ?2",
                                               CatalogDatabase::entryColumns,
                                               query.category.empty() ? "?1 = ''" : "category = ?1"));
  std::vector<SearchHit> hits;
  for (rows.bind(query.category, sqlLimit(query.limit)); rows.next();) {
    hits.push_back({.entry = CatalogDatabase::readEntry(rows)});
  }
  return hits;
}

std::vector<SearchHit> scoreCandidates(Database& catalog, const std::vector<SearchTerm>& terms,
                                       const SearchQuery& query) {
  const Statement snapshot = CatalogDatabase::holdSnapshot(catalog);
  Statement row =
      catalog.prepare(fmt::format("SELECT {} FROM plugins WHERE id = ?", CatalogDatabase::entryColumns));
  std::vector<SearchHit> hits;
  for (const std::int64_t id : findCandidates(catalog, terms, query)) {
    if (!row.bind(id).next()) {
      continue;
    }
    SearchHit hit{.entry = CatalogDatabase::readEntry(row)};
    hit.score = scoreEntry(hit.entry, terms, query.text);
    if (hit.score > 0 && (query.category.empty() || equalsIgnoringCase(hit.entry.category, query.category))) {
      hits.push_back(std::move(hit));
    }
  }
  return hits;
}

}  // namespace

SearchIndex::SearchIndex(Path file) : database_(std::make_unique<CatalogDatabase>(std::move(file))) {}
SearchIndex::SearchIndex(SearchIndex&&) noexcept = default;
SearchIndex& SearchIndex::operator=(SearchIndex&&) noexcept = default;
SearchIndex::~SearchIndex() = default;

std::string SearchIndex::revision() {
  return rebuildingIfDamaged(*database_, [](Database& catalog) {
    Statement state = catalog.prepare("SELECT revision FROM state");
    return state.next() ? state.text(0) : "";
  });
}

void SearchIndex::importShards(const std::vector<ShardListing>& shards, const ShardFetcher& fetch,
                               std::string_view revision, Reporter& reporter) {
  rebuildingIfDamaged(*database_, [&](Database& catalog) {
    const auto lock = database_->lockForWriting(
        [&] { reporter.note("waiting for another command to import the catalogue"); });
    importCatalogShards(catalog, shards, fetch, revision, reporter);
  });
}

void SearchIndex::importEntries(const std::vector<CatalogEntry>& entries, std::string_view revision) {
  rebuildingIfDamaged(*database_, [&](Database& catalog) {
    const auto lock = database_->lockForWriting();
    importCatalogEntries(catalog, entries, revision);
  });
}

std::uint64_t SearchIndex::size() {
  return failingIfDamaged(*database_, [](Database& catalog) {
    Statement total = catalog.prepare("SELECT total(plugins) FROM categories");
    total.next();
    return static_cast<std::uint64_t>(total.integer(0));
  });
}

std::optional<CatalogEntry> SearchIndex::find(std::string_view name) {
  return failingIfDamaged(*database_, [&](Database& catalog) {
    Statement row = catalog.prepare(
        fmt::format("SELECT {} FROM plugins WHERE hash = ? AND name = ?", CatalogDatabase::entryColumns));
    return row.bind(std::int64_t{catalogHash(name)}, name).next()
               ? std::optional(CatalogDatabase::readEntry(row))
               : std::nullopt;
  });
}

std::vector<std::string> SearchIndex::namesStartingWith(std::string_view prefix, std::size_t limit) {
  return failingIfDamaged(*database_, [&](Database& catalog) {
    Statement rows =
        catalog.prepare("SELECT name FROM plugins WHERE name >= ? AND name < ? ORDER BY name LIMIT ?");
    std::vector<std::string> names;
    for (rows.bind(prefix, CatalogDatabase::afterPrefix(prefix), sqlLimit(limit)); rows.next();) {
      names.push_back(rows.text(0));
    }
    return names;
  });
}

std::vector<CategoryCount> SearchIndex::categories() {
  return failingIfDamaged(*database_, [](Database& catalog) {
    std::vector<CategoryCount> counts;
    for (Statement rows =
             catalog.prepare("SELECT name, plugins FROM categories WHERE name <> '' ORDER BY name");
         rows.next();) {
      counts.push_back({rows.text(0), static_cast<std::uint64_t>(rows.integer(1))});
    }
    return counts;
  });
}

std::vector<SearchHit> SearchIndex::search(const std::vector<SearchIndex*>& indexes,
                                           const SearchQuery& query) {
  const bool isBlank = trim(query.text).empty();
  std::uint64_t pluginCount = 0;
  for (SearchIndex* index : indexes) {
    pluginCount += index->size();
  }
  const VocabularyVisitor vocabularies = [&](const std::function<void(Database&)>& visit) {
    for (SearchIndex* index : indexes) {
      failingIfDamaged(*index->database_, visit);
    }
  };
  std::vector<SearchTerm> terms;
  for (std::string& word : queryWords(query.text)) {
    // A word that matches nothing anywhere cannot tell plugins apart.
    if (SearchTerm term = expandTerm(std::move(word), vocabularies, pluginCount); !term.forms.empty()) {
      terms.push_back(std::move(term));
    }
  }

  std::vector<SearchHit> hits;
  for (std::size_t position = 0; position < indexes.size() && (isBlank || !terms.empty()); ++position) {
    for (SearchHit& hit : failingIfDamaged(*indexes[position]->database_, [&](Database& catalog) {
           return isBlank ? listByName(catalog, query) : scoreCandidates(catalog, terms, query);
         })) {
      hit.catalog = position;
      hits.push_back(std::move(hit));
    }
  }
  std::ranges::sort(hits, [](const SearchHit& left, const SearchHit& right) {
    return std::tie(right.score, left.entry.name, left.catalog) <
           std::tie(left.score, right.entry.name, right.catalog);
  });
  hits.resize(std::min(hits.size(), query.limit));
  return hits;
}

}  // namespace skills

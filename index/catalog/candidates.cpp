#include "index/catalog/candidates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "index/catalog/database.hpp"
#include "index/catalog/fields.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t usualBudget = 400;
constexpr std::size_t maxBudget = 1'000'000;
constexpr std::array tiers{WordTier::Name, WordTier::Heading, WordTier::Anywhere};
/// Forms that are worth less, such as "google" for "go", come after all others.
constexpr double closeQuality = 0.5;

/// An FTS5 expression for plugins that hold every term. A word has no quote in it, so it cannot become
/// syntax.
std::string matchAll(std::span<const SearchTerm> terms, WordTier tier, double leastQuality) {
  std::vector<std::string> groups;
  for (const SearchTerm& term : terms) {
    std::vector<std::string> tokens;
    for (const auto& [form, quality] : term.forms) {
      if (quality >= leastQuality) {
        tokens.push_back(fmt::format("\"{}\"", indexToken(tier, form)));
      }
    }
    if (tokens.empty()) {
      return "";
    }
    groups.push_back(fmt::format("({})", join(tokens, " OR ")));
  }
  return join(groups, " AND ");
}

class CandidateFinder {
 public:
  CandidateFinder(Database& catalog, const SearchQuery& query)
      : catalog_(catalog),
        query_(query),
        budget_(std::max(usualBudget, 2 * std::min(query.limit, maxBudget))),
        match_(catalog.prepare("SELECT rowid FROM words WHERE words MATCH ?")) {}

  std::set<std::int64_t> find(std::vector<SearchTerm> terms) {
    addNamed();
    addMatches(terms, budget_);
    if (terms.size() > 1) {
      // Then those that lack some word, with an equal share of what is left for each, the rarest first.
      std::ranges::stable_sort(terms, std::greater{}, &SearchTerm::weight);
      for (std::size_t index = 0; index < terms.size(); ++index) {
        const std::size_t room = budget_ - std::min(budget_, ids_.size());
        addMatches({&terms[index], 1}, ids_.size() + room / (terms.size() - index));
      }
    }
    return std::move(ids_);
  }

 private:
  /// A plugin that is asked for by name is found however common its words are.
  void addNamed() {
    const std::string name = replaceAll(lowerAscii(trim(query_.text)), " ", "-");
    Statement named =
        catalog_.prepare("SELECT id FROM plugins WHERE name >= ?1 AND name < ?2 ORDER BY name LIMIT 20");
    for (named.bind(name, CatalogDatabase::afterPrefix(name)); named.next();) {
      ids_.insert(named.integer(0));
    }
  }

  void addMatches(std::span<const SearchTerm> terms, std::size_t upTo) {
    std::set<std::string> asked{""};
    for (const double leastQuality : {closeQuality, 0.0}) {
      for (const WordTier tier : tiers) {
        if (const auto [expression, isNew] = asked.insert(matchAll(terms, tier, leastQuality)); isNew) {
          addRows(*expression, upTo);
        }
      }
    }
  }

  void addRows(std::string expression, std::size_t upTo) {
    if (!query_.category.empty()) {
      expression += fmt::format(" AND \"{}\"", CatalogDatabase::categoryToken(query_.category));
    }
    for (match_.bind(expression); ids_.size() < upTo && match_.next();) {
      ids_.insert(match_.integer(0));
    }
  }

  Database& catalog_;
  const SearchQuery& query_;
  std::size_t budget_;
  Statement match_;
  std::set<std::int64_t> ids_;
};

}  // namespace

std::set<std::int64_t> findCandidates(Database& catalog, const std::vector<SearchTerm>& terms,
                                      const SearchQuery& query) {
  return CandidateFinder(catalog, query).find(terms);
}

}  // namespace skills

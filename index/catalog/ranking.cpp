#include "index/catalog/ranking.hpp"

#include <algorithm>
#include <array>

#include "index/catalog/fields.hpp"
#include "index/catalog/words.hpp"
#include "support/text/text.hpp"

// BM25F, with fixed usual lengths in place of each catalogue's averages.
namespace skills {
namespace {

struct FieldWeight {
  double weight;
  double usualWords;
};
/// In the order of `CatalogField`.
constexpr std::array<FieldWeight, catalogFieldCount> fieldWeights{
    {{8, 2}, {3, 6}, {2, 20}, {3, 10}, {0.8, 120}}};

/// How much a field's length counts against a match in it.
constexpr double lengthPenalty = 0.4;
/// The evidence at which a term has earned half of its weight.
constexpr double halfSaturation = 2.5;
/// For a name that the query spells out in full.
constexpr double wholeNameBonus = 0.3;
constexpr double exactNameFactor = 4;

using FieldValues = std::array<double, catalogFieldCount>;

struct TermMatches {
  FieldValues inField{};
  double bestQuality = 0;
};

double evidenceOf(const TermMatches& matches, const FieldValues& lengths) {
  double evidence = 0;
  for (std::size_t field = 0; field < catalogFieldCount; ++field) {
    const auto [weight, usualWords] = fieldWeights[field];
    // A short text is not rewarded so far that a word in it outweighs one in a higher field.
    const double relativeLength = std::max(lengths[field] / usualWords, 0.5);
    evidence += weight * matches.inField[field] / (1 - lengthPenalty + lengthPenalty * relativeLength);
  }
  return evidence;
}

}  // namespace

double scoreEntry(const CatalogEntry& entry, const std::vector<SearchTerm>& terms,
                  std::string_view queryText) {
  std::vector<TermMatches> matches(terms.size());
  FieldValues lengths{};
  double nameWordsMatched = 0;
  forEachText(entry, [&](CatalogField field, const std::string& text) {
    const auto slot = static_cast<std::size_t>(field);
    forEachWord(text, [&](std::string_view word) {
      ++lengths[slot];
      double best = 0;
      for (std::size_t index = 0; index < terms.size(); ++index) {
        const double quality = terms[index].qualityOf(word);
        matches[index].inField[slot] += quality;
        matches[index].bestQuality = std::max(matches[index].bestQuality, quality);
        best = std::max(best, quality);
      }
      nameWordsMatched += field == CatalogField::Name ? best : 0;
    });
  });

  double score = 0;
  double weightMatched = 0;
  double weightAsked = 0;
  for (std::size_t index = 0; index < terms.size(); ++index) {
    const double evidence = evidenceOf(matches[index], lengths);
    // However often a loose match is repeated, it stays below a true one.
    const double closeness = (1 + matches[index].bestQuality) / 2;
    score += terms[index].weight * closeness * evidence / (halfSaturation + evidence);
    weightMatched += evidence > 0 ? terms[index].weight : 0;
    weightAsked += terms[index].weight;
  }
  score *= weightMatched / weightAsked;
  score *= 1 + wholeNameBonus * nameWordsMatched / std::max(lengths[0], 1.0);
  return equalsIgnoringCase(entry.name, trim(queryText)) ? score * exactNameFactor : score;
}

}  // namespace skills

#include "index/catalog/terms.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "index/catalog/database.hpp"
#include "index/catalog/words.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr double inflectionQuality = 0.8;
constexpr double correctionQuality = 0.6;
/// A word that no plugin holds is probably still being typed. One that some do is probably meant as it is.
constexpr double likelyCompletionQuality = 0.7;
constexpr double unlikelyCompletionQuality = 0.25;

constexpr std::size_t shortestCorrectedWord = 4;
constexpr std::size_t maxCompletions = 16;
constexpr std::size_t maxCorrections = 4;

/// Words, each with the number of plugins that hold it.
using WordCounts = std::map<std::string, std::int64_t>;

/// The words of one catalogue.
class Vocabulary {
 public:
  explicit Vocabulary(Database& database)
      : snapshot_(CatalogDatabase::holdSnapshot(database)),
        one_(database.prepare("SELECT plugins FROM vocabulary WHERE name = ?")),
        range_(database.prepare(
            "SELECT name, plugins FROM vocabulary WHERE name >= ? AND name < ? LIMIT 20000")) {}

  void addWordsStartingWith(const std::string& prefix, WordCounts& words) {
    for (range_.bind(prefix, CatalogDatabase::afterPrefix(prefix)); range_.next();) {
      words[range_.text(0)] += range_.integer(1);
    }
  }

  /// Adds the words that are one insertion, deletion, substitution or swap away from `word`.
  void addNeighbours(const std::string& word, WordCounts& words) {
    std::set<std::string> guesses;
    for (std::size_t position = 0; position <= word.size();) {
      const std::string head = word.substr(0, position);
      const std::string here = letterAt(word, position);
      const std::string after = letterAt(word, position + here.size());
      const std::string tail = word.substr(position + here.size());
      guesses.insert(head + tail);
      guesses.insert(std::string(head).append(after).append(here).append(tail, after.size()));
      for (const std::string& start : extensionsOf(head)) {
        guesses.insert(start + tail);
        guesses.insert(std::string(start).append(here).append(tail));
      }
      position += std::max<std::size_t>(here.size(), 1);
    }
    for (const std::string& guess : guesses) {
      if (one_.bind(guess).next()) {
        words[guess] += one_.integer(0);
      }
    }
  }

 private:
  static std::string letterAt(const std::string& word, std::size_t position) {
    std::size_t end = position;
    if (position < word.size()) {
      nextCodePoint(word, end);
    }
    return word.substr(position, end - position);
  }

  /// `head` with each letter that follows it in some word. Hopping from letter to letter suits any alphabet.
  std::vector<std::string> extensionsOf(const std::string& head) {
    const std::string end = head + "\u3000";  // Beyond this lie the scripts with thousands of characters.
    std::vector<std::string> starts;
    for (std::string from = head + '\1'; range_.bind(from, end).next();
         from = CatalogDatabase::afterPrefix(starts.back())) {
      starts.push_back(head + letterAt(range_.text(0), head.size()));
    }
    return starts;
  }

  Statement snapshot_;
  Statement one_;
  Statement range_;
};

std::vector<std::pair<std::string, std::int64_t>> commonest(const WordCounts& words, std::size_t limit) {
  std::vector<std::pair<std::string, std::int64_t>> best(std::min(limit, words.size()));
  std::partial_sort_copy(words.begin(), words.end(), best.begin(), best.end(),
                         [](const auto& left, const auto& right) { return left.second > right.second; });
  return best;
}

class TermExpander {
 public:
  TermExpander(std::string word, const VocabularyVisitor& catalogs)
      : term_{.word = std::move(word)}, catalogs_(catalogs) {}

  SearchTerm expand(double pluginCount) {
    const std::string& word = term_.word;
    WordCounts completions = addInflections(word, 1);
    const bool isKnown = holders_ > 0 && !isSearchedByPairs(word);
    term_.completionQuality = isKnown ? unlikelyCompletionQuality : likelyCompletionQuality;
    if (holders_ == 0 && countCodePoints(word) >= shortestCorrectedWord) {
      addCorrections();
    }
    for (const auto& [completion, plugins] : commonest(completions, maxCompletions)) {
      addForm(completion, term_.completionQuality, isKnown ? 0 : plugins);
    }
    const double holders = std::min(static_cast<double>(holders_), pluginCount);
    term_.weight = std::log(1 + (pluginCount - holders + 0.5) / (holders + 0.5));
    return std::move(term_);
  }

 private:
  void addForm(const std::string& form, double quality, std::int64_t plugins) {
    double& best = term_.forms[form];
    best = std::max(best, quality);
    holders_ = std::max(holders_, plugins);
  }

  /// Adds `word` and its other forms, and returns the other words that start with it.
  WordCounts addInflections(const std::string& word, double quality) {
    const std::string stem(stemOf(word));
    WordCounts words;
    catalogs_([&](Database& catalog) { Vocabulary(catalog).addWordsStartingWith(stem, words); });
    std::erase_if(words, [&](const auto& item) {
      const bool isForm = stemOf(item.first) == stem;
      if (isForm) {
        addForm(item.first, item.first == word ? quality : quality * inflectionQuality, item.second);
      }
      return isForm || !item.first.starts_with(word);
    });
    return words;
  }

  void addCorrections() {
    WordCounts neighbours;
    catalogs_([&](Database& catalog) { Vocabulary(catalog).addNeighbours(term_.word, neighbours); });
    for (const auto& [correction, plugins] : commonest(neighbours, maxCorrections)) {
      addInflections(correction, correctionQuality);
    }
  }

  SearchTerm term_;
  const VocabularyVisitor& catalogs_;
  std::int64_t holders_ = 0;
};

}  // namespace

double SearchTerm::qualityOf(std::string_view candidate) const {
  const auto form = forms.find(candidate);
  const double asCompletion = candidate.starts_with(word) ? completionQuality : 0;
  return std::max(form == forms.end() ? 0 : form->second, asCompletion);
}

SearchTerm expandTerm(std::string word, const VocabularyVisitor& catalogs, std::uint64_t pluginCount) {
  return TermExpander(std::move(word), catalogs).expand(static_cast<double>(pluginCount));
}

}  // namespace skills

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace skills {

class Database;

/// One word of a query, with the words of the catalogues that it may stand for.
struct SearchTerm {
  std::string word;
  /// How well each stands for it, from 1 for the word itself downwards. Only the commonest completions are
  /// here.
  std::map<std::string, double, std::less<>> forms;
  /// What any longer word that starts with it is worth.
  double completionQuality = 0;
  /// Grows as fewer plugins hold the word.
  double weight = 0;

  /// 0 if `candidate` does not match.
  double qualityOf(std::string_view candidate) const;
};

/// Calls its argument with each catalogue that is searched.
using VocabularyVisitor = std::function<void(const std::function<void(Database&)>&)>;

/// Looks a word up in the vocabularies of catalogues that hold `pluginCount` plugins in all.
SearchTerm expandTerm(std::string word, const VocabularyVisitor& catalogs, std::uint64_t pluginCount);

}  // namespace skills

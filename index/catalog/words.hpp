#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

/// How search splits text. Changing `forEachWord` changes what is stored, so it needs a new database version.
namespace skills {

using WordSink = std::function<void(std::string_view)>;

/// The words of a text, in lower case and without accents. A word holds no ASCII but letters, digits, '+' and
/// '#'. Chinese, Japanese and Korean yield each pair of neighbours, and then the last character of the run.
void forEachWord(std::string_view text, const WordSink& sink);

/// The words that a query is searched by: each once, and without "the", "how" and the like if others remain.
std::vector<std::string> queryWords(std::string_view query);

/// The start of an English word that its other forms share: "migr" for "migrate" and "migrations".
std::string_view stemOf(std::string_view word);

/// Whether a word is of a script that is searched by pairs of characters.
bool isSearchedByPairs(std::string_view word);

}  // namespace skills

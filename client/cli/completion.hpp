#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/cli/command.hpp"

namespace skills {

struct Suggestion {
  std::string word;
  std::string description;
};

/// What may stand where the cursor is.
struct CompletionPoint {
  /// What the definitions alone offer, whether or not it fits `typed`.
  std::vector<Suggestion> suggestions;
  /// What else to look up.
  Completion kind = Completion::None;
  /// The word so far is `lead` and then `typed`; the lead is such as "--agent=codex,".
  std::string lead;
  std::string typed;
  /// The options that the line already has, by their shortest spelling, with the last value of each.
  std::vector<std::pair<std::string, std::string>> options;
};

/// `words` follow the program's name, and end with the one being typed, which may be empty.
CompletionPoint locateCursor(const Command& program, const std::vector<std::string>& words);

/// A script for "bash", "zsh" or "fish", which gets each answer from `skills __complete -- WORD...`. That
/// prints "files", "folders" or "words", and then a line for each suggestion: the word, a tab and its
/// description.
std::string_view completionScript(std::string_view shell);

}  // namespace skills

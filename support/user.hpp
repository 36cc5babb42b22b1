#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/reporter.hpp"

namespace skills {

/// One row of a list to choose from.
struct Choice {
  std::string label;
  std::string detail;
  /// Ticked at the start; in a single choice, where the cursor starts.
  bool selected = false;
};

/// How libraries put a question to the user without knowing of a terminal.
class User : public Reporter {
 public:
  /// Whether there is someone to ask. If not, the questions throw a `Usage` error.
  virtual bool interactive() const = 0;

  /// Gives a text that the user can ask to see before answering.
  using Look = std::function<std::string()>;
  /// Escape or Ctrl-C throws a `Failed` error.
  bool confirm(std::string_view question, bool byDefault, const Look& look = {}) {
    return ask(question, byDefault, look);
  }
  virtual bool ask(std::string_view question, bool byDefault, const Look& look) = 0;
  /// Gives a position in `choices`.
  virtual std::size_t pickOne(std::string_view question, const std::vector<Choice>& choices) = 0;
  /// Gives positions in `choices`, in order: at least one.
  virtual std::vector<std::size_t> pickMany(std::string_view question,
                                            const std::vector<Choice>& choices) = 0;
};

}  // namespace skills

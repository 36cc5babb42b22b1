#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/ui/key.hpp"
#include "client/ui/styled_text.hpp"
#include "support/error.hpp"
#include "support/process/console.hpp"
#include "support/user.hpp"

namespace skills {

/// A list to choose from, which typing filters. It takes keys and gives lines: its owner does the I/O.
class Picker {
 public:
  enum class Mode { One, Many };

  Picker(std::string question, std::vector<Choice> choices, Mode mode);

  /// Throws `cancellation()` for Ctrl-C, and for Escape when there is no filter to clear.
  void press(const Key& key);
  std::vector<StyledText> lines(ConsoleSize size);

  bool done() const { return done_; }
  /// Positions in `choices`, in order.
  std::vector<std::size_t> chosen() const;
  /// The question with its answer, to leave on the screen.
  StyledText summary() const;

 private:
  void applyFilter();
  void toggleAllShown();
  void accept();
  StyledText row(std::size_t position, std::size_t labelColumns) const;
  StyledText footer() const;

  std::string question_;
  std::vector<Choice> choices_;
  Mode mode_;
  std::string filter_;
  std::vector<std::size_t> matches_;
  std::size_t cursor_ = 0;
  std::size_t firstShown_ = 0;
  bool done_ = false;
};

/// How every question starts.
StyledText questionText(std::string_view question);
/// The error that ends a command whose question was left unanswered.
Error cancellation();

}  // namespace skills

#pragma once

#include <string>

#include "client/ui/dialog.hpp"

namespace skills {

/// Talks on stderr, below the shell's prompt, and reads keys from stdin.
class LineDialog : public Dialog {
 public:
  struct Abilities {
    bool colour = false;
    /// False for a pipe, and for a terminal that cannot move its cursor.
    bool redraw = false;
  };

  explicit LineDialog(Abilities abilities) : abilities_(abilities) {}

  void show(const StyledText& line) override;
  void showStatus(const StyledText& line) override;
  bool confirm(std::string_view question, bool byDefault) override;
  void run(Picker& picker) override;
  std::string askSecret(std::string_view prompt);

 private:
  enum class Echo { Shown, Hidden };
  std::string readLine(const StyledText& prompt, Echo echo);
  /// Replaces the lines that the last call drew.
  void redraw(const std::vector<StyledText>& lines);

  Abilities abilities_;
  std::vector<std::size_t> drawnWidths_;
};

}  // namespace skills

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "client/ui/picker.hpp"
#include "client/ui/styled_text.hpp"

namespace skills {

inline std::string answersText(bool byDefault, bool offersLook) {
  return std::string(byDefault ? "[Y/n]" : "[y/N]") + (offersLook ? " (s shows the scripts)" : "");
}

/// Where messages appear and questions are asked: on stderr's lines, or inside a full-screen program.
class Dialog {
 public:
  virtual ~Dialog() = default;

  virtual void show(const StyledText& line) = 0;
  /// Replaces the previous status. Empty text clears it, and so does whatever is shown or asked next.
  virtual void showStatus(const StyledText& line) = 0;
  /// Empty if it `offersLook`, and the user wants to see more first.
  virtual std::optional<bool> confirm(std::string_view question, bool byDefault, bool offersLook) = 0;
  /// Feeds keys to the picker until it is done.
  virtual void run(Picker& picker) = 0;
};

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
  std::optional<bool> confirm(std::string_view question, bool byDefault, bool offersLook) override;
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

#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "client/ui/key.hpp"
#include "client/ui/styled_text.hpp"
#include "client/ui/terminal.hpp"
#include "support/process/console.hpp"
#include "support/process/environment.hpp"

namespace skills {

struct Cell {
  std::size_t row = 0;
  std::size_t column = 0;
};

struct Area {
  Cell corner;
  ConsoleSize size;
};

/// One picture of the screen, as plain data.
struct Frame {
  struct Piece {
    Cell start;
    StyledText text;
  };
  std::vector<Piece> pieces;
  /// Hidden if empty.
  std::optional<Cell> cursor;

  /// Places as many of `lines` as fit, from the one at `first`, each cut to the area's width.
  void fill(const Area& area, const std::vector<StyledText>& lines, std::size_t first = 0);
};

/// The whole terminal, drawn with escape sequences. It is put back as it was on destruction, and on a fatal
/// signal.
class Screen {
 public:
  explicit Screen(const Environment& environment);
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  ConsoleSize size() const;
  void draw(const Frame& frame);
  /// Empty when the time is up. Throws if the terminal has gone.
  std::optional<Key> readKey(std::optional<std::chrono::milliseconds> patience = std::nullopt);

 private:
  bool colour_;
  RawInput input_;
};

/// For as long as it lives, all that `terminal` would print or ask appears on the screen instead.
class ScreenDialog : public Dialog {
 public:
  /// `onStatus` shows progress while no sheet is open.
  ScreenDialog(Screen& screen, Terminal& terminal, std::function<void(const StyledText&)> onStatus);
  ScreenDialog(const ScreenDialog&) = delete;
  ScreenDialog& operator=(const ScreenDialog&) = delete;
  ~ScreenDialog() override;

  /// Covers the screen with a sheet, on which lines appear as they are printed.
  void openSheet(std::string title);
  /// Lets the user read the sheet, then closes it.
  void closeSheet();
  /// The lines printed since the last call.
  std::vector<StyledText> takeLines();

  void show(const StyledText& line) override;
  void showStatus(const StyledText& line) override;
  std::optional<bool> confirm(std::string_view question, bool byDefault, bool offersLook) override;
  void run(Picker& picker) override;

 private:
  /// Draws the lines above `prompt`, and returns how far they can scroll.
  std::size_t drawSheet(const StyledText& prompt);
  /// Scrolls the sheet until some other key is pressed.
  Key readAnswer(const StyledText& prompt);

  Screen& screen_;
  Terminal& terminal_;
  std::function<void(const StyledText&)> onStatus_;
  std::string title_;
  std::vector<StyledText> lines_;
  std::size_t scroll_ = 0;
};

}  // namespace skills

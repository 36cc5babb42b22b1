#pragma once

#include <functional>
#include <vector>

#include "client/browse/screen.hpp"
#include "client/ui/terminal.hpp"

namespace skills {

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
  bool confirm(std::string_view question, bool byDefault) override;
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

#include <fmt/format.h>

#include <algorithm>

#include "client/ui/dialog.hpp"
#include "support/files/system_calls.hpp"
#include "support/process/console.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

void write(std::string_view bytes) {
  writeStream(Stream::Errors, bytes);
}

/// Hides the cursor for as long as it lives.
class HiddenCursor {
 public:
  explicit HiddenCursor(bool possible) : possible_(possible) { write(possible_ ? "\x1b[?25l" : ""); }
  HiddenCursor(const HiddenCursor&) = delete;
  HiddenCursor& operator=(const HiddenCursor&) = delete;
  ~HiddenCursor() { write(possible_ ? "\x1b[?25h" : ""); }

 private:
  bool possible_;
};

}  // namespace

void LineDialog::redraw(const std::vector<StyledText>& lines) {
  std::string bytes;
  if (!drawnWidths_.empty() && abilities_.redraw) {
    // If the window has shrunk, the old lines now take more rows.
    const std::size_t columns = consoleSize(Stream::Errors).columns;
    std::size_t rows = 0;
    for (const std::size_t width : drawnWidths_) {
      rows += std::max<std::size_t>(1, (width + columns - 1) / columns);
    }
    bytes = rows > 1 ? fmt::format("\r\x1b[{}A\x1b[J", rows - 1) : "\r\x1b[J";
  } else if (!drawnWidths_.empty()) {
    bytes = "\n";
  }
  drawnWidths_.clear();
  for (const auto& line : lines) {
    bytes.append(drawnWidths_.empty() ? "" : "\n").append(line.render(abilities_.colour));
    drawnWidths_.push_back(line.width());
  }
  write(bytes);
}

void LineDialog::show(const StyledText& line) {
  redraw({});
  write(line.render(abilities_.colour) + '\n');
}

void LineDialog::showStatus(const StyledText& line) {
  if (line.empty()) {
    redraw({});
  } else if (abilities_.redraw) {
    redraw({line.oneLine().clipped(consoleSize(Stream::Errors).columns - 1)});
  }
}

std::string LineDialog::readLine(const StyledText& prompt, Echo echo) {
  redraw({});
  RawInput input({});
  write(prompt.render(abilities_.colour));
  std::string line;
  for (Key key = readKey(input); key.kind != Key::Kind::Enter; key = readKey(input)) {
    if (key.kind == Key::Kind::Interrupt || key.kind == Key::Kind::Escape) {
      write("\n");
      throw cancellation();
    }
    const std::size_t widthBefore = StyledText(line).width();
    if (editLine(line, key) && echo == Echo::Shown) {
      write(printable(key.text));
      for (std::size_t width = StyledText(line).width(); width < widthBefore; ++width) {
        write("\b \b");
      }
    }
  }
  write("\n");
  return line;
}

std::optional<bool> LineDialog::confirm(std::string_view question, bool byDefault, bool offersLook) {
  const StyledText prompt =
      questionText(question) + styled(Style::Faint, answersText(byDefault, offersLook) + " ");
  while (true) {
    const std::string answer = lowerAscii(trim(readLine(prompt, Echo::Shown)));
    if (answer.empty()) {
      return byDefault;
    }
    if (answer == "y" || answer == "yes" || answer == "n" || answer == "no") {
      return answer.starts_with('y');
    }
    if (offersLook && answer == "s") {
      return std::nullopt;
    }
    show("  Answer y or n.");
  }
}

std::string LineDialog::askSecret(std::string_view prompt) {
  return readLine(questionText(prompt), Echo::Hidden);
}

void LineDialog::run(Picker& picker) {
  RawInput input({});
  const HiddenCursor cursor(abilities_.redraw);
  try {
    while (!picker.done()) {
      redraw(picker.lines(consoleSize(Stream::Errors)));
      picker.press(readKey(input));
    }
  } catch (const Error&) {
    redraw({});
    throw;
  }
}

}  // namespace skills

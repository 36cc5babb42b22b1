#include "client/browse/screen.hpp"

#include <fmt/format.h>

#include "support/error.hpp"

namespace skills {
namespace {

/// The alternate screen, on which a line that is too long does not wrap.
constexpr std::string_view enterFullScreen = "\x1b[?1049h\x1b[?7l";
/// Plain text, a visible cursor, wrapping and the main screen.
constexpr std::string_view leaveFullScreen = "\x1b[0m\x1b[?25h\x1b[?7h\x1b[?1049l";

RawInput::Use fullScreenUse(const Environment& environment) {
  if (environment.get("TERM") == "dumb") {
    throw Error(ExitCode::Usage, "a terminal of the type `dumb` cannot show a full screen",
                "set TERM to your terminal's type, such as xterm-256color, or use `skills search`");
  }
  // Ctrl-C stays a signal, so that it also ends a download that is stuck.
  return {Stream::Output, enterFullScreen, leaveFullScreen, true};
}

std::string moveTo(Cell cell) {
  return fmt::format("\x1b[{};{}H", cell.row + 1, cell.column + 1);
}

/// Without colours, bold and reversed text still show what matters and what is selected.
std::string renderWithoutColour(const StyledText& text) {
  std::string rendered;
  for (const auto& [style, words] : text.spans()) {
    const char* escape = style == Style::Selected                        ? "7"
                         : style == Style::Strong || style == Style::Bad ? "1"
                         : style == Style::Faint                         ? "2"
                                                                         : "0";
    rendered += fmt::format("\x1b[{}m{}\x1b[0m", escape, words);
  }
  return rendered;
}

}  // namespace

void Frame::fill(const Area& area, const std::vector<StyledText>& lines, std::size_t first) {
  for (std::size_t row = 0; row < area.size.rows && first + row < lines.size(); ++row) {
    pieces.push_back({{area.corner.row + row, area.corner.column},
                      lines[first + row].oneLine().clipped(area.size.columns)});
  }
}

Screen::Screen(const Environment& environment)
    : colour_(!environment.get("NO_COLOR")), input_(fullScreenUse(environment)) {}

Screen::~Screen() {
  try {
    writeStream(Stream::Output, leaveFullScreen);
  } catch (const std::exception&) {
    // A terminal that has gone needs no putting back.
  }
}

ConsoleSize Screen::size() const {
  return consoleSize(Stream::Output);
}

void Screen::draw(const Frame& frame) {
  const ConsoleSize screen = size();
  std::vector<std::string> rows(screen.rows);
  for (const auto& [start, text] : frame.pieces) {
    if (start.row < screen.rows && start.column < screen.columns) {
      rows[start.row] += moveTo(start) + (colour_ ? text.render(true) : renderWithoutColour(text));
    }
  }
  // One write, in which each row is wiped just before it is filled, does not flicker.
  std::string picture = "\x1b[?25l";
  for (std::size_t row = 0; row < rows.size(); ++row) {
    picture += moveTo({row, 0}) + "\x1b[2K" + rows[row];
  }
  writeStream(Stream::Output, frame.cursor ? picture + moveTo(*frame.cursor) + "\x1b[?25h" : picture);
}

std::optional<Key> Screen::readKey(std::optional<std::chrono::milliseconds> patience) {
  return readKeyWithin(input_, patience);
}

}  // namespace skills

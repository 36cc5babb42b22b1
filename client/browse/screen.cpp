#include "client/browse/screen.hpp"

#include <curses.h>
#include <fmt/format.h>
#include <langinfo.h>

#include <array>
#include <clocale>
#include <cstdio>
#include <utility>

#include "support/error.hpp"

namespace skills {
namespace {

/// Plain text, a visible cursor, ordinary arrow keys and the main screen.
constexpr std::string_view leaveFullScreen = "\x1b[0m\x1b[?25h\x1b[?1l\x1b>\x1b[?1049l";
constexpr int escapeDelayMs = 40;

struct Look {
  short colour;
  int attributes;
};

/// In the order of `Style`. The position is the number of the colour pair.
constexpr std::array<Look, 8> looks{{{-1, A_NORMAL},
                                     {-1, A_BOLD},
                                     {-1, A_DIM},
                                     {COLOR_GREEN, A_NORMAL},
                                     {COLOR_YELLOW, A_NORMAL},
                                     {COLOR_RED, A_BOLD},
                                     {COLOR_CYAN, A_NORMAL},
                                     {COLOR_CYAN, A_REVERSE}}};

/// All output of this program is UTF-8, also where the locale is unset or not installed.
void useUtf8() {
  std::setlocale(LC_CTYPE, "");
  if (std::string_view(nl_langinfo(CODESET)) != "UTF-8") {
    std::setlocale(LC_CTYPE, "C.UTF-8");
  }
}

Key keyOfCode(int code) {
  using enum Key::Kind;
  constexpr auto known = std::to_array<std::pair<int, Key::Kind>>({{KEY_UP, Up},
                                                                   {KEY_DOWN, Down},
                                                                   {KEY_LEFT, Left},
                                                                   {KEY_RIGHT, Right},
                                                                   {KEY_PPAGE, PageUp},
                                                                   {KEY_NPAGE, PageDown},
                                                                   {KEY_HOME, Home},
                                                                   {KEY_END, End},
                                                                   {KEY_BTAB, BackTab},
                                                                   {KEY_BACKSPACE, Backspace},
                                                                   {KEY_ENTER, Enter}});
  return {lookUpKey(known, code)};
}

}  // namespace

void Frame::fill(const Area& area, const std::vector<StyledText>& lines, std::size_t first) {
  for (std::size_t row = 0; row < area.size.rows && first + row < lines.size(); ++row) {
    pieces.push_back({{area.corner.row + row, area.corner.column},
                      lines[first + row].oneLine().clipped(area.size.columns)});
  }
}

Screen::Screen(const Environment& environment) : guard_(Stream::Output, leaveFullScreen) {
  useUtf8();
  const std::string type = environment.get("TERM").value_or("dumb");
  screen_ = type == "dumb" ? nullptr : newterm(type.c_str(), stdout, stdin);
  if (screen_ == nullptr) {
    throw Error(ExitCode::Usage, fmt::format("a terminal of the type `{}` cannot show a full screen", type),
                "set TERM to a type that this machine knows, such as xterm-256color, or use `skills search`");
  }
  // Ctrl-C stays a signal, so that it also ends a download that is stuck.
  cbreak();
  noecho();
  keypad(stdscr, true);
  set_escdelay(escapeDelayMs);
  colour_ = has_colors() && !environment.get("NO_COLOR") && start_color() == OK && use_default_colors() == OK;
  for (std::size_t pair = 1; colour_ && pair < looks.size(); ++pair) {
    init_pair(static_cast<short>(pair), looks[pair].colour, -1);
  }
}

Screen::~Screen() {
  endwin();
  delscreen(screen_);
}

ConsoleSize Screen::size() const {
  return {.columns = static_cast<std::size_t>(getmaxx(stdscr)),
          .rows = static_cast<std::size_t>(getmaxy(stdscr))};
}

void Screen::draw(const Frame& frame) {
  const auto moveTo = [](Cell cell) {
    return wmove(stdscr, static_cast<int>(cell.row), static_cast<int>(cell.column)) == OK;
  };
  werase(stdscr);
  for (const auto& [start, text] : frame.pieces) {
    if (!moveTo(start)) {
      continue;
    }
    for (const auto& span : text.spans()) {
      const int pair = static_cast<int>(span.style);
      wattrset(stdscr, looks.at(pair).attributes | (colour_ ? COLOR_PAIR(pair) : 0));
      waddstr(stdscr, span.text.c_str());
    }
  }
  curs_set(frame.cursor && moveTo(*frame.cursor) ? 1 : 0);
  wrefresh(stdscr);
}

std::optional<Key> Screen::readKey(std::optional<std::chrono::milliseconds> patience) {
  wtimeout(stdscr, patience ? static_cast<int>(patience->count()) : -1);
  wint_t character = 0;
  const int result = wget_wch(stdscr, &character);
  if (result == ERR) {
    if (inputHasHungUp()) {
      throw Error(ExitCode::Failed, "the terminal was closed");
    }
    return std::nullopt;
  }
  const Key key = result == KEY_CODE_YES ? keyOfCode(static_cast<int>(character)) : keyOfCharacter(character);
  if (key.kind == Key::Kind::Shortcut && key.text == "l") {
    clearok(curscr, true);
  }
  return key;
}

}  // namespace skills

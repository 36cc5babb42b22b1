#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "client/ui/key.hpp"
#include "client/ui/styled_text.hpp"
#include "support/process/console.hpp"
#include "support/process/environment.hpp"

struct screen;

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

/// The whole terminal, through ncurses. It is put back as it was on destruction, and on a fatal signal.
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
  TerminalGuard guard_;
  ::screen* screen_ = nullptr;
  bool colour_ = false;
};

}  // namespace skills

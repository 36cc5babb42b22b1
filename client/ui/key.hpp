#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace skills {

class RawInput;

struct Key {
  enum class Kind {
    Text,
    Enter,
    Tab,
    BackTab,
    Backspace,
    Escape,
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    Home,
    End,
    Interrupt,  ///< Ctrl-C or Ctrl-D.
    SelectAll,  ///< Ctrl-A.
    EraseLine,  ///< Ctrl-U.
    EraseWord,  ///< Ctrl-W.
    Shortcut,   ///< Ctrl and another letter, which is in `text`.
    Other,      ///< Also a change of the window's size: draw again.
  };

  Kind kind = Kind::Other;
  /// One character, for `Text`.
  std::string text;
};

/// The key that typing this character or control character stands for.
Key keyOfCharacter(char32_t character);
/// Waits for one key, decoding UTF-8 and the escape sequences of arrows and their like.
Key readKey(RawInput& input);
/// Empty when the time is up or the window changed size.
std::optional<Key> readKeyWithin(RawInput& input, std::optional<std::chrono::milliseconds> patience);
/// Applies a key that types or erases. False for any other.
bool editLine(std::string& line, const Key& key);
/// Applies a key that moves through a list of `count` rows. False for any other.
bool moveCursor(std::size_t& cursor, const Key& key, std::size_t count, std::size_t pageRows);
/// The first row to show so that `cursor` is among the `shown` rows, moving from `first` as little as
/// possible.
std::size_t scrollToShow(std::size_t first, std::size_t cursor, std::size_t shown);

}  // namespace skills

#include "client/ui/key.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>
#include <utility>

#include "client/ui/styled_text.hpp"
#include "support/process/console.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A terminal sends the bytes of one key together, so a longer pause ends the key.
constexpr std::chrono::milliseconds pauseBetweenKeys{50};

constexpr char32_t control(char letter) {
  return static_cast<char32_t>(letter - 'a' + 1);
}

/// What a table of pairs gives for `code`, or `Other`.
template <typename Table, typename Code>
Key::Kind lookUpKey(const Table& table, const Code& code) {
  for (const auto& [known, kind] : table) {
    if (known == code) {
      return kind;
    }
  }
  return Key::Kind::Other;
}

Key readEscapeSequence(RawInput& input) {
  using enum Key::Kind;
  const auto opener = input.read(pauseBetweenKeys);
  if (opener != '[' && opener != 'O') {
    return {!opener || opener == '\x1b' ? Escape : Other};
  }
  std::string sequence;
  while (const auto byte = input.read(pauseBetweenKeys)) {
    sequence += *byte;
    if (*byte >= '@') {
      break;
    }
  }
  constexpr auto known = std::to_array<std::pair<std::string_view, Key::Kind>>({{"A", Up},
                                                                                {"B", Down},
                                                                                {"C", Right},
                                                                                {"D", Left},
                                                                                {"H", Home},
                                                                                {"F", End},
                                                                                {"Z", BackTab},
                                                                                {"1~", Home},
                                                                                {"4~", End},
                                                                                {"7~", Home},
                                                                                {"8~", End},
                                                                                {"5~", PageUp},
                                                                                {"6~", PageDown}});
  return {lookUpKey(known, sequence)};
}

}  // namespace

Key keyOfCharacter(char32_t character) {
  using enum Key::Kind;
  constexpr auto known = std::to_array<std::pair<char32_t, Key::Kind>>({{'\r', Enter},
                                                                        {'\n', Enter},
                                                                        {'\t', Tab},
                                                                        {'\b', Backspace},
                                                                        {0x7f, Backspace},
                                                                        {0x1b, Escape},
                                                                        {control('c'), Interrupt},
                                                                        {control('d'), Interrupt},
                                                                        {control('a'), SelectAll},
                                                                        {control('u'), EraseLine},
                                                                        {control('w'), EraseWord},
                                                                        {control('p'), Up},
                                                                        {control('n'), Down}});
  if (const Key::Kind kind = lookUpKey(known, character); kind != Other) {
    return {kind};
  }
  if (character >= control('a') && character <= control('z')) {
    return {Shortcut, std::string(1, static_cast<char>(character - control('a') + 'a'))};
  }
  if (character < ' ') {
    return {Other};
  }
  Key key{Text};
  appendUtf8(key.text, character);
  return key;
}

Key readKey(RawInput& input) {
  return readKeyWithin(input, std::nullopt).value_or(Key{});
}

std::optional<Key> readKeyWithin(RawInput& input, std::optional<std::chrono::milliseconds> patience) {
  const auto first = input.read(patience);
  if (!first) {
    return std::nullopt;
  }
  if (first == '\x1b') {
    return readEscapeSequence(input);
  }
  std::string bytes(1, *first);
  for (int rest = std::countl_one(static_cast<unsigned char>(*first)) - 1; rest > 0; --rest) {
    bytes += input.read(pauseBetweenKeys).value_or('\0');
  }
  std::size_t position = 0;
  return keyOfCharacter(nextCodePoint(bytes, position));
}

bool editLine(std::string& line, const Key& key) {
  using enum Key::Kind;
  switch (key.kind) {
    case Text:
      line += key.text;
      return true;
    case Backspace:
      while (!line.empty()) {
        const bool continuesCharacter = (line.back() & 0xc0) == 0x80;
        line.pop_back();
        if (!continuesCharacter) {
          break;
        }
      }
      return true;
    case EraseWord:
      line.erase(line.find_last_not_of(' ') + 1);
      line.erase(line.find_last_of(' ') + 1);
      return true;
    case EraseLine:
      line.clear();
      return true;
    default:
      return false;
  }
}

bool moveCursor(std::size_t& cursor, const Key& key, std::size_t count, std::size_t pageRows) {
  using enum Key::Kind;
  const std::size_t last = count == 0 ? 0 : count - 1;
  const std::size_t step = key.kind == PageUp || key.kind == PageDown ? pageRows : 1;
  switch (key.kind) {
    case Up:
    case PageUp:
      cursor -= std::min(cursor, step);
      return true;
    case Down:
    case PageDown:
      cursor = std::min(last, cursor + step);
      return true;
    case Home:
      cursor = 0;
      return true;
    case End:
      cursor = last;
      return true;
    default:
      return false;
  }
}

std::size_t scrollToShow(std::size_t first, std::size_t cursor, std::size_t shown) {
  return cursor >= first + shown ? cursor + 1 - shown : std::min(first, cursor);
}

}  // namespace skills

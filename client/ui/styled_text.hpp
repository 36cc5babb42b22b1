#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace skills {

enum class Style { Plain, Strong, Faint, Good, Warning, Bad, Accent, Selected };

/// Pieces of text with a style each: `styled(Style::Good, "+ ") + name`. Whatever goes in is made
/// `printable`, so no escape sequence can come out but those of the styles.
class StyledText {
 public:
  struct Span {
    Style style = Style::Plain;
    std::string text;
  };

  StyledText() = default;
  StyledText(std::string_view text, Style style = Style::Plain);
  StyledText(const std::string& text) : StyledText(std::string_view(text)) {}
  StyledText(const char* text) : StyledText(std::string_view(text)) {}

  StyledText& operator+=(const StyledText& more);
  friend StyledText operator+(StyledText left, const StyledText& right) { return left += right; }

  const std::vector<Span>& spans() const { return spans_; }
  bool empty() const { return spans_.empty(); }
  std::string plain() const;
  /// With ANSI colours if `colour`.
  std::string render(bool colour) const;

  /// In terminal columns: a wide character counts two, an accent none.
  std::size_t width() const;
  /// With line breaks and tabs as spaces.
  StyledText oneLine() const;
  /// At most `columns` wide, ending in "…" when cut.
  StyledText clipped(std::size_t columns) const;
  /// With spaces added up to `columns`.
  StyledText padded(std::size_t columns) const;
  /// Lines of at most `columns`, broken at line breaks, at spaces and between wide characters.
  std::vector<StyledText> wrapped(std::size_t columns) const;

 private:
  void append(Style style, std::string_view text);
  std::vector<Span> spans_;
};

inline StyledText styled(Style style, std::string_view text) {
  return {text, style};
}

struct Table {
  /// May be empty.
  std::vector<std::string> headings;
  std::vector<std::vector<StyledText>> rows;
  std::size_t indent = 0;
};

/// One line a row, in aligned columns. Given `columns`, each row's last cell is cut to fit them.
std::vector<StyledText> layOut(const Table& table, std::optional<std::size_t> columns);

}  // namespace skills

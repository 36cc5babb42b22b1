#include "client/usage/logs/long_lines.hpp"

namespace skills {
namespace {

constexpr std::size_t keptOfAString = 2000;
constexpr std::size_t bytesBeforeCutting = 1 << 20;
constexpr std::size_t mostBytesAfterCutting = 8 << 20;

bool endsInEscape(std::string_view text) {
  return (text.size() - (text.find_last_not_of('\\') + 1)) % 2 == 1;
}

/// The first place past `keptOfAString` at which no escape or character is under way.
std::size_t lengthToKeep(std::string_view text) {
  std::size_t position = 0;
  std::size_t last = 0;
  while (position < text.size() && position < 2 * keptOfAString && last < keptOfAString) {
    const bool isEscape = text[position] == '\\';
    const bool isNumbered = isEscape && text.substr(position + 1).starts_with('u');
    // A numbered escape may be the second of a pair.
    last = !isNumbered && (static_cast<unsigned char>(text[position]) & 0xC0U) != 0x80 ? position : last;
    position += isNumbered ? 6 : isEscape ? 2 : 1;
  }
  return last;
}

/// A JSON text that arrives in pieces.
class GrowingText {
 public:
  void append(std::string_view piece) {
    if (isTooLong_) {
      return;
    }
    text_ += piece;
    if (text_.size() > cutSize_ + bytesBeforeCutting) {
      text_ = withStringsCut(text_);
      cutSize_ = text_.size();
      isTooLong_ = cutSize_ > mostBytesAfterCutting;
    }
  }
  bool empty() const { return text_.empty(); }
  std::string_view text() const { return isTooLong_ ? std::string_view() : text_; }
  void clear() {
    text_.clear();
    cutSize_ = 0;
    isTooLong_ = false;
  }

 private:
  std::string text_;
  std::size_t cutSize_ = 0;
  bool isTooLong_ = false;
};

}  // namespace

std::size_t Marker::find(std::string_view line) const {
  for (std::size_t found = line.find(text_[anchor_], anchor_); found != std::string_view::npos;
       found = line.find(text_[anchor_], found + 1)) {
    if (line[found - anchor_] == text_.front() && line.substr(found - anchor_).starts_with(text_)) {
      return found - anchor_;
    }
  }
  return std::string_view::npos;
}

std::string_view restOfString(std::string_view json, std::size_t start) {
  const std::string_view rest = json.substr(start);
  std::size_t end = rest.find('"');
  while (end != std::string_view::npos && endsInEscape(rest.substr(0, end))) {
    end = rest.find('"', end + 1);
  }
  return rest.substr(0, end);
}

std::string withStringsCut(std::string_view json) {
  std::string result;
  std::size_t copied = 0;
  for (std::size_t quote = json.find('"'); quote != std::string_view::npos;) {
    const std::string_view text = restOfString(json, quote + 1);
    const std::size_t end = quote + 1 + text.size();
    // One that goes on keeps enough to be cut once more, before the place where it was joined.
    const std::size_t least = end == json.size() ? 3 * keptOfAString : 2 * keptOfAString;
    if (text.size() > least + 1) {
      result += json.substr(copied, quote + 1 - copied);
      result += text.substr(0, lengthToKeep(text));
      if (end == json.size()) {
        result.append(least, ' ');
        result += endsInEscape(text) ? "\\" : "";
      }
      copied = end;
    }
    quote = json.find('"', end + 1);
  }
  return result += json.substr(copied);
}

std::uint64_t readLongLines(const File& file, std::uint64_t offset,
                            const std::function<bool(const LogLine&)>& visit) {
  // Reading goes in steps so that it can stop.
  constexpr std::uint64_t step = 256 << 10;
  GrowingText begun;
  std::uint64_t lineStart = offset;
  bool goesOn = true;
  const ChunkSink take = [&](std::string_view chunk) {
    for (std::size_t end = chunk.find('\n'); goesOn && end != std::string_view::npos;
         end = chunk.find('\n')) {
      const std::string_view rest = chunk.substr(0, end);
      if (!begun.empty()) {
        begun.append(rest);
      }
      if (!begun.empty() || !rest.empty()) {
        goesOn = visit({begun.empty() ? rest : begun.text(), lineStart});
      }
      begun.clear();
      lineStart = offset += end + 1;
      chunk.remove_prefix(end + 1);
    }
    begun.append(chunk);
    offset += chunk.size();
  };
  for (std::uint64_t start = offset; goesOn && offset == start; start += step) {
    file.read(start, step, take);
  }
  if (goesOn && !begun.empty()) {
    visit({begun.text(), lineStart, false});
  }
  return lineStart;
}

std::string readWithStringsCut(const File& file) {
  GrowingText whole;
  file.readAll([&](std::string_view chunk) { whole.append(chunk); });
  return withStringsCut(whole.text());
}

}  // namespace skills

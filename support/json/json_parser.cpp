// The part of json.hpp that reads text, within limits and in linear time.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "support/json/json.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// An iterator that shows its owner how far the parser has read, which SAX events do not say.
struct WatchedCursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char** position;

  reference operator*() const { return **position; }
  WatchedCursor& operator++() {
    ++*position;
    return *this;
  }
  bool operator==(const WatchedCursor& other) const { return *position == *other.position; }
};

/// Names the usual slip that makes `text` invalid at `offset`, if it is one.
std::string_view slipAt(std::string_view text, std::size_t offset) {
  const std::string_view before = trim(text.substr(0, offset));
  const std::string_view rest = text.substr(offset);
  const auto startsWithAny = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return rest.starts_with(start); });
  };
  if (startsWithAny({"<<<<<<<", "=======", ">>>>>>>", "|||||||"})) {
    return "it holds merge conflict markers";
  }
  if (startsWithAny({"//", "/*", "#"})) {
    return "JSON cannot hold a comment";
  }
  if (startsWithAny({"}", "]"}) && before.ends_with(',')) {
    return "JSON allows no trailing comma";
  }
  if (startsWithAny({"“", "”", "„", "‘", "’"})) {
    return "it has curly quotes where JSON needs straight ones (\")";
  }
  if (startsWithAny({"```"})) {
    return "it holds a Markdown code fence";
  }
  if (startsWithAny({"'"})) {
    return "it has single quotes where JSON needs double ones";
  }
  if (startsWithAny({"\u00A0", "\u200B", "\uFEFF", "\u3000"})) {
    return "it has an invisible character, such as a no-break space";
  }
  if (rest.empty()) {
    return before.empty() ? "it is empty" : "it ends too early";
  }
  if (!isValidUtf8(text.substr(0, text.find('\n', offset)))) {
    return "this line is not UTF-8; save the file as UTF-8";
  }
  return {};
}

/// The library's message without its code, its position, and its echo of the input.
std::string reasonOf(const Json::exception& failure) {
  std::string_view reason = failure.what();
  const auto dash = reason.find(" - ");
  reason.remove_prefix(dash == std::string_view::npos ? reason.find(' ') + 1 : dash + 3);
  return shorten(printableLine(reason.substr(0, reason.find("; last read"))), 120);
}

class DocumentBuilder final : public nlohmann::json_sax<Json> {
 public:
  DocumentBuilder(std::string_view text, const JsonOrigin& origin)
      : text_(text), origin_(origin), position_(text.data()) {}

  Json build() {
    // The library takes a NUL for the end of the text.
    if (const auto nul = text_.find('\0'); nul != std::string_view::npos) {
      failAt(nul, "it holds a NUL byte, as UTF-16 without a byte order mark does; save it as UTF-8");
    }
    const char* end = text_.data() + text_.size();
    Json::sax_parse(WatchedCursor{&position_}, WatchedCursor{&end}, this);
    return std::move(values_.at(0));
  }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(std::int64_t value) override { return add(value); }
  bool number_unsigned(std::uint64_t value) override { return add(value); }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool string(std::string& value) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }

  bool key(std::string& name) override {
    if (isRepeated(name)) {
      failAt(position_ - text_.data() - 1,
             fmt::format("the key \"{}\" is repeated", shorten(printableLine(name), 80)));
    }
    keys_.push_back(name);
    return true;
  }

  bool end_object() override {
    const Level& level = levels_.back();
    Json object = Json::object();
    // Straight into the vector: the map's own insertion searches every earlier key.
    Json::object_t::Container& members = object.get_ref<Json::object_t&>();
    members.reserve(keys_.size() - level.firstKey);
    for (std::size_t index = 0; level.firstKey + index < keys_.size(); ++index) {
      members.emplace_back(std::move(keys_[level.firstKey + index]),
                           std::move(values_[level.firstValue + index]));
    }
    return close(std::move(object));
  }

  bool end_array() override {
    const auto first = values_.begin() + static_cast<std::ptrdiff_t>(levels_.back().firstValue);
    return close(Json::array_t(std::make_move_iterator(first), std::make_move_iterator(values_.end())));
  }

  bool parse_error(std::size_t bytesRead, const std::string& /*token*/,
                   const Json::exception& failure) override {
    const std::size_t offset = std::min(text_.size(), std::max<std::size_t>(bytesRead, 1) - 1);
    const std::string_view slip = slipAt(text_, offset);
    failAt(offset, slip.empty() ? reasonOf(failure) : std::string(slip));
  }

 private:
  /// An open object or array, whose finished members are at the end of `keys_` and `values_`.
  struct Level {
    std::size_t firstKey;
    std::size_t firstValue;
    std::set<std::size_t> keyHashes;
  };

  bool isRepeated(const std::string& name) {
    constexpr std::size_t fewKeys = 16;
    Level& level = levels_.back();
    const auto first = keys_.begin() + static_cast<std::ptrdiff_t>(level.firstKey);
    // Past the first few keys, only one whose hash has been seen needs comparing with them all.
    const bool hashIsNew = keys_.size() - level.firstKey >= fewKeys &&
                           level.keyHashes.insert(std::hash<std::string>()(name)).second;
    const auto last = hashIsNew ? first + fewKeys : keys_.end();
    return std::find(first, last, name) != last;
  }

  bool add(Json value) {
    limits::enforce(limits::jsonValues, ++valueCount_, origin_.name, origin_.code);
    values_.push_back(std::move(value));
    return true;
  }

  bool open() {
    limits::enforce(limits::jsonDepth, levels_.size() + 1, origin_.name, origin_.code);
    levels_.push_back({keys_.size(), values_.size(), {}});
    return true;
  }

  bool close(Json container) {
    keys_.resize(levels_.back().firstKey);
    values_.resize(levels_.back().firstValue);
    levels_.pop_back();
    return add(std::move(container));
  }

  [[noreturn]] void failAt(std::size_t offset, std::string_view reason) const {
    const std::string_view before = text_.substr(0, offset);
    throw Error(origin_.code,
                fmt::format("{} is not valid JSON: line {}, column {}: {}", origin_.name,
                            std::ranges::count(before, '\n') + 1,
                            countCodePoints(before.substr(before.rfind('\n') + 1)) + 1, reason),
                origin_.hint);
  }

  std::string_view text_;
  const JsonOrigin& origin_;
  const char* position_;
  std::vector<Level> levels_;
  std::vector<std::string> keys_;
  std::vector<Json> values_;
  std::uint64_t valueCount_ = 0;
};

}  // namespace

Json parseJson(std::string_view text, const JsonOrigin& origin) {
  return DocumentBuilder(text, origin).build();
}

Json parseEditedJson(std::string_view bytes, const JsonOrigin& origin) {
  return parseJson(decodeText(bytes).utf8, origin);
}

}  // namespace skills

#include "support/time.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

namespace chrono = std::chrono;

struct Unit {
  char letter;
  std::string_view name;
  std::int64_t seconds;
};
constexpr std::array<Unit, 6> units{{{'y', "year", 365 * 86'400},
                                     {'w', "week", 7 * 86'400},
                                     {'d', "day", 86'400},
                                     {'h', "hour", 3600},
                                     {'m', "minute", 60},
                                     {'s', "second", 1}}};

/// In `shape`, '0' stands for any digit.
bool hasShape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape, [](char actual, char wanted) {
    return wanted == '0' ? actual >= '0' && actual <= '9' : actual == wanted;
  });
}

unsigned numberAt(std::string_view text, std::size_t position, std::size_t digits = 2) {
  return static_cast<unsigned>(parseUnsigned(text.substr(position, digits)).value_or(0));
}

std::optional<chrono::minutes> parseOffset(std::string_view text) {
  if (text.empty() || text == "Z" || text == "z") {
    return chrono::minutes(0);
  }
  if ((!hasShape(text, "+00:00") && !hasShape(text, "-00:00")) || numberAt(text, 1) > 23 ||
      numberAt(text, 4) > 59) {
    return std::nullopt;
  }
  const chrono::minutes offset(numberAt(text, 1) * 60 + numberAt(text, 4));
  return text[0] == '-' ? -offset : offset;
}

}  // namespace

Time currentTime() {
  return chrono::floor<chrono::seconds>(chrono::system_clock::now());
}

std::string formatTime(Time time) {
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(time - day);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     clock.hours().count(), clock.minutes().count(), clock.seconds().count());
}

std::optional<Time> parseTime(std::string_view text) {
  if (text.size() < 19 || !hasShape(text.substr(0, 10), "0000-00-00") ||
      !contains(std::string_view("Tt "), text[10]) || !hasShape(text.substr(11, 8), "00:00:00")) {
    return std::nullopt;
  }
  std::string_view rest = text.substr(19);
  if (hasShape(rest.substr(0, 2), ".0")) {
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of("0123456789", 1)));
  }
  const auto offset = parseOffset(rest);
  const chrono::year_month_day date(chrono::year(static_cast<int>(numberAt(text, 0, 4))),
                                    chrono::month(numberAt(text, 5)), chrono::day(numberAt(text, 8)));
  if (!offset || !date.ok() || numberAt(text, 11) > 23 || numberAt(text, 14) > 59 ||
      numberAt(text, 17) > 60) {
    return std::nullopt;
  }
  return chrono::sys_days(date) + chrono::hours(numberAt(text, 11)) + chrono::minutes(numberAt(text, 14)) +
         chrono::seconds(numberAt(text, 17)) - *offset;
}

std::string formatDuration(chrono::seconds duration) {
  const std::int64_t seconds = std::abs(duration.count());
  // "10 days" is more exact than "1 week".
  const Unit* unit =
      findIf(units, [&](const Unit& each) { return each.letter != 'w' && seconds >= each.seconds; });
  return unit == nullptr ? "0 seconds" : countOf(seconds / unit->seconds, unit->name);
}

std::optional<chrono::seconds> parseDuration(std::string_view text) {
  constexpr std::int64_t longest = 1000 * units[0].seconds;
  const Unit* unit = findIf(units, [&](const Unit& each) { return text.ends_with(each.letter); });
  if (unit == nullptr) {
    return std::nullopt;
  }
  const auto count = parseUnsigned(text.substr(0, text.size() - 1));
  if (!count || *count > static_cast<std::uint64_t>(longest / unit->seconds)) {
    return std::nullopt;
  }
  return chrono::seconds(static_cast<std::int64_t>(*count) * unit->seconds);
}

}  // namespace skills

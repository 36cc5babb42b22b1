#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace skills {

using Time = std::chrono::sys_seconds;

Time currentTime();
/// "2026-12-25T08:07:34Z".
std::string formatTime(Time time);
/// RFC 3339, with or without a fraction or an offset.
std::optional<Time> parseTime(std::string_view text);
/// "3 days", "5 minutes".
std::string formatDuration(std::chrono::seconds duration);
/// A number and one of s, m, h, d, w, y: "36h", "30d".
std::optional<std::chrono::seconds> parseDuration(std::string_view text);

}  // namespace skills

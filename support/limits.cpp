#include "support/limits.hpp"

#include <fmt/format.h>

#include "support/text/text.hpp"

namespace skills::limits {

void enforce(const Limit& limit, std::uint64_t amount, std::string_view subject, ExitCode code) {
  if (amount <= limit.value) {
    return;
  }
  throw Error(code,
              fmt::format("{} is past the limit on {} ({})", shorten(printableLine(subject), 200), limit.name,
                          limit.isBytes ? formatBytes(limit.value) : std::to_string(limit.value)),
              "make it smaller, or ask its author to");
}

}  // namespace skills::limits

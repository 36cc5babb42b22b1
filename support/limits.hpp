#pragma once

#include <cstdint>
#include <string_view>

#include "support/error.hpp"

/// Bounds on outside input, each well above the largest seen in published skills.
namespace skills::limits {

struct Limit {
  std::string_view name;
  std::uint64_t value;
  bool isBytes = false;
};

constexpr Limit skillFiles{"files in a skill", 20'000};
constexpr Limit skillBytes{"size of a skill", 256ULL << 20, true};
constexpr Limit fileBytes{"size of a file", 256ULL << 20, true};
constexpr Limit skillDocumentBytes{"size of a SKILL.md", 4ULL << 20, true};
constexpr Limit frontmatterBytes{"size of frontmatter", 128ULL << 10, true};
constexpr Limit yamlDepth{"YAML nesting", 32};
constexpr Limit jsonDepth{"JSON nesting", 64};
constexpr Limit jsonValues{"values in a JSON document", 1'000'000};
constexpr Limit manifestBytes{"size of a manifest or lock", 8ULL << 20, true};
constexpr Limit pathDepth{"folders in a path", 32};
constexpr Limit pathBytes{"length of a path", 1024, true};
constexpr Limit archiveEntries{"entries in an archive", 50'000};
constexpr Limit archiveBytes{"size of an archive", 512ULL << 20, true};
constexpr Limit unpackedBytes{"unpacked size of an archive", 512ULL << 20, true};
constexpr Limit sourceEntries{"files in a source", 250'000};

/// Throws an error that names the limit and `subject` if `amount` is past it.
void enforce(const Limit& limit, std::uint64_t amount, std::string_view subject,
             ExitCode code = ExitCode::Unverified);

}  // namespace skills::limits

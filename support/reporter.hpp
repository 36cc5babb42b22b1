#pragma once

#include <cstdint>
#include <string_view>

namespace skills {

/// How libraries tell the user something without printing. This base class drops everything.
class Reporter {
 public:
  virtual ~Reporter() = default;

  virtual void warn(std::string_view /*message*/) {}
  virtual void note(std::string_view /*message*/) {}
  /// `total` is 0 when unknown. A task ends when `done` reaches a non-zero `total`.
  virtual void progress(std::string_view /*task*/, std::uint64_t /*done*/, std::uint64_t /*total*/) {}
};

}  // namespace skills

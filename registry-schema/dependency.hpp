#pragma once

#include <string>

namespace skills {

/// A plugin that another one needs.
struct Dependency {
  std::string name;
  std::string marketplace;  ///< Empty means the dependant's.
  std::string range;        ///< Empty, or text that `VersionRange::parse` takes.

  bool operator==(const Dependency&) const = default;
};

}  // namespace skills

#pragma once

#include <string>
#include <vector>

#include "client/project/family.hpp"

namespace skills {

constexpr std::string_view lockFileName = "skills.lock";

/// The content of `skills.lock`.
struct Lock {
  std::vector<Family> families;
  /// The file held merge markers. `families` then has both sides' entries, so an id may stand twice.
  bool conflicted = false;
};

/// Any damage but merge markers is an error.
Lock parseLock(std::string_view text, const fs::path& projectRoot);
std::string formatLock(std::vector<const Family*> families, const fs::path& projectRoot);

}  // namespace skills

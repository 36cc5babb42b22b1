#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/time.hpp"

namespace skills {

/// Something that the cache holds, and drops as a whole.
struct CacheItem {
  enum class Kind {
    Object,   ///< A file, named by its digest.
    Folder,   ///< A git mirror or a marketplace's copy.
    Partial,  ///< An unfinished download, or what a stopped process left.
  };
  std::string path;  ///< In the cache folder: "objects/DIGEST", "git/KEY".
  std::string label;
  std::uint64_t size = 0;
  Time lastUsed;

  const std::string& name() const { return label.empty() ? path : label; }
  Kind kind() const {
    if (path.starts_with("objects/")) {
      return Kind::Object;
    }
    return path.starts_with("partial/") ? Kind::Partial : Kind::Folder;
  }
};

inline std::uint64_t totalSize(const std::vector<CacheItem>& items) {
  std::uint64_t total = 0;
  for (const CacheItem& item : items) {
    total += item.size;
  }
  return total;
}

}  // namespace skills

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace skills {

struct CatalogSkill {
  std::string name;
  std::string description;

  bool operator==(const CatalogSkill&) const = default;
};

/// What search and browse show of a plugin: its newest release that may be installed.
struct CatalogEntry {
  std::string name;
  std::string version;
  std::string description;
  std::string category;
  std::vector<std::string> keywords;
  std::vector<CatalogSkill> skills;
  /// Its other parts, named as in "command /review".
  std::vector<CatalogSkill> parts;

  bool operator==(const CatalogEntry&) const = default;
};

/// Puts each text on one line, and shortens texts and lists that are far longer than any in use.
CatalogEntry withinBounds(CatalogEntry entry);

/// The names of the skills and other parts that have words of the query, best first.
std::vector<std::string> matchingParts(const CatalogEntry& entry, std::string_view query);

}  // namespace skills

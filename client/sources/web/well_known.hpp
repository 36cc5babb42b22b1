#pragma once

#include <optional>
#include <string>
#include <vector>

#include "registry-schema/skill_name.hpp"
#include "support/digest.hpp"
#include "support/files/relative_path.hpp"
#include "support/reporter.hpp"

/// The indexes that web sites publish under `/.well-known/`, in versions 0.1 and 0.2.
namespace skills {

struct IndexedFile {
  RelativePath path;  ///< In the skill's folder. Empty for an archive of the whole skill.
  std::string url;
  /// Version 0.1 states none, so it is only known once the file has been fetched.
  std::optional<Digest> digest;
};

struct IndexedSkill {
  SkillName name;
  std::string description;
  std::vector<IndexedFile> files;
};

/// Where an index for `url` may be, in order.
std::vector<std::string> wellKnownPlaces(const std::string& url);
/// A bad entry is left out with a warning. Throws `Refused` for a document that is no index.
std::vector<IndexedSkill> parseWellKnownIndex(std::string_view bytes, const std::string& indexUrl,
                                              Reporter& reporter);

/// An index with every digest filled in, in a fixed form. Its own digest is the source's pin.
std::string writeIndexSnapshot(std::vector<IndexedSkill> skills);
bool isIndexSnapshot(std::string_view firstBytes);
std::vector<IndexedSkill> readIndexSnapshot(std::string_view bytes);

}  // namespace skills

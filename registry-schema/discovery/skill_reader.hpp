#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "registry-schema/discovery.hpp"

namespace skills {

/// What a folder's SKILL.md turned out to be.
struct SkillCandidate {
  RelativePath path;
  std::optional<FoundSkill> skill;
  /// Why there is no `skill`. Empty for a file that was never meant as one.
  std::string fault;
  /// `npx skills` reads it too.
  bool readByPeer = false;
  /// The SKILL.md, free of links.
  RelativePath file;
};

/// Reads the skills of a tree, each once.
class SkillReader {
 public:
  SkillReader(SourceTree& tree, std::string rootName) : tree_(tree), rootName_(std::move(rootName)) {}

  /// Fetches the SKILL.md of each of `folders` in one request, along with `otherFiles`.
  void prefetch(const std::vector<RelativePath>& folders, std::vector<RelativePath> otherFiles = {});
  /// The result lives as long as the reader.
  const SkillCandidate& read(const RelativePath& folder);

 private:
  SkillCandidate examine(const RelativePath& folder);

  SourceTree& tree_;
  std::string rootName_;
  std::map<RelativePath, SkillCandidate> candidates_;
};

}  // namespace skills

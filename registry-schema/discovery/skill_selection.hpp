#pragma once

#include <string>
#include <vector>

#include "registry-schema/discovery/skill_reader.hpp"

namespace skills {

using SkillCandidates = std::vector<const SkillCandidate*>;

/// The members of `options.wanted` other than "*".
std::vector<std::string> namedSkills(const DiscoveryOptions& options);
bool wantsEverySkill(const DiscoveryOptions& options);

/// Those of `folders` that one of `names` points at by folder or path, which takes no reading.
std::vector<RelativePath> foldersNamed(const std::vector<RelativePath>& folders, const RelativePath& base,
                                       const std::vector<std::string>& names);
/// Whether each of `names` is the exact name or path of one of `candidates`.
bool settlesAll(const SkillCandidates& candidates, const RelativePath& base,
                const std::vector<std::string>& names);

/// Takes the names of `options` from `searchable`, then all of `usual` if every skill is wanted. Of two
/// skills for one folder the first wins.
Discovery selectSkills(const SkillCandidates& usual, const SkillCandidates& searchable,
                       const RelativePath& base, const DiscoveryOptions& options);

}  // namespace skills

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/project/family.hpp"

namespace skills {

class JsonReader;

/// What another tool's records say of one skill.
struct ForeignSkill {
  Source source;
  FamilySkill skill;
  /// For what the peer's `sync` installed: the package that holds or declares it, and that package's version.
  std::string package;
  std::string version;
  /// Agent keys of Eve's subagents.
  std::vector<std::string> subagents;
};

/// An entry of a lock of `npx skills`. `root` is the project's or the home folder. Throws for a bad entry.
ForeignSkill readPeerEntry(const std::string& key, const JsonReader& entry, const fs::path& root,
                           const Environment& environment);
/// The marks that `gh skill` leaves in the frontmatter of the skill in `folder`. Empty if there are none;
/// throws for bad ones.
std::optional<ForeignSkill> readGhMarks(const fs::path& folder, const Environment& environment);

}  // namespace skills

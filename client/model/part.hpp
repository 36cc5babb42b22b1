#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/digest.hpp"
#include "support/files/relative_path.hpp"

namespace skills {

/// One thing that a plugin installs. `parts/` has a file for each kind, which alone reads its own members.
struct Part {
  enum class Kind { Skill, Server, Command, Subagent };

  Kind kind = Kind::Skill;
  /// A skill's folder, a server's name, or a file below the agent's folder for that kind.
  std::string name;
  /// The tree digest of its files as installed. Unknown for a skill that another tool installed, and absent
  /// for a server that needs no files.
  std::optional<Digest> digest;
  /// Empty for a kind that goes to all of its plugin's agents, and in a `--dir` scope.
  std::vector<std::string> agents;

  // Of a skill.
  std::string publishedName;           ///< Which `--as` does not change.
  RelativePath path;                   ///< Its folder, from the root of the source's tree.
  std::optional<Digest> sourceDigest;  ///< As published.
  std::vector<std::string> mends;
  bool renamed = false;               ///< Installed as `name` by `--as`.
  bool manual = false;                ///< Kept to explicit calls.
  std::string peerHash;               ///< The `computedHash` of `npx skills`.
  std::vector<std::string> disabled;  ///< Those of `agents` for which it is switched off.

  // Of a server.
  std::string definition;  ///< A JSON object, in no agent's own shape.
  /// This user agreed to run it. Recorded on this machine only, since a lock cannot speak for its reader.
  bool approved = false;

  bool isSkill() const { return kind == Kind::Skill; }
  bool isServer() const { return kind == Kind::Server; }
  /// What a skill's frontmatter says once it is installed.
  const std::string& skillName() const { return renamed ? name : publishedName; }
  bool hasContentOf(const Part& other) const {
    return digest == other.digest && definition == other.definition;
  }

  bool operator==(const Part&) const = default;
};

}  // namespace skills

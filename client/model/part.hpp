#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/digest.hpp"
#include "support/files/relative_path.hpp"

namespace skills {

/// One thing that a plugin installs. `parts/` has a file for each kind, which alone reads its own members.
struct Part {
  enum class Kind { Skill, Server, Command, Subagent, Rule, Hooks, Files };

  Kind kind = Kind::Skill;
  /// A skill's folder, a server's name, or a file below the agent's folder for that kind.
  std::string name;
  /// The tree digest of its files as installed, less what needs consent. Unknown for a skill that another
  /// tool installed, and absent for a part that has no files of its own.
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
  bool hasBuilds = false;             ///< Each agent gets the one in its own skills folder of the source.
  std::string peerHash;               ///< The `computedHash` of `npx skills`.
  std::vector<std::string> disabled;  ///< The agents for which it is switched off.

  // Of a server, or of hooks.
  std::string definition;  ///< A JSON object, in no agent's own shape.
  /// This user agreed to run it. Recorded on this machine only, since a lock cannot speak for its reader.
  bool approved = false;
  /// It has changed since they agreed, so even an entry that is there already goes. Never recorded.
  bool lapsed = false;

  /// Its files in other forms: by an agent's key as converted for it, and under `withHooks` with the hooks of
  /// its frontmatter.
  std::map<std::string, Digest> forms;
  static constexpr const char* withHooks = "with hooks";
  /// From each path in its text that leaves its folder to where that is installed, or to "" if it is not.
  std::map<std::string, std::string> outside;

  // Of a plugin's files.
  std::vector<RelativePath> paths;  ///< What was taken, if not all of `path`.
  /// With the hooks and servers that this user agreed to. Recorded on this machine only.
  std::optional<Digest> agreedDigest;

  bool isSkill() const { return kind == Kind::Skill; }
  bool isServer() const { return kind == Kind::Server; }
  bool isHooks() const { return kind == Kind::Hooks; }
  bool isPrompt() const { return kind == Kind::Command || kind == Kind::Subagent || kind == Kind::Rule; }
  /// Whether an agent would run it by itself.
  bool needsConsent() const { return isServer() || isHooks(); }
  /// What a skill's frontmatter says once it is installed.
  const std::string& skillName() const { return renamed ? name : publishedName; }
  /// The digests of its files in each form that a lock pins.
  std::vector<Digest> versions() const {
    std::vector<Digest> digests = digest ? std::vector{*digest} : std::vector<Digest>();
    for (const auto& form : forms) {
      digests.push_back(form.second);
    }
    return digests;
  }
  /// By agent: the builds of a skill that differ from the one at `path`.
  std::map<std::string, Digest> otherBuilds() const {
    std::map<std::string, Digest> builds = hasBuilds ? forms : std::map<std::string, Digest>();
    builds.erase(withHooks);
    return builds;
  }
  bool hasContentOf(const Part& other) const {
    return digest == other.digest && definition == other.definition && otherBuilds() == other.otherBuilds();
  }

  bool operator==(const Part&) const = default;
};

}  // namespace skills

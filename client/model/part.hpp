#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/digest.hpp"
#include "support/files/relative_path.hpp"

namespace skills {

/// One thing that a plugin installs, as a team shares it: where it lies in the source, a digest of it as
/// published, and the choices that were made about it. `parts/` has a folder for each kind.
struct Part {
  enum class Kind { Skill, Server, Command, Subagent, Rule, Hooks, Files };
  using Key = std::pair<Kind, std::string>;

  Kind kind = Kind::Skill;
  /// A skill's folder, a server's name, or a file below the agent's folder for that kind.
  std::string name;
  /// As published and patched. Hooks have none, since they lie in the files of other parts. It is unknown for
  /// a skill that another tool installed, and for some parts that an earlier release locked.
  std::optional<Digest> source;
  /// Empty for a kind that goes to all of its plugin's agents, and in a `--dir` scope.
  std::vector<std::string> agents;
  std::vector<std::string> disabled;  ///< The agents for which it is switched off.

  std::string publishedName;  ///< Of a skill. `--as` does not change it.
  RelativePath path;          ///< From the root of the source's tree.
  bool renamed = false;       ///< Installed as `name` by `--as`.
  bool manual = false;        ///< Kept to explicit calls. A command can be, too.
  /// Set if each agent gets the skill that the source holds in that agent's own skills folder. It has the
  /// digests of those that differ from the one at `path`.
  std::optional<std::map<std::string, Digest>> builds;
  std::string peerHash;             ///< The `computedHash` of `npx skills`.
  std::vector<RelativePath> paths;  ///< What was taken of a plugin's folder, if not all of `path`.
  /// Of hooks: the events for which they are switched off, in order.
  std::vector<std::string> offEvents;

  Key key() const { return {kind, name}; }
  bool isSkill() const { return kind == Kind::Skill; }
  bool isServer() const { return kind == Kind::Server; }
  bool isHooks() const { return kind == Kind::Hooks; }
  bool isPrompt() const { return kind == Kind::Command || kind == Kind::Subagent || kind == Kind::Rule; }
  bool isPluginFolder() const { return kind == Kind::Files; }
  /// Whether an agent would run it by itself.
  bool needsConsent() const { return isServer() || isHooks(); }
  /// What a skill's frontmatter says once it is installed.
  const std::string& skillName() const { return renamed ? name : publishedName; }
  bool operator==(const Part&) const = default;
};

}  // namespace skills

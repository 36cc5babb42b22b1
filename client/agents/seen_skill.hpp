#pragma once

#include <string>
#include <string_view>

#include "client/model/part.hpp"
#include "support/files/path.hpp"

namespace skills {

/// A rough context cost: four bytes to a token. Each model counts differently.
constexpr std::size_t bytesPerToken = 4;
constexpr std::size_t estimateTokens(std::string_view text) {
  return (text.size() + bytesPerToken - 1) / bytesPerToken;
}

/// A skill, a command or a subagent in a folder that an agent reads, and what the agent makes of it.
struct SeenSkill {
  enum class Status {
    Loaded,
    Manual,  ///< Loaded, but left out of the model's list: only an explicit call reaches it.
    Disabled,
    Shadowed,
    Unloadable,
  };
  /// What the model is shown of it.
  enum class Listing { Unlisted, Described, Shortened, Named, Dropped };

  Part::Kind kind = Part::Kind::Skill;
  /// As this agent lists it, without a sign in front. This and the other texts are printable lines.
  std::string name;
  /// The name in its frontmatter, if the agent lists it under another.
  std::string alias;
  /// Empty if the agent leaves it out of the list for want of one.
  std::string description;
  Path path;            ///< The skill's folder or the file, as the agent finds it.
  Path root;            ///< The skills folder, or the folder of its plugin.
  std::string plugin;   ///< The id of the plugin as part of which Claude Code loads it.
  bool global = false;  ///< False in a project's folder.
  Status status = Status::Loaded;
  bool isNamedOnly = false;  ///< By the user's settings.
  /// Why it does not load, or what limits it.
  std::string reason;
  /// The skill of the same name that wins over this one.
  Path shadowedBy;

  Listing listing = Listing::Unlisted;
  /// The model would get more of it if the list had room.
  bool isCut = false;
  /// What its uncut entry takes of the list's budget, in the agent's unit.
  std::size_t listUnits = 0;
  /// Estimates: what every session pays for its entry, what that would be uncut, and what using it adds.
  std::size_t listTokens = 0;
  std::size_t uncutTokens = 0;
  std::size_t bodyTokens = 0;

  bool loads() const { return status == Status::Loaded || status == Status::Manual; }
  /// "pdf", "command /review" or "subagent tester".
  std::string label() const {
    return (kind == Part::Kind::Command    ? "command /"
            : kind == Part::Kind::Subagent ? "subagent "
                                           : "") +
           name;
  }
};

/// "loaded", "manual", "disabled", "shadowed" or "unloadable".
std::string_view describe(SeenSkill::Status status);
/// "unlisted", "described", "shortened", "named" or "dropped".
std::string_view describe(SeenSkill::Listing listing);

}  // namespace skills

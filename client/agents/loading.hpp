#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/agents/skill_walker.hpp"

namespace skills {

/// A SKILL.md in a folder that an agent reads, and what the agent makes of it.
struct SeenSkill {
  enum class Status {
    Loaded,
    Manual,  ///< Loaded, but left out of the model's list: only an explicit call reaches it.
    Disabled,
    Shadowed,
    Unloadable,
  };

  /// As this agent lists it. This and the other texts are printable lines.
  std::string name;
  std::string description;
  fs::path path;        ///< The skill's folder, as the agent finds it.
  bool global = false;  ///< False in a project's folder.
  Status status = Status::Loaded;
  /// Why it does not load, or what limits it.
  std::string reason;
  /// The skill of the same name that wins over this one.
  fs::path shadowedBy;
  /// Estimates: what every session pays for its entry in the list, and what using it adds.
  std::size_t listTokens = 0;
  std::size_t bodyTokens = 0;

  bool loads() const { return status == Status::Loaded || status == Status::Manual; }
};
/// "loaded", "manual", "disabled", "shadowed" or "unloadable".
std::string_view describe(SeenSkill::Status status);

/// What one agent would load if it were started in the working folder, from both scopes.
struct AgentView {
  std::string agent;
  /// Those of the skills folders that it reads which exist, the winning ones first.
  std::vector<fs::path> folders;
  /// In order of name.
  std::vector<SeenSkill> skills;
  /// Slash commands that a skill of the same name wins over.
  std::vector<SeenSkill> hiddenCommands;
  std::size_t listTokens = 0;
  /// A sentence, if the list is longer than the agent allows.
  std::optional<std::string> overBudget;
  /// Further sentences: a folder that awaits trust, a settings file that cannot be read.
  std::vector<std::string> notes;
};

/// Works out agents' views, reading each file once however many agents see it. Writes nothing.
class AgentSurvey {
 public:
  /// The environment must outlive the survey.
  explicit AgentSurvey(const Environment& environment) : environment_(environment) {}

  /// An agent that the agent table does not describe is taken to read its two destinations.
  AgentView viewOf(std::string_view agent);

 private:
  const Environment& environment_;
  SkillWalker walker_;
};

}  // namespace skills

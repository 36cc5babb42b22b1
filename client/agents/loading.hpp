#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/agents/agent_settings.hpp"
#include "client/agents/agent_table.hpp"
#include "client/agents/host_plugins.hpp"
#include "registry-schema/loadability.hpp"
#include "support/error.hpp"

namespace skills {

/// What an agent finds and loads when it starts.

/// A rough context cost: four bytes to a token. Each model counts differently.
constexpr std::size_t estimateTokens(std::string_view text) {
  constexpr std::size_t bytesPerToken = 4;
  return (text.size() + bytesPerToken - 1) / bytesPerToken;
}

struct AgentFolder {
  Path path;
  bool global = false;
  bool hidden = false;  ///< See `ReadFolder`.
};

/// The project around the working folder, if there is one, then the global scope.
std::vector<Scope> scopesAround(const Environment& environment);
/// Where this program installs for an agent, in those scopes.
std::vector<AgentFolder> destinationsAround(std::string_view agent, const Environment& environment);

/// Every skills folder that an agent looks in when it starts in the working folder, present or not, the
/// winning ones first.
std::vector<AgentFolder> skillsFoldersOf(std::string_view agent, const AgentSettings& settings,
                                         const Environment& environment);

/// What decides how agents treat one SKILL.md.
struct SkillFacts {
  std::string name;
  std::string description;
  std::size_t bodyTokens = 0;
  /// Set if no agent can read the file at all.
  std::string unreadable;
  std::vector<LoadRefusal> refusals;
  bool forbidsModelCalls = false;
  bool saysDisabled = false;
  std::vector<std::string> triggers;
};

struct SkillOnDisk {
  Path file;      ///< As the agent finds it. Its name may be in the wrong case.
  Path realFile;  ///< With links resolved.
  bool isLink = false;
  const HostPlugin* plugin = nullptr;
  const SkillFacts* facts = nullptr;
};

/// Walks skills folders as an agent would, and remembers each listing and each file.
class SkillWalker {
 public:
  /// In byte order of their paths. The facts live as long as the walker.
  std::vector<SkillOnDisk> skillsIn(const Path& folder, const Agent& agent, bool hidden);
  std::vector<SkillOnDisk> skillsOf(const HostPlugin& plugin);

 private:
  struct Walk;
  void visitChildren(Walk& walk, const Path& folder, const Path& real, std::size_t depth);
  const std::vector<FolderEntry>& entriesOf(const Path& realFolder);
  std::optional<SkillOnDisk> skillAt(const Path& folder, const Path& real);

  std::map<std::string, std::vector<FolderEntry>> listings_;
  std::map<std::string, SkillFacts> facts_;
};

/// Whether Codex's `agents/openai.yaml` in this skill forbids implicit calls.
bool policyForbidsImplicitCalls(const Path& skillFolder);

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
  Path path;            ///< The skill's folder, as the agent finds it.
  bool global = false;  ///< False in a project's folder.
  Status status = Status::Loaded;
  /// Why it does not load, or what limits it.
  std::string reason;
  /// The skill of the same name that wins over this one.
  Path shadowedBy;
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
  std::vector<Path> folders;
  /// In order of name.
  std::vector<SeenSkill> skills;
  /// The commands and subagents that it loads, named as in "command /review".
  std::vector<SeenSkill> prompts;
  std::vector<HostPlugin> plugins;
  /// Slash commands that a skill of the same name wins over.
  std::vector<SeenSkill> hiddenCommands;
  std::size_t listTokens = 0;
  /// A sentence, if the list is longer than the agent allows.
  std::optional<std::string> overBudget;
  /// Further sentences: a folder that awaits trust, a settings file that cannot be read.
  std::vector<std::string> notes;
  /// Skills folders that cannot be listed.
  std::vector<Error> unreadable;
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

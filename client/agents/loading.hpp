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
#include "client/agents/listing.hpp"
#include "client/agents/seen_skill.hpp"
#include "registry-schema/loadability.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/error.hpp"

namespace skills {

/// What an agent finds and loads when it starts.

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
  std::string whenToUse;
  std::string firstLine;  ///< Of its body.
  std::size_t bodyTokens = 0;
  /// Set if no agent can read the file at all.
  std::string unreadable;
  std::vector<LoadRefusal> refusals;
  bool forbidsModelCalls = false;
  bool saysDisabled = false;
  std::vector<std::string> triggers;
};

SkillFacts factsOf(const SkillDocument& document);

struct SkillOnDisk {
  Path file;      ///< As the agent finds it. Its name may be in the wrong case.
  Path realFile;  ///< With links resolved.
  bool isLink = false;
  const HostPlugin* plugin = nullptr;
  const SkillFacts* facts = nullptr;
  /// The name of the plugin in whose folder it lies, for an agent that puts that before its own.
  std::string qualifier;
};

/// Walks skills folders as an agent would, and remembers each listing and each file.
class SkillWalker {
 public:
  /// In byte order of their paths. The facts live as long as the walker.
  std::vector<SkillOnDisk> skillsIn(const Path& folder, const Agent& agent, bool hidden);
  std::vector<SkillOnDisk> skillsOf(const HostPlugin& plugin);

 private:
  struct Walk;
  void visitChildren(Walk& walk, const Path& folder, const Path& real, std::size_t depth,
                     const std::string& qualifier);
  const std::vector<FolderEntry>& entriesOf(const Path& realFolder);
  std::optional<SkillOnDisk> skillAt(const Path& folder, const Path& real);

  std::map<std::string, std::vector<FolderEntry>> listings_;
  std::map<std::string, SkillFacts> facts_;
};

/// Whether Codex's `agents/openai.yaml` in this skill forbids implicit calls.
bool policyForbidsImplicitCalls(const Path& skillFolder);

/// A skill or a command as that agent would list it, but for what its settings and its other skills change.
/// `plugin` is the name of the plugin as part of which it is loaded, if any.
SeenSkill entryOf(const Agent& agent, Part::Kind kind, const std::string& name, const SkillFacts& facts,
                  const std::string& plugin);

/// What one agent would load if it were started in the working folder, from both scopes.
struct AgentView {
  std::string agent;
  /// Those of the skills folders that it reads which exist, the winning ones first.
  std::vector<Path> folders;
  /// In order of name.
  std::vector<SeenSkill> skills;
  /// Its commands and subagents.
  std::vector<SeenSkill> prompts;
  std::vector<HostPlugin> plugins;
  /// Slash commands that a skill of the same name wins over.
  std::vector<SeenSkill> hiddenCommands;
  ListBudget budget;
  /// Further sentences: a folder that awaits trust, a settings file that cannot be read.
  std::vector<std::string> notes;
  /// Skills folders that cannot be listed.
  std::vector<Error> unreadable;

  /// The skills, then the prompts.
  std::vector<const SeenSkill*> entries() const;
  /// Works out anew what the model is shown.
  void fit();
  /// A sentence, if the model is not shown all that it could be.
  std::optional<std::string> describeCut() const;
};

/// Works out agents' views, reading each file once however many agents see it. Writes nothing.
class AgentSurvey {
 public:
  /// The environment must outlive the survey.
  explicit AgentSurvey(const Environment& environment) : environment_(environment) {}

  /// An agent that the agent table does not describe is taken to read its two destinations. An empty `model`
  /// stands for the one that it would start with.
  AgentView viewOf(std::string_view agent, const std::string& model = {}) { return look(agent, model, true); }
  /// The same without the loose commands and subagents, and so without what the list has room for.
  AgentView skillsOf(std::string_view agent) { return look(agent, {}, false); }

 private:
  AgentView look(std::string_view agent, const std::string& model, bool wantsPrompts);

  const Environment& environment_;
  SkillWalker walker_;
};

}  // namespace skills

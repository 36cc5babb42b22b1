#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/agents/agent_table.hpp"
#include "registry-schema/loadability.hpp"

namespace skills {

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
  fs::path file;      ///< As the agent finds it. Its name may be in the wrong case.
  fs::path realFile;  ///< With links resolved.
  bool isLink = false;
  std::string plugin;  ///< Set for a skill of a plugin that lies in the skills folder.
  const SkillFacts* facts = nullptr;
};

/// Walks skills folders as an agent would, and remembers each listing and each file.
class SkillWalker {
 public:
  /// In byte order of their paths. The facts live as long as the walker.
  std::vector<SkillOnDisk> skillsIn(const fs::path& folder, const Agent& agent, bool hidden);
  /// The skills of plugins that lie in the folder.
  std::vector<SkillOnDisk> pluginSkillsIn(const fs::path& folder);

 private:
  struct Walk;
  void visitChildren(Walk& walk, const fs::path& folder, const fs::path& real, std::size_t depth);
  const std::vector<FolderEntry>& entriesOf(const fs::path& realFolder);
  std::optional<SkillOnDisk> skillAt(const fs::path& folder, const fs::path& real);

  std::map<std::string, std::vector<FolderEntry>> listings_;
  std::map<std::string, SkillFacts> facts_;
};

/// Whether Codex's `agents/openai.yaml` in this skill forbids implicit calls.
bool policyForbidsImplicitCalls(const fs::path& skillFolder);

}  // namespace skills

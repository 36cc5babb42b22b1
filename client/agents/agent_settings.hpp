/// Reads what agents' own settings say. Nothing here writes.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/agents/agent_table.hpp"
#include "support/json/json_fwd.hpp"

namespace skills {

/// The whole of `place.file`; an empty object if it is missing. Throws if it cannot be read.
Json readSettingsFile(const Setting& place);
/// The same, but null if there is no such place, or its file cannot be read.
Json readSettingsIfSound(const std::optional<Setting>& place);
/// The member that `keys` lead to, or a null value.
const Json& memberAt(const Json& document, const std::vector<std::string>& keys);
/// The string that they lead to, or "".
std::string stringAt(const Json& object, const std::vector<std::string>& keys);

/// The settings that an agent reads when it starts in a project: the user's, then the project's.
class AgentSettings {
 public:
  /// `agent` must outlive this.
  AgentSettings(const Agent& agent, const std::optional<Scope>& project, const Environment& environment);
  ~AgentSettings();

  /// The value that `keys` lead to in the last file that has it, or a null value.
  const Json& valueAt(const std::vector<std::string>& keys) const;
  const Json& value(const std::string& key) const { return valueAt({key}); }

  struct Switched {
    Path file;
    bool manualOnly = false;
  };
  /// Which file turns a skill off, if any. `name` is the skill as the agent lists it.
  std::optional<Switched> switchOf(const std::string& name, const Path& skillFile) const;

  /// A sentence for each file that does not count.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  struct Layer;
  /// What one entry of a file says. Of those that match a skill, the last decides.
  struct Rule {
    std::size_t position = 0;
    std::optional<Switched> switched;
  };
  void read(const Setting& place, const Environment& environment);
  void readSwitches(const Layer& layer, const OffSwitch& offSwitch);

  const Agent& agent_;
  std::vector<Layer> layers_;
  std::map<std::string, Rule> byName_;
  std::map<std::string, Rule> byPattern_;
  std::map<std::string, Rule> byFile_;
  std::size_t ruleCount_ = 0;
  std::vector<std::string> notes_;
};

/// Whether the user has told Claude Code, Codex or Copilot to trust this project. True for other agents.
bool trustsProject(std::string_view agentKey, const Scope& project, const Environment& environment);
/// Whether the agent will start this server of the project's file without asking first.
bool approvesProjectServer(std::string_view agentKey, const std::string& server, const Scope& project,
                           const Environment& environment);

}  // namespace skills

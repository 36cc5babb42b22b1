#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "client/agents/agent_table.hpp"
#include "client/model/installation.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/model/outputs.hpp"
#include "client/model/scope.hpp"
#include "client/settings/editor.hpp"
#include "support/process/environment.hpp"

/// The hooks, servers and rules of a plugin in files that its agents share with the user.
namespace skills {

/// Where an entry of a hook or a server lies. Empty if its agent has no such file in this scope.
std::optional<Setting> settingOf(const LockedPlugin& plugin, const Part& part, const AgentEntry& entry,
                                 const Scope& scope, const Environment& environment);
/// Whether the agent takes each plugin's hooks from a file of its own.
bool hasFileForEachPlugin(const Agent& agent);
/// Those files of the plugin, which hold nothing else. They need not exist.
std::vector<Path> ownHookFilesOf(const LockedPlugin& plugin, const Scope& scope,
                                 const Environment& environment);

/// False too if its file cannot be read.
bool isThereAlready(const Setting& setting);
/// Adds the part's entries. Without consent, only a harmless one that is there already stays, since a commit
/// may have brought it.
void layOutEntries(const LockedPlugin& plugin, const Part& part, const Scope& scope,
                   const Environment& environment, Installation& installation);
/// What a lock notes of those that one agent gets.
Digest digestOfEntries(const std::vector<AgentEntry>& entries, std::string_view agent);

struct FoundEntry {
  AgentEntry entry;
  Setting setting;
  /// It starts the plugin's files without asking the launcher.
  bool isUnguarded = false;
  /// It is what the plugin's outputs note.
  bool isAsNoted = false;
};

/// The entries that are, or may be, the part's. `readerFor` gives what to read a file with, or null to pass
/// it over. A file that cannot be read has none.
std::vector<FoundEntry> findEntries(const LockedPlugin& plugin, const Part& part, const Scope& scope,
                                    const Environment& environment,
                                    const std::function<SettingsReader*(const Setting&)>& readerFor);

/// The places of the rules' blocks whose text is unknown: a lock notes only a digest, and no commit has
/// brought them.
std::vector<Setting> lackedBlocks(const LockedPlugin& plugin, const Scope& scope,
                                  const Environment& environment);

}  // namespace skills

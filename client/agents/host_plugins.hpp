#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/agents/agent_settings.hpp"
#include "registry-schema/plugins/plugin.hpp"

namespace skills {

/// The plugins that Claude Code loads as such, and the records of its own `/plugin`. Nothing here writes.

struct HostMarketplace {
  std::string name;
  std::string source;  ///< As `marketplace add` takes it. Empty for a kind that it does not.
  Path copy;
};

/// One entry of `installed_plugins.json`.
struct HostInstall {
  std::string name;
  std::string marketplace;
  Path folder;
  Path project;          ///< Empty for all projects.
  bool isLocal = false;  ///< In that project, for this user alone.

  std::string id() const { return name + "@" + marketplace; }
};

/// Where Claude Code keeps those records, and its plugins' data.
Path hostPluginsFolder(const Environment& environment);

/// These two throw if the file is there and cannot be read.
std::vector<HostMarketplace> hostMarketplaces(const Environment& environment);
std::vector<HostInstall> hostInstalls(const Environment& environment);

/// The line that takes it out of Claude Code.
std::string uninstallCommandOf(const HostInstall& install);

struct HostPlugin {
  std::string id;  ///< "pdf@acme", or "pdf@skills-dir" for one that lies in a skills folder.
  Path folder;
  bool global = false;
  Plugin contents;
  std::vector<PartText> parts;
  bool enabled = true;
  /// The plugin of the same name that wins over this one, even while it is off.
  std::string blockedBy;

  bool isInSkillsFolder() const { return id.ends_with("@skills-dir"); }
  bool loads() const { return enabled && blockedBy.empty(); }
};

/// What `/plugin` installed for this project, then the plugins in `skillsFolders`, each of which is marked as
/// global or not. Adds a sentence to `notes` for what cannot be read.
std::vector<HostPlugin> findHostPlugins(const std::vector<std::pair<Path, bool>>& skillsFolders,
                                        const Scope& project, const AgentSettings& settings,
                                        const Environment& environment, std::vector<std::string>& notes);

}  // namespace skills

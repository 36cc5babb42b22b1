#pragma once

#include <string>
#include <vector>

#include "client/parts/hooks/launcher_entries.hpp"
#include "client/parts/render.hpp"

namespace skills {

/// The entries with which `agent` runs a plugin's hooks through the launcher: those that were written for it
/// as they are, or else another agent's, translated. `definition` is as in `SplitPlugin::hooks`. Names the
/// rest as omissions.
std::vector<AgentEntry> renderHookEntries(Renderer& renderer, const Agent& agent,
                                          const std::string& definition, LauncherEntries entries);

}  // namespace skills

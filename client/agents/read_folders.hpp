#pragma once

#include <string_view>
#include <vector>

#include "client/agents/agent_settings.hpp"

namespace skills {

struct AgentFolder {
  fs::path path;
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

}  // namespace skills

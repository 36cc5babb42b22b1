#pragma once

#include "client/model/part.hpp"
#include "client/parts/render.hpp"
#include "registry-schema/plugins/mcp_server.hpp"

namespace skills {

/// Whether it runs, or reads, any file of its plugin.
bool needsPluginFiles(const McpServer& server);

/// Those of `agents` that get this one of a server's `otherKeys`.
std::vector<std::string> agentsTaking(const std::string& key, const std::vector<std::string>& agents);
/// Sets the server's runnable, its files, and its entry for each agent that takes it loose.
void renderServer(Renderer& renderer, const Part& part);

}  // namespace skills

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "client/agents/scopes.hpp"
#include "client/model/setting.hpp"
#include "client/project/family.hpp"
#include "registry-schema/plugins/mcp_server.hpp"

namespace skills {

/// Where a family's plugin files go for the servers that need them.
fs::path serverFilesFolder(const Family& family, const Scope& scope);

/// The server with this machine's folders in place of `${PLUGIN_ROOT}` and its kin. Other references stay.
McpServer withFolders(McpServer server, const Family& family, const Scope& scope,
                      const Environment& environment);

/// The entry of a sound server, with its folders filled in, in that agent's own shape. Empty if the agent
/// has no MCP file in this scope. Throws `Refused` for what the agent cannot express.
std::optional<Setting> serverSetting(const McpServer& server, std::string_view agent, const Scope& scope,
                                     const Environment& environment);

}  // namespace skills

#pragma once

#include <string>
#include <utility>
#include <vector>

#include "support/json/json_fwd.hpp"

namespace skills {

/// An MCP server as a plugin defines it. Values keep their `${VAR}`, `${VAR:-default}`,
/// `${CLAUDE_PLUGIN_ROOT}`, `${PLUGIN_ROOT}` and `${PLUGIN_DATA}` references. An Agent Plugins "./path" in
/// `command` or `workingFolder` reads as "${PLUGIN_ROOT}/path".
struct McpServer {
  enum class Transport { Stdio, Http, Sse };
  using Pairs = std::vector<std::pair<std::string, std::string>>;

  std::string name;
  Transport transport = Transport::Stdio;
  std::string command;
  std::vector<std::string> arguments;
  Pairs environment;
  std::string workingFolder;
  std::string url;
  Pairs headers;
  /// Keys of the definition that have no member here, such as "oauth", with their values as JSON text.
  Pairs otherKeys;
  /// Why it cannot be installed, such as an empty URL. Empty for a sound server.
  std::string problem;

  bool operator==(const McpServer&) const = default;
};

/// Takes `{"mcpServers": {...}}` or a bare map of servers, and judges each server alone.
std::vector<McpServer> readMcpServers(const Json& document);
/// An entry of a `.mcp.json` that reads back as this server.
Json entryOf(const McpServer& server);

}  // namespace skills

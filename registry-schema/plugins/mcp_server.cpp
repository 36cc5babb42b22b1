#include "registry-schema/plugins/mcp_server.hpp"

#include <array>

#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using Transport = McpServer::Transport;

McpServer::Pairs pairsAt(const JsonReader& definition, std::string_view key) {
  McpServer::Pairs pairs;
  for (const auto& [name, value] : definition.membersAt(key)) {
    const bool isLiteral = value.value().is_number() || value.value().is_boolean();
    pairs.emplace_back(name, isLiteral ? compactJson(value.value()) : value.string());
  }
  return pairs;
}

Transport transportOf(const JsonReader& definition) {
  const std::string type = lowerAscii(definition.stringOr("type"));
  if (type == "stdio" || type == "local" || (type.empty() && !definition.find("url"))) {
    return Transport::Stdio;
  }
  if (type == "sse") {
    return Transport::Sse;
  }
  if (!type.empty() && type != "http" && type != "streamable-http" && type != "streamablehttp") {
    definition.at("type").fail("must be stdio, http or sse");
  }
  return Transport::Http;
}

std::string fromPluginRoot(const std::string& path) {
  return path == "." || path.starts_with("./") ? "${PLUGIN_ROOT}" + path.substr(1) : path;
}

/// Codex names the variables that other agents refer to.
void readCodexKeys(const JsonReader& definition, McpServer& server) {
  if (server.transport == Transport::Stdio) {
    for (const std::string& name : definition.stringsAt("env_vars")) {
      server.environment.emplace_back(name, "${" + name + "}");
    }
    return;
  }
  append(server.headers, pairsAt(definition, "http_headers"));
  for (const auto& [header, name] : pairsAt(definition, "env_http_headers")) {
    server.headers.emplace_back(header, "${" + name + "}");
  }
  if (const std::string name = definition.stringOr("bearer_token_env_var"); !name.empty()) {
    server.headers.emplace_back("Authorization", "Bearer ${" + name + "}");
  }
}

void readDefinition(const JsonReader& definition, McpServer& server) {
  constexpr std::array knownKeys{
      "type",         "command",          "args",    "env", "cwd", "url", "headers", "bearer_token_env_var",
      "http_headers", "env_http_headers", "env_vars"};
  for (const auto& [key, value] : definition.members()) {
    if (!contains(knownKeys, key)) {
      server.otherKeys.emplace_back(key, compactJson(value.value()));
    }
  }
  server.transport = transportOf(definition);
  const bool isLocal = server.transport == Transport::Stdio;
  const JsonReader target = definition.at(isLocal ? "command" : "url");
  if (trim(target.string()).empty()) {
    target.fail("is empty");
  }
  if (isLocal) {
    server.command = fromPluginRoot(target.string());
    server.arguments = definition.stringsAt("args");
    server.environment = pairsAt(definition, "env");
    server.workingFolder = fromPluginRoot(definition.stringOr("cwd"));
  } else {
    server.url = trim(target.string());
    server.headers = pairsAt(definition, "headers");
  }
  readCodexKeys(definition, server);
}

}  // namespace

Json entryOf(const McpServer& server) {
  const bool local = server.transport == Transport::Stdio;
  Json entry = local
                   ? Json{{"type", "stdio"}, {"command", server.command}, {"args", server.arguments}}
                   : Json{{"type", server.transport == Transport::Sse ? "sse" : "http"}, {"url", server.url}};
  for (const auto& [key, value] : local ? server.environment : server.headers) {
    entry[local ? "env" : "headers"][key] = value;
  }
  if (local && !server.workingFolder.empty()) {
    entry["cwd"] = server.workingFolder;
  }
  for (const auto& [key, value] : server.otherKeys) {
    entry[key] = Json::parse(value);
  }
  return entry;
}

std::vector<McpServer> readMcpServers(const Json& document) {
  std::vector<McpServer> servers;
  const auto wrapped = document.find("mcpServers");
  const Json& map = wrapped != document.end() ? *wrapped : document;
  if (!map.is_object()) {
    return servers;
  }
  const JsonOrigin origin{"its definition"};
  for (const auto& [name, definition] : map.items()) {
    if (name == "$schema") {
      continue;
    }
    McpServer& server = servers.emplace_back(McpServer{.name = name});
    try {
      readDefinition(JsonReader(definition, origin), server);
    } catch (const Error& error) {
      server.problem = error.what();
    }
  }
  return servers;
}

}  // namespace skills

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/agents/agent_table.hpp"
#include "client/model/installation.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/model/part.hpp"
#include "client/model/scope.hpp"
#include "client/parts/render.hpp"
#include "registry-schema/plugins/mcp_server.hpp"
#include "support/process/environment.hpp"

/// An MCP server as a plugin defines it, and the variable references in its values.

namespace skills {

constexpr std::string_view pluginRootVariable = "PLUGIN_ROOT";
constexpr std::string_view pluginDataVariable = "PLUGIN_DATA";
constexpr std::string_view projectRootVariable = "PROJECT_DIR";

/// `${NAME}` or `${NAME:-fallback}`. Other hosts' spellings, `${env:NAME}` and `${CLAUDE_PLUGIN_ROOT}`, read
/// as the plain ones.
struct VariableReference {
  std::string name;  ///< Empty for a `${...}` that is no variable, such as `${user_config.key}`.
  std::optional<std::string> fallback;
  std::string text;  ///< As written.

  /// Whether this program fills it in, and not the user's environment.
  bool isFolder() const;
  /// Whether an editor fills it in, as with `${workspaceFolder}`.
  bool isEditors() const;
};

/// `text` with each reference replaced by what `replacement` returns.
std::string replaceReferences(std::string_view text,
                              const std::function<std::string(const VariableReference&)>& replacement);
std::vector<VariableReference> referencesIn(const McpServer& server);
/// Every value of the server that may hold references.
std::vector<std::string*> valuesOf(McpServer& server);

/// The JSON of `Runnable::definition`: an entry of a plugin's `.mcp.json`.
std::string definitionOf(const McpServer& server);
/// A definition that is damaged or unusable gives a server with a `problem`.
McpServer readDefinition(const std::string& name, const std::string& definition);
/// What consent to a server is about. `files` is the digest of its plugin's, if it needs them.
Digest serverContentOf(const LockedPlugin& plugin, McpServer server, const std::optional<Digest>& files);
/// Why no agent can take this server. Empty for a sound one.
std::string problemOf(const McpServer& server);
/// Whether it has keys or options that work only inside its plugin.
bool needsItsHost(const McpServer& server);

/// What a server runs or connects to, on one printable line, for a plan or a picker.
std::string describeServer(const McpServer& server);

/// The name of a plugin's folders for the files of its servers, and for their data.
std::string folderNameOf(const LockedPlugin& plugin);
/// Where a plugin's files go for the servers that need them, from the scope's root.
std::string serverFolderOf(const LockedPlugin& plugin);
Path dataFolderOf(const std::string& folderName, const Environment& environment);
/// The entry of a sound server in that agent's own shape, as JSON text. Throws `Refused` for what the agent
/// cannot express.
std::string serverEntry(const McpServer& server, const Agent& agent);
/// The agreed servers that an intact plugin's own folder holds, by name. `site` is that folder in a project.
Json hostedServersOf(Renderer& renderer, const std::string& site);

}  // namespace skills

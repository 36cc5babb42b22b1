#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/model/consent.hpp"
#include "registry-schema/plugins/mcp_server.hpp"
#include "support/json/json_fwd.hpp"

/// How an agent's files call `skills run`. An entry is the same on every machine, and across upgrades.
namespace skills {

/// What `skills run --ready` prints. Another program of that name does not.
constexpr std::string_view launcherReady = "ready";
constexpr std::string_view shellTestOfUs =
    R"sh([ "$(skills run --ready 2>/dev/null </dev/null)" = ready ])sh";

/// A line that runs `skills WORDS`, and does nothing where that name is missing or another program's. It is
/// for a POSIX shell, or for what a hook has under `windowsKey`.
std::string lineCallingUs(std::string_view words, std::string_view windowsKey = {});

/// Makes the entries for one installed folder or file, and collects what they start.
struct LauncherEntries {
  std::string site;  ///< From the scope's root.
  bool isGlobal = false;
  std::vector<Launch>& launches;
  /// Where the plugin's root is, if not at the site.
  std::string root;
  /// What each command gets besides the agent's own.
  McpServer::Pairs variables;

  /// A POSIX shell's line that starts the command of `handler`, which may also have "args" and "shell".
  /// Without our program on the PATH it does nothing, and succeeds. `facts` is JSON that the launcher gets
  /// too.
  std::string lineFor(const std::string& name, const Json& handler, std::string_view facts = "{}");
  /// Makes `handler` call that line. `windowsKey` is the key under which the agent takes one for Windows.
  void guardHandler(const std::string& name, Json& handler, std::string_view windowsKey = {},
                    std::string_view facts = "{}");
  /// The same for each command hook in the "hooks" of a hooks file or a frontmatter. Hooks of other types
  /// stay if `keepsOthers`. Returns whether there were any.
  bool guardEvents(Json& events, const std::string& prefix, bool keepsOthers);
  /// A script that takes the place of a program in the site's `bin/`. It starts the one in `realFolder`,
  /// which lies beside that, once the launcher has checked the site's files.
  std::string programShim(std::string_view realFolder);
  /// The server as a call of the launcher, which is handed the variables that the server refers to.
  McpServer guardServer(const std::string& name, McpServer server);
};

/// Whether a group of handlers, or each group of each event, only calls the launcher.
bool isGuardedGroup(const Json& group);
bool areGuardedEvents(const Json& events);
/// The same for a plugin's `hooks/hooks.json`.
bool isGuardedHooksFile(std::string_view text);
/// Whether the JSON text of a hook's entry mentions a launch at this site.
bool mentionsSite(std::string_view entry, const std::string& site, bool isGlobal);

}  // namespace skills

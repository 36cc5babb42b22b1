#include "client/parts/servers/server_render.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/parts/entries.hpp"
#include "client/parts/folder/shown_parts.hpp"
#include "client/parts/hooks/hooks.hpp"
#include "client/parts/hooks/launcher_entries.hpp"
#include "client/parts/options.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/servers/server.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

bool usesFolders(const McpServer& server) {
  return needsPluginFiles(server) || std::ranges::any_of(referencesIn(server), &VariableReference::isFolder);
}

/// In a project such an entry would hold this machine's paths, and git could change the files under it.
bool needsLauncher(const Renderer& renderer, const McpServer& server) {
  return renderer.scope.isProject() && server.transport == McpServer::Transport::Stdio && usesFolders(server);
}

/// The server with this machine's folders in place of `${PLUGIN_ROOT}` and its kin. Other references stay.
McpServer withFolders(McpServer server, const Renderer& renderer) {
  const auto fill = [&](const VariableReference& reference) -> std::string {
    if (!reference.isFolder()) {
      return reference.text;
    }
    if (reference.name == pluginRootVariable) {
      return renderer.scope.root / serverFolderOf(renderer.plugin);
    }
    if (reference.name == pluginDataVariable) {
      return dataFolderOf(folderNameOf(renderer.plugin), renderer.environment);
    }
    return ".";
  };
  if (needsPluginFiles(server)) {
    // A plugin's host sets these for each local server.
    for (const std::string name : {"CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"}) {
      if (std::ranges::none_of(server.environment, [&](const auto& each) { return each.first == name; })) {
        server.environment.emplace_back(name, "${" + name + "}");
      }
    }
  }
  for (std::string* value : valuesOf(server)) {
    *value = replaceReferences(*value, fill);
  }
  return server;
}

/// An agent that passes on only the variables that an entry names must leave the launcher those that lead to
/// this user's consent and policy.
McpServer withLauncherVariables(McpServer call, const McpDialect& dialect) {
  if (dialect.variables == McpDialect::Variables::ByName) {
    for (const std::string name : {"SKILLS_HOME", "SKILLS_POLICY", "XDG_STATE_HOME"}) {
      call.environment.emplace_back(name, "${" + name + "}");
    }
  }
  return call;
}

void warnOfLosses(Renderer& renderer, const McpServer& server, const Agent& agent) {
  std::vector<std::string>& warnings = renderer.result.warnings;
  if (!server.workingFolder.empty() && !agent.mcp->takesWorkingFolder) {
    warnings.push_back(fmt::format("{} cannot start {} in a folder of its own", agent.key, server.name));
  }
  for (const VariableReference& reference : referencesIn(server)) {
    if (!agent.mcp->takesDefaults && !reference.fallback.value_or("").empty()) {
      addOnce(warnings, fmt::format("{} knows no defaults, so {} gets the default of {} whatever you set",
                                    agent.key, server.name, reference.name));
    }
  }
}

bool usesIntactFolder(const Renderer& renderer, const McpServer& server) {
  return renderer.hasOneFolder && needsPluginFiles(server);
}

void renderEntry(Renderer& renderer, const McpServer& server, const Agent& agent, PartOutput& output) {
  const bool isLaunched = needsLauncher(renderer, server);
  const std::string site =
      usesIntactFolder(renderer, server) ? renderer.sharedFolder() : serverFolderOf(renderer.plugin);
  const McpServer placed =
      isLaunched ? withLauncherVariables(LauncherEntries{site, false, output.launches}.guardServer(
                                             "mcp/" + server.name, server),
                                         *agent.mcp)
                 : withFolders(server, renderer);
  output.entries.push_back({agent.key, server.name, serverEntry(placed, agent)});
  if (isLaunched || !usesFolders(server)) {
    output.forms[agent.key] = digestOfEntries(output.entries, agent.key);
  }
  warnOfLosses(renderer, placed, agent);
}

}  // namespace

std::vector<std::string> agentsTaking(const std::string& key, const std::vector<std::string>& agents) {
  return filtered(agents, [&](const std::string& agent) {
    const std::optional<McpDialect>& dialect = requireAgent(agent).mcp;
    return dialect && contains(dialect->ownKeys, key);
  });
}

bool needsPluginFiles(const McpServer& server) {
  // A shell's line can name the variable without braces.
  return definitionOf(server).find(pluginRootVariable) != std::string::npos;
}

void renderServer(Renderer& renderer, const Part& part) {
  const LockedPlugin& plugin = renderer.plugin;
  const LoadedPart& published = renderer.publishedOf(part);
  const std::vector<std::string> loose = looseAgents(plugin, part.agents);
  McpServer server = withOptions(published.server, renderer, !loose.empty());
  if (loose == part.agents) {
    // Only the plugin's host knows the others.
    std::erase_if(server.otherKeys,
                  [&](const auto& each) { return agentsTaking(each.first, loose).empty(); });
  }
  const auto files =
      needsPluginFiles(published.server) ? std::optional(renderer.store(published.files)) : std::nullopt;
  const Digest content = serverContentOf(plugin, server, files);
  PartOutput& output = renderer.outputOf(part);
  output.runnable = {content, definitionOf(server), renderer.consent.allows(content, false)};
  if (files && !loose.empty() && renderer.scope.isProject() && !renderer.hasOneFolder) {
    output.forms[PartOutput::plain] = renderer.store(withoutNestedTriggers(renderer, published.files));
  } else if (files && !loose.empty() && !renderer.scope.isProject() && output.isAgreed()) {
    output.agreedForm = renderer.store(withoutNestedTriggers(renderer, published.files));
  }
  for (const std::string& key : loose) {
    const Agent& agent = requireAgent(key);
    if (const std::string lack = problemOf(server); !lack.empty()) {
      renderer.result.omissions.push_back({key, kindOf(part).label(part), lack});
    } else if (renderer.scope.isProject() && usesFolders(server) && !needsLauncher(renderer, server)) {
      renderer.result.omissions.push_back(
          {key, kindOf(part).label(part), "its entry would hold a path of this machine; -g installs it"});
    } else if (agent.mcp && renderer.hasPlace(agent.mcp->files)) {
      try {
        renderEntry(renderer, server, agent, output);
      } catch (const Error& error) {
        // Only an option without a value can be mended by the user, and it must not cost the other agents
        // theirs.
        if (definitionOf(server).find(optionVariable("")) == std::string::npos) {
          throw;
        }
        renderer.result.omissions.push_back({key, kindOf(part).label(part), error.what()});
      }
    }
  }
}

Json hostedServersOf(Renderer& renderer, const std::string& site) {
  Json servers = Json::object();
  for (const Part& part : renderer.plugin.servers()) {
    PartOutput& output = renderer.outputOf(part);
    if (!output.isAgreed() || looseAgents(renderer.plugin, part.agents) == part.agents ||
        isOffAlone(renderer.plugin, part)) {
      continue;
    }
    McpServer server = withOptions(renderer.publishedOf(part).server, renderer, false);
    if (renderer.scope.isProject() && needsPluginFiles(server)) {
      LauncherEntries entries{site, false, output.launches};
      for (auto& [key, value] : server.otherKeys) {
        if (const Json line = Json::parse(value); key == "headersHelper" && line.is_string()) {
          value = compactJson(entries.lineFor("headers/" + part.name, {{"command", line}}));
        }
      }
      if (server.transport == McpServer::Transport::Stdio) {
        server = entries.guardServer("mcp/" + part.name, server);
      }
    }
    servers[part.name] =
        Json::parse(replaceReferences(definitionOf(server), [](const VariableReference& each) {
          return each.isFolder() ? "${CLAUDE_" + each.name + "}" : each.text;
        }));
  }
  return servers;
}

}  // namespace skills

#include "client/parts/servers/server.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/agent_table.hpp"
#include "client/parts/entries.hpp"
#include "client/parts/lock_values.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/servers/server_render.hpp"
#include "client/settings/editor.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Agents start a server in the user's folder, so each path into the plugin must say that it is one.
McpServer anchoredInPlugin(McpServer server, SourceTree& tree, const Plugin& plugin) {
  const std::string root = fmt::format("${{{}}}", pluginRootVariable);
  const auto anchor = [&](std::string& word, const RelativePath& from) {
    const auto path = from.resolve(word);
    if (!word.empty() && path && path->isWithin(plugin.root) && tree.find(*path) != nullptr) {
      word = *path == plugin.root ? root : root + "/" + path->relativeTo(plugin.root).text();
    }
  };
  anchor(server.workingFolder, plugin.root);
  const std::string inside = replaceReferences(server.workingFolder, [](const VariableReference& reference) {
    return std::string(reference.name == pluginRootVariable ? "." : "/");
  });
  const auto start = inside.starts_with('.') ? plugin.root.resolve(inside) : std::nullopt;
  // A bare word is a path only if the server says where it starts, and "." is the user's project.
  const auto anchorIfPath = [&](std::string& word) {
    if (word.starts_with("./") ? word != "./" : start && word.find_first_of("/.") != std::string::npos) {
      anchor(word, start.value_or(plugin.root));
    }
  };
  anchorIfPath(server.command);
  std::ranges::for_each(server.arguments, anchorIfPath);
  return server;
}

Digest loadServer(PartLoading& loading, const Part& part, const McpServer& offered) {
  LoadedPart published{.server = anchoredInPlugin(offered, *loading.package.tree, *loading.manifest)};
  if (needsPluginFiles(published.server) && loading.plugin.isIntact()) {
    published.files = loading.files.whole;
  } else if (needsPluginFiles(published.server)) {
    CollectedFolder collected = collectFolder(*loading.package.tree, loading.manifest->root);
    for (const std::string& warning : collected.warnings) {
      addOnce(loading.warnings, warning);
    }
    published.files = std::move(collected.files);
  }
  published.source = Digest::of(definitionOf(offered) + treeDigest(published.files).hex());
  return (loading.files.parts[part.key()] = std::move(published)).source;
}

/// Brings the installed servers up to a release of their plugin, and adds those that are asked for.
class ServerReader {
 public:
  explicit ServerReader(PartReading& reading) : reading_(reading) {}

  std::vector<Part> run() {
    auto servers = filtered(reading_.installed.servers(),
                            [&](const Part& server) { return findOffered(server.name) != nullptr; });
    const auto find = [&](const std::string& name) { return findNamed(servers, name); };
    for (const std::string& name : reading_.selection.servers) {
      if (findOffered(name) == nullptr) {
        throw unknownServer(name);
      }
      Part& server =
          find(name) != nullptr ? *find(name) : servers.emplace_back(Part{Part::Kind::Server, name});
      append(server.agents, agentsWithServers());
      sortAgents(server.agents);
    }

    std::vector<std::string> unnamed;
    std::vector<std::string> unusable;
    for (const McpServer& offered : offered_) {
      if (Part* server = find(offered.name)) {
        refresh(*server, offered);
      } else {
        (obstacleTo(offered).empty() ? unnamed : unusable).push_back(printableLine(offered.name));
      }
    }
    if (!unnamed.empty()) {
      leaveOutServers(unnamed, "add one as in --mcp " + unnamed.front());
    }
    if (!unusable.empty()) {
      leaveOutServers(unusable, "not installable; --mcp says why");
    }
    return servers;
  }

 private:
  void leaveOutServers(const std::vector<std::string>& names, std::string_view remark) {
    reading_.leftOut.push_back(
        fmt::format("MCP server{} {} ({})", names.size() == 1 ? "" : "s", join(names, ", "), remark));
  }

  bool hasHost(const std::vector<std::string>& agents) const {
    return looseAgents(reading_.plugin, agents) != agents;
  }

  /// Inside its plugin, a server can use all that the plugin's host knows.
  std::string obstacleTo(const McpServer& server) const {
    return hasHost(reading_.plugin.agents) && SkillName::parse(server.name) ? server.problem
                                                                            : problemOf(server);
  }

  const McpServer* findOffered(const std::string& name) const { return findNamed(offered_, name); }

  Error unknownServer(const std::string& name) const {
    auto names = mapped(offered_, &McpServer::name);
    return {ExitCode::Refused,
            printableLine(fmt::format("{} has no MCP server `{}`", reading_.plugin.name, name)),
            names.empty() ? "it defines none, so leave out --mcp"
                          : printableLine(didYouMean(name, names) + "its servers are: " + join(names, ", "))};
  }

  std::vector<std::string> agentsWithServers() {
    std::vector<std::string> able;
    for (const Agent& agent : agentTable()) {
      if (agent.mcp && agent.mcp->files.locate(scope_, environment_)) {
        able.push_back(agent.key);
      }
    }
    std::vector<std::string> taking;
    std::vector<std::string> others;
    for (const std::string& agentKey : reading_.selection.agents) {
      (contains(able, agentKey) ? taking : others).push_back(agentKey);
    }
    const std::string lack =
        fmt::format("no MCP file is known for {} in {} scope",
                    others.empty() ? "any agent" : join(others, ", "), scope_.kindName());
    if (taking.empty() || (reading_.selection.agentsNamed && !others.empty())) {
      const bool tryGlobal = !scope_.isGlobal() && !others.empty() && requireAgent(others.front()).mcp;
      throw Error(ExitCode::Refused, lack,
                  able.empty() ? "install servers in a project, or with -g"
                               : fmt::format("{}choose with -a from: {}", tryGlobal ? "use -g, or " : "",
                                             join(able, ", ")));
    }
    if (!others.empty()) {
      addOnce(reading_.warnings, lack + ", which gets no server");
    }
    return taking;
  }

  void refresh(Part& server, const McpServer& offered) {
    const std::string problem = hasHost(server.agents) ? obstacleTo(offered) : problemOf(offered);
    if (!problem.empty()) {
      throw Error(ExitCode::Refused,
                  printableLine(fmt::format("cannot install the MCP server {}: {}", server.name, problem)),
                  "go on without that server, or add it in the agent yourself");
    }
    const std::vector<std::string> loose = looseAgents(reading_.plugin, server.agents);
    const auto lacked =
        filtered(offered.otherKeys, [&](const auto& key) { return agentsTaking(key.first, loose) != loose; });
    const std::string unknownKeys = join(mapped(lacked, [](const auto& key) { return key.first; }), "`, `");
    server.source = loadServer(reading_, server, offered);
    for (const std::string& agentKey : loose) {
      warnOfHiddenFile(requireAgent(agentKey));
    }
    if (!unknownKeys.empty() && !loose.empty()) {
      reading_.leftOut.push_back(
          printableLine(fmt::format("`{}` of MCP server {}", unknownKeys, server.name)));
    }
  }

  void warnOfHiddenFile(const Agent& agent) {
    const auto place = agent.mcp ? agent.mcp->files.locate(scope_, environment_) : std::nullopt;
    if (place && scope_.isProject() && !agent.mcp->hides.empty() && !statusOf(place->file).exists() &&
        statusOf(scope_.root / agent.mcp->hides).exists()) {
      addOnce(reading_.warnings, fmt::format("{} ignores {} once {} exists: move its servers there",
                                             agent.key, agent.mcp->hides, place->file.fileName()));
    }
  }

  PartReading& reading_;

  const std::vector<McpServer>& offered_ = reading_.components.mcpServers;
  const Scope& scope_ = reading_.scope;
  const Environment& environment_ = reading_.environment;
};

class Servers : public PartKind {
 public:
  Part::Kind kind() const override { return Part::Kind::Server; }
  std::string label(const Part& part) const override { return "MCP server " + part.name; }
  const char* lockKey() const override { return "mcp"; }

  std::vector<std::string> describeRuns(const LockedPlugin& plugin, const Part& server) const override {
    const auto& runnable = plugin.outputOf(server).runnable;
    if (!runnable) {
      return {};
    }
    return {server.name + ": " + describeServer(readDefinition(server.name, runnable->definition))};
  }

  Json toLock(const LockedPlugin& /*plugin*/, const Part& server) const override {
    Json json = Json::object();
    setIfKnown(json, "digest", server.source);
    json["runtimes"] = server.agents;
    setUnlessEmpty(json, "disabled", server.disabled);
    return json;
  }

  Part fromLock(const LockedPlugin& plugin, const std::string& name, const JsonReader& json) const override {
    if (!SkillName::parse(name)) {
      json.fail("is not a server's name");
    }
    return {.kind = kind(),
            .name = name,
            .source = readDigestAt(json, "digest"),
            .agents = readAgents(json, plugin),
            .disabled = json.stringsAt("disabled")};
  }

  std::vector<Part> read(PartReading& reading) const override {
    if (reading.manifest) {
      return ServerReader(reading).run();
    }
    if (!reading.selection.servers.empty()) {
      throw Error(ExitCode::Refused,
                  fmt::format("{} is not a plugin, so it has no MCP servers", reading.plugin.id),
                  "name one of its plugins with --plugin, or leave out --mcp");
    }
    return {};
  }

  void load(PartLoading& loading) const override {
    for (const Part& server : loading.plugin.servers()) {
      const McpServer* offered = findNamed(loading.components.mcpServers, server.name);
      if (offered != nullptr && offered->problem.empty()) {
        loadServer(loading, server, *offered);
      }
    }
  }

  void render(Renderer& renderer, const Part& server) const override { renderServer(renderer, server); }

  void layOut(const LockedPlugin& plugin, const Part& server, const Scope& scope,
              const Environment& environment, Installation& installation) const override {
    if (const auto files = plugin.outputOf(server).installedForm();
        files && !looseAgents(plugin, server.agents).empty()) {
      installation.placements.push_back({.name = "files of MCP servers",
                                         .path = scope.root / serverFolderOf(plugin),
                                         .digest = files,
                                         .loadedAs = LoadedAs::Folder});
    }
    layOutEntries(plugin, server, scope, environment, installation);
  }
};

}  // namespace

bool needsItsHost(const McpServer& server) {
  return server.problem.empty() && (!server.otherKeys.empty() || !problemOf(server).empty());
}

const PartKind& serverParts() {
  static const Servers kind;
  return kind;
}

}  // namespace skills

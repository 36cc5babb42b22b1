#include <fmt/format.h>

#include <algorithm>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/parts/extras.hpp"
#include "client/parts/server_definition.hpp"
#include "client/parts/server_entry.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/collections.hpp"
#include "support/limits.hpp"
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

bool needsPluginFiles(const McpServer& server) {
  return std::ranges::any_of(referencesIn(server), [](const VariableReference& reference) {
    return reference.name == pluginRootVariable;
  });
}

Digest keepFiles(ExtraFiles& files, FileTree tree) {
  const Digest digest = treeDigest(tree);
  files.emplace(digest, std::move(tree));
  return digest;
}

/// Reads the plugin's commands and subagents into `files`.
std::vector<FamilyPrompt> readPrompts(SourceTree& tree, const PluginComponents& components,
                                      ExtraFiles& files) {
  std::vector<RelativePath> paths;
  for (const auto* list : {&components.commands, &components.subagents}) {
    std::ranges::transform(*list, std::back_inserter(paths), &PluginPrompt::sourcePath);
  }
  tree.prefetch(paths);
  std::vector<FamilyPrompt> prompts;
  for (const auto kind : {FamilyPrompt::Kind::Command, FamilyPrompt::Kind::Subagent}) {
    for (const PluginPrompt& prompt :
         kind == FamilyPrompt::Kind::Command ? components.commands : components.subagents) {
      const TreeFile file = tree.read(prompt.sourcePath);
      limits::enforce(limits::skillDocumentBytes, file.content.size(), prompt.sourcePath.text());
      prompts.push_back({kind, prompt.installPath,
                         keepFiles(files, {{RelativePath::require(prompt.installPath.fileName()), file}})});
    }
  }
  return prompts;
}

class ExtrasChooser {
 public:
  Family& family;
  SourceTree& tree;
  const Plugin& plugin;
  const PluginComponents& components;
  const Scope& scope;
  const Environment& environment;
  ChosenExtras chosen;

  void addServer(const std::string& name, const ExtrasChoice& choice) {
    if (findOffered(name) == nullptr) {
      throw unknownServer(name);
    }
    auto* server = findIf(family.servers, [&](const FamilyServer& each) { return each.name == name; });
    if (server == nullptr) {
      server = &family.servers.emplace_back(FamilyServer{.name = name});
    }
    server->approved = true;
    append(server->agents, agentsWithServers(choice));
    sortAgents(server->agents);
  }

  void refreshServers() {
    std::erase_if(family.servers,
                  [&](const FamilyServer& server) { return findOffered(server.name) == nullptr; });
    std::vector<std::string> unnamed;
    std::vector<std::string> unusable;
    for (const McpServer& offered : components.mcpServers) {
      if (auto* server =
              findIf(family.servers, [&](const FamilyServer& each) { return each.name == offered.name; })) {
        refresh(*server, anchoredInPlugin(offered, tree, plugin));
      } else {
        (problemOf(offered).empty() ? unnamed : unusable).push_back(printableLine(offered.name));
      }
    }
    if (!unnamed.empty()) {
      leaveOutServers(unnamed, "add one as in --mcp " + unnamed.front());
    }
    if (!unusable.empty()) {
      leaveOutServers(unusable, "not installable; --mcp says why");
    }
  }

  void choosePrompts(bool wanted) {
    const bool taken = std::ranges::any_of(family.agents, [&](const std::string& agentKey) {
      return requireAgent(agentKey).prompts.locate(scope, environment).has_value();
    });
    const bool hadSome = !family.prompts.empty();
    family.prompts.clear();
    if (taken && (wanted || hadSome)) {
      family.prompts = readPrompts(tree, components, chosen.files);
      warnOfPluginPaths();
      return;
    }
    const std::string prompts = describe(PluginComponents{components.commands, components.subagents});
    if (!prompts.empty()) {
      chosen.leftOut.push_back(prompts +
                               (taken ? " (they come with the whole plugin)" : " (for Claude Code only)"));
    }
  }

 private:
  void leaveOutServers(const std::vector<std::string>& names, std::string_view remark) {
    chosen.leftOut.push_back(
        fmt::format("MCP server{} {} ({})", names.size() == 1 ? "" : "s", join(names, ", "), remark));
  }

  const McpServer* findOffered(const std::string& name) const {
    return findIf(components.mcpServers, [&](const McpServer& server) { return server.name == name; });
  }

  Error unknownServer(const std::string& name) const {
    std::vector<std::string> names;
    std::ranges::transform(components.mcpServers, std::back_inserter(names), &McpServer::name);
    return {ExitCode::Refused, printableLine(fmt::format("{} has no MCP server `{}`", family.name, name)),
            names.empty() ? "it defines none, so leave out --mcp"
                          : printableLine(didYouMean(name, names) + "its servers are: " + join(names, ", "))};
  }

  std::vector<std::string> agentsWithServers(const ExtrasChoice& choice) {
    std::vector<std::string> able;
    for (const Agent& agent : agentTable()) {
      if (agent.mcp && agent.mcp->files.locate(scope, environment)) {
        able.push_back(agent.key);
      }
    }
    std::vector<std::string> taking;
    std::vector<std::string> others;
    for (const std::string& agentKey : choice.agents) {
      (contains(able, agentKey) ? taking : others).push_back(agentKey);
    }
    const std::string lack = fmt::format("no MCP file is known for {} in {} scope",
                                         others.empty() ? "any agent" : join(others, ", "), scope.kindName());
    if (taking.empty() || (choice.agentsNamed && !others.empty())) {
      const bool tryGlobal =
          scope.kind != Scope::Kind::Global && !others.empty() && requireAgent(others.front()).mcp;
      throw Error(ExitCode::Refused, lack,
                  able.empty() ? "install servers in a project, or with -g"
                               : fmt::format("{}choose with -a from: {}", tryGlobal ? "use -g, or " : "",
                                             join(able, ", ")));
    }
    if (!others.empty()) {
      addOnce(chosen.warnings, lack + ", which gets no server");
    }
    return taking;
  }

  void refresh(FamilyServer& server, const McpServer& offered) {
    if (const std::string problem = problemOf(offered); !problem.empty()) {
      throw Error(ExitCode::Refused,
                  printableLine(fmt::format("cannot install the MCP server {}: {}", server.name, problem)),
                  "go on without that server, or add it in the agent yourself");
    }
    server.definition = definitionOf(offered);
    server.files = needsPluginFiles(offered) ? std::optional(pluginFiles()) : std::nullopt;
    const McpServer placed = withFolders(offered, family, scope, environment);
    for (const std::string& agentKey : server.agents) {
      const auto& dialect = requireAgent(agentKey).mcp;
      if (const auto setting = serverSetting(placed, agentKey, scope, environment); setting && dialect) {
        warnOfLosses(placed, agentKey, *dialect, setting->file);
      }
    }
    if (!offered.otherKeys.empty()) {
      chosen.leftOut.push_back(
          printableLine(fmt::format("`{}` of MCP server {}", join(offered.otherKeys, "`, `"), server.name)));
    }
  }

  Digest pluginFiles() {
    CollectedFolder collected = collectFolder(tree, plugin.root);
    for (const std::string& warning : collected.warnings) {
      addOnce(chosen.warnings, warning);
    }
    return keepFiles(chosen.files, std::move(collected.files));
  }

  void warnOfLosses(const McpServer& server, const std::string& agentKey, const McpDialect& dialect,
                    const fs::path& file) {
    if (!server.workingFolder.empty() && !dialect.takesWorkingFolder) {
      chosen.warnings.push_back(
          fmt::format("{} cannot start {} in a folder of its own", agentKey, server.name));
    }
    for (const VariableReference& reference : referencesIn(server)) {
      if (!dialect.takesDefaults && !reference.fallback.value_or("").empty()) {
        addOnce(chosen.warnings,
                fmt::format("{} knows no defaults, so {} gets the default of {} whatever you set", agentKey,
                            server.name, reference.name));
      }
    }
    if (scope.kind == Scope::Kind::Project && !dialect.hides.empty() && !statusOf(file).exists() &&
        statusOf(scope.root / dialect.hides).exists()) {
      addOnce(chosen.warnings, fmt::format("{} ignores {} once {} exists: move its servers there", agentKey,
                                           dialect.hides, file.filename().string()));
    }
  }

  void warnOfPluginPaths() {
    for (const FamilyPrompt& prompt : family.prompts) {
      const std::string text = chosen.files.at(prompt.digest).begin()->second.content.bytes();
      if (text.find("${CLAUDE_PLUGIN_ROOT}") != std::string::npos) {
        chosen.warnings.push_back(prompt.file.text() +
                                  " uses ${CLAUDE_PLUGIN_ROOT}, which is empty outside a plugin");
      }
    }
  }
};

}  // namespace

ChosenExtras chooseExtras(Family& family, SourceTree& tree, const Plugin& plugin,
                          const PluginComponents& components, const ExtrasChoice& choice, const Scope& scope,
                          const Environment& environment) {
  ExtrasChooser chooser{family, tree, plugin, components, scope, environment, {}};
  for (const std::string& name : choice.servers) {
    chooser.addServer(name, choice);
  }
  chooser.refreshServers();
  if (!components.commands.empty() || !components.subagents.empty() || !family.prompts.empty()) {
    chooser.choosePrompts(choice.prompts);
  }
  append(chooser.chosen.leftOut, components.otherParts);
  return std::move(chooser.chosen);
}

ExtraFiles readExtraFiles(const Family& family, SourceTree& tree, const Plugin& plugin,
                          const PluginComponents& components) {
  ExtraFiles files;
  if (!family.prompts.empty()) {
    readPrompts(tree, components, files);
  }
  if (std::ranges::any_of(family.servers,
                          [](const FamilyServer& server) { return server.files.has_value(); })) {
    keepFiles(files, collectFolder(tree, plugin.root).files);
  }
  return files;
}

}  // namespace skills

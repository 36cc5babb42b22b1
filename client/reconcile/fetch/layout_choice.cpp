#include "client/reconcile/fetch/layout_choice.hpp"

#include <fmt/format.h>

#include "client/audit/paths.hpp"
#include "client/parts/folder/files.hpp"
#include "client/parts/hints.hpp"
#include "client/parts/servers/server.hpp"
#include "client/workspace/naming.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A name such as "plugin:review" in the plugin's own text, or "".
std::string findQualifiedName(const PartReading& reading, const std::string& plugin) {
  std::vector<std::string> names{"mcp__plugin_" + plugin + "_"};
  for (const Part& skill : reading.plugin.skills()) {
    names.push_back(plugin + ":" + std::string(skill.path.fileName()));
  }
  for (const auto* prompts : {&reading.components.commands, &reading.components.subagents}) {
    for (const PluginPrompt& prompt : *prompts) {
      const std::string& file = prompt.installPath.text();
      names.push_back(plugin + ":" + replaceAll(file.substr(0, file.rfind('.')), "/", ":"));
    }
  }
  for (const Part& part : reading.plugin.parts) {
    if (!part.isSkill() && !part.isPrompt()) {
      continue;
    }
    for (const auto& [path, file] : reading.files.parts.at(part.key()).files) {
      const std::string text = audit::isMarkdown(path) ? file.content.bytes() : "";
      if (text.find(plugin + ":") == std::string::npos && text.find(names.front()) == std::string::npos) {
        continue;
      }
      if (const auto* name =
              findIf(names, [&](const auto& each) { return text.find(each) != std::string::npos; })) {
        return *name;
      }
    }
  }
  return {};
}

/// For skills that lie inside the plugins of a larger repository.
std::vector<std::string> describeEnclosingPlugins(const PartReading& reading, const std::string& scopeFlag) {
  constexpr std::size_t mostDescribed = 3;
  std::set<RelativePath> roots;
  for (const Part& skill : reading.plugin.skills()) {
    if (const auto root =
            reading.askedFor.contains(skill.name) ? pluginRootOf(reading, skill.path) : std::nullopt) {
      roots.insert(*root);
    }
  }
  const std::string command = addCommandOf(reading.plugin);
  if (roots.size() > mostDescribed) {
    return {
        fmt::format("these skills come without the rest of their {} plugins; `skills {} --plugin NAME{}` "
                    "installs one whole",
                    roots.size(), command, scopeFlag)};
  }
  std::vector<std::string> lines;
  Reporter quiet;
  for (const RelativePath& root : roots) {
    // Discovery has warned of a manifest that cannot be read.
    for (const Plugin& plugin : findPlugins(*reading.package.tree, root, quiet)) {
      const std::string rest =
          plugin.root == root ? describe(readPluginComponents(*reading.package.tree, plugin, quiet)) : "";
      if (!rest.empty()) {
        lines.push_back(printableLine(
            fmt::format("left out of the plugin {}: {}; `skills {} --plugin {}{}` installs it whole",
                        plugin.manifest.name, rest, command, shellQuote(plugin.manifest.name), scopeFlag)));
        break;
      }
    }
  }
  return lines;
}

}  // namespace

bool mayChooseLayout(const PartReading& reading, bool isNew) {
  const LockedPlugin& plugin = reading.plugin;
  const Selection& selection = reading.selection;
  const bool isAskedAsOne =
      plugin.source.kind->hasVersions || !plugin.nameInSource.empty() || selection.hooks == true;
  const bool wantsAll =
      selection.whole || plugin.whole ||
      std::ranges::any_of(reading.components.mcpServers, [&](const McpServer& server) {
        return contains(selection.servers, server.name) && !problemOf(server).empty() && needsItsHost(server);
      });
  return reading.manifest && !reading.manifest->isOneFile && plugin.layout == PluginLayout::Unset &&
         (isNew || selection.isAdded) && isAskedAsOne && wantsAll && selection.skills.empty() &&
         !selection.renames.contains("*") && reading.scope.kind != Scope::Kind::Directory;
}

std::vector<std::string> evidentLossesOf(const PartReading& reading) {
  std::vector<std::string> losses = reading.components.otherParts;
  for (const McpServer& server : reading.components.mcpServers) {
    if (needsItsHost(server)) {
      losses.push_back("the options of the MCP server " + printableLine(server.name));
    }
  }
  for (const auto& [kind, prompts] : {std::pair{Part::Kind::Command, &reading.components.commands},
                                      {Part::Kind::Subagent, &reading.components.subagents},
                                      {Part::Kind::Rule, &reading.components.rules}}) {
    for (const PluginPrompt& prompt : *prompts) {
      for (const LockedPlugin* other : reading.others) {
        const Part* namesake = other->isIntact() ? nullptr : other->find(kind, prompt.installPath.text());
        if (namesake != nullptr && reading.plugin.layout == PluginLayout::Unset) {
          losses.push_back(
              fmt::format("{}, which {} has too", kindOf(*namesake).label(*namesake), other->id));
        }
      }
    }
  }
  return losses;
}

std::vector<std::string> lossesOf(const PartReading& reading) {
  std::vector<std::string> losses = evidentLossesOf(reading);
  append(losses, reading.losses);
  if (reading.hasOutsidePaths) {
    losses.emplace_back("paths into the plugin");
  }
  if (const std::string name = reading.manifest ? findQualifiedName(reading, reading.manifest->name()) : "";
      !name.empty()) {
    losses.push_back("names such as " + printableLine(name));
  }
  return losses;
}

std::vector<std::string> describeLosses(const PartReading& reading, const std::string& scopeFlag) {
  if (const auto implied = reading.manifest ? std::nullopt : impliedPluginOf(reading.package)) {
    Reporter quiet;
    return {fmt::format("the source also holds {}; `skills {} --layout plugin{}` installs those too",
                        describe(readPluginComponents(*reading.package.tree, *implied, quiet)),
                        addCommandOf(reading.plugin), scopeFlag)};
  }
  if (!reading.manifest) {
    return describeEnclosingPlugins(reading, scopeFlag);
  }
  const std::vector<std::string> losses = lossesOf(reading);
  if (losses.empty()) {
    return {};
  }
  if (reading.scope.kind == Scope::Kind::Directory) {
    return {"left out: " + join(losses, ", ")};
  }
  return {fmt::format("the loose layout loses {}; `skills {} --layout plugin{}` installs it whole",
                      join(losses, ", "), addCommandOf(reading.plugin), scopeFlag)};
}

}  // namespace skills

#include "client/workspace/naming.hpp"

#include <fmt/format.h>

#include "client/model/locked_plugin.hpp"
#include "client/parts/servers/server.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

template <typename Predicate>
std::vector<Named> pluginsWhere(const Workspace& workspace, Predicate matches) {
  std::vector<Named> found;
  for (const LockedPlugin& plugin : workspace.plugins()) {
    if (matches(plugin)) {
      found.push_back({&plugin});
    }
  }
  return found;
}

std::vector<Named> pluginsFromSource(const Workspace& workspace, const std::string& text) {
  Source source;
  try {
    source = parseSource(text, workspace.session().environment);
  } catch (const Error&) {
    // Skills have names, such as "My Skill", that are no source.
    return {};
  }
  return pluginsWhere(workspace, [&](const LockedPlugin& plugin) {
    if (source.kind->hasVersions) {
      return plugin.source.identity() == source.identity();
    }
    // Only the remote can tell where a branch's name ends in "tree/fix/one/skills", so the two are joined.
    const auto refAndPath = [](const Source& each) { return Path(each.ref) / each.subpath / ""; };
    return plugin.source.location == source.location &&
           (source.subpath.empty() || source.subpath == plugin.source.subpath ||
            refAndPath(source) == refAndPath(plugin.source));
  });
}

/// For what a listing prints, such as "kit:pdf", "$pdf", "command /kit:ship" or "MCP server github".
std::vector<Named> lookUpPrinted(const Workspace& workspace, std::string_view name) {
  std::optional<Part::Kind> kind;
  for (const auto& [noun, each] : {std::pair<std::string_view, Part::Kind>{"command ", Part::Kind::Command},
                                   {"subagent ", Part::Kind::Subagent},
                                   {"rule ", Part::Kind::Rule},
                                   {"MCP server ", Part::Kind::Server}}) {
    if (!kind && name.starts_with(noun)) {
      kind = each;
      name.remove_prefix(noun.size());
    }
  }
  name.remove_prefix(name.starts_with('/') || name.starts_with('$') ? 1 : 0);
  std::vector<Named> found;
  for (const LockedPlugin& plugin : workspace.plugins()) {
    const std::string qualifier = (plugin.files() != nullptr ? plugin.files()->name : plugin.name) + ":";
    const std::string bare(name.substr(name.starts_with(qualifier) ? qualifier.size() : 0));
    const Part* part = findIf(plugin.parts, [&](const Part& each) {
      return (kind ? each.kind == kind : each.isSkill() || each.isPrompt() || each.isServer()) &&
             contains(spellingsOf(plugin, each), bare);
    });
    if (part != nullptr) {
      found.push_back({&plugin, part});
    }
  }
  if (found.size() > 1) {
    throw Error(ExitCode::Refused, fmt::format("{} plugins have a part named {}", found.size(), name),
                "name one of them: " + join(mapped(found,
                                                   [&](const Named& each) {
                                                     return fmt::format("{}:{}", folderNameOf(*each.plugin),
                                                                        name);
                                                   }),
                                            ", "));
  }
  return found;
}

std::vector<Named> lookUpSkill(const Workspace& workspace, const std::string& name) {
  std::vector<Named> byFolder;
  std::vector<Named> byName;
  const auto slug = SkillName::slug(name);
  for (const LockedPlugin& plugin : workspace.plugins()) {
    for (const Part& skill : plugin.skills()) {
      if (skill.name == name) {
        byFolder.push_back({&plugin, &skill});
      } else if ((slug && skill.name == slug->text()) ||
                 (!skill.renamed && equalsIgnoringCase(skill.publishedName, name))) {
        byName.push_back({&plugin, &skill});
      }
    }
  }
  return !byFolder.empty() ? byFolder : !byName.empty() ? byName : lookUpPrinted(workspace, name);
}

}  // namespace

std::vector<Named> lookUp(const Workspace& workspace, const std::string& name) {
  if (auto found = pluginsFromSource(workspace, name); !found.empty()) {
    return found;
  }
  if (const LockedPlugin* plugin = workspace.find(name)) {
    return {{plugin}};
  }
  auto found = pluginsWhere(workspace, [&](const LockedPlugin& plugin) { return plugin.name == name; });
  if (found.size() > 1) {
    const auto ids = mapped(found, [](const Named& each) { return each.plugin->id; });
    throw Error(ExitCode::Refused, fmt::format("{} installed plugins are named {}", found.size(), name),
                "name one of them: " + join(ids, ", "));
  }
  return found.empty() ? lookUpSkill(workspace, name) : found;
}

std::vector<Named> lookUpAll(const Workspace& workspace, const std::string& name) {
  PartFinder finder(mapped(allPlugins(workspace), &Named::plugin), workspace.files());
  if (contains(name, ':') && workspace.find(name) == nullptr) {
    // An agent's own name for a command can have a colon too, and then stands for that command alone.
    const std::vector<Named> found = finder.parts(name);
    if (!found.empty() && (isGlob(name) || found.front().plugin == found.back().plugin)) {
      return found;
    }
  }
  const std::vector<Named> found = isGlob(name) ? finder.find(name) : std::vector<Named>();
  return found.empty() ? lookUp(workspace, name) : found;
}

std::vector<Named> requireNamed(const Workspace& workspace, const std::vector<std::string>& names,
                                const std::vector<std::string>& skills) {
  std::vector<Named> named;
  for (const auto* words : {&names, &skills}) {
    for (const std::string& word : *words) {
      const std::vector<Named> found =
          words == &names ? lookUp(workspace, word) : lookUpSkill(workspace, word);
      if (found.empty()) {
        throw notInstalled(workspace, word);
      }
      append(named, found);
    }
  }
  return named;
}

std::vector<Named> allPlugins(const Workspace& workspace) {
  return mapped(workspace.plugins(), [](const LockedPlugin& plugin) { return Named{&plugin}; });
}

Error notInstalled(const Workspace& workspace, const std::string& name) {
  std::vector<std::string> names;
  for (const LockedPlugin& plugin : workspace.plugins()) {
    names.push_back(plugin.name);
    for (const Part& skill : plugin.skills()) {
      names.push_back(skill.name);
    }
  }
  const bool inProject = workspace.scope().isProject();
  return {ExitCode::Refused, fmt::format("skills has not installed {} in {}", name, describeScope(workspace)),
          fmt::format("{}`skills list` shows what is there{}", didYouMean(name, names),
                      inProject ? "; add -g for your global skills" : "")};
}

std::string describeScope(const Workspace& workspace) {
  switch (workspace.scope().kind) {
    case Scope::Kind::Project:
      return "this project";
    case Scope::Kind::Global:
      return "the global scope";
    case Scope::Kind::Directory:
      break;
  }
  return workspace.session().environment.display(workspace.scope().root);
}

std::string scopeFlag(const Workspace& workspace) {
  if (workspace.scope().kind == Scope::Kind::Directory) {
    return " --dir " + shellQuote(workspace.scope().root.string());
  }
  return workspace.scope().isGlobal() ? " -g" : "";
}

}  // namespace skills

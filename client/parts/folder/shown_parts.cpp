#include "client/parts/folder/shown_parts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/agent_table.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/prompts/foreign_prompts.hpp"
#include "client/parts/published.hpp"
#include "registry-schema/plugins/plugin_files.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_edits.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

enum class Showing { On, Manual, Off };

bool isHiddenPrompt(const LockedPlugin& plugin, const Part& part) {
  return part.isPrompt() && part.kind != Part::Kind::Rule && isOffAlone(plugin, part);
}

Showing showingOf(const LockedPlugin& plugin, const Part& skill) {
  for (const std::string& agent : plugin.agents) {
    if (loadsIntact(plugin, agent) && (!contains(skill.agents, agent) || isOffAlone(plugin, skill))) {
      return Showing::Off;
    }
  }
  return skill.manual ? Showing::Manual : Showing::On;
}

/// Claude Code refuses a plugin whose manifest lists a file that is not there.
void unlist(FileTree& files, const RelativePath& path) {
  TreeFile& file = files.at(RelativePath::require(claudeManifestPath));
  const Json before = parseEditedJson(file.content.bytes(), {std::string(claudeManifestPath)});
  const auto isIt = [&](const Json& each) {
    const Json source = each.is_object() ? each.value("source", Json()) : each;
    return source.is_string() && RelativePath::parse(source.get<std::string>()) == path;
  };
  Json after = before;
  for (const char* key : {"commands", "agents"}) {
    if (!after.contains(key)) {
      continue;
    }
    Json& list = after[key];
    if (list.is_string() && isIt(list)) {
      list = Json::array();
    }
    for (auto each = list.begin(); list.is_structured() && each != list.end();) {
      each = isIt(*each) ? list.erase(each) : std::next(each);
    }
  }
  if (after != before) {
    file.content = Blob(prettyJson(after));
  }
}

/// Whether a Markdown file of the skill at `skill`, outside `inner`, leads the reader there.
bool leadsTo(const FileTree& files, const RelativePath& skill, const RelativePath& inner) {
  const std::string path = inner.relativeTo(skill).text();
  return std::ranges::any_of(files, [&](const auto& file) {
    const bool isOwnText =
        file.first.isWithin(skill) && !file.first.isWithin(inner) && file.first.text().ends_with(".md");
    return isOwnText && file.second.content.bytes().find(path) != std::string::npos;
  });
}

}  // namespace

bool isOffAlone(const LockedPlugin& plugin, const Part& part) {
  return std::ranges::any_of(part.disabled, [&](const std::string& agent) {
    const auto isOn = [&](const Part& each) { return !contains(each.disabled, agent); };
    if (!requireAgent(agent).loadsPlugins) {
      return false;
    }
    return plugin.isIntact() ? plugin.files() != nullptr && isOn(*plugin.files())
                             : std::ranges::any_of(plugin.parts, [&](const Part& each) {
                                 return !each.isPluginFolder() && !each.needsConsent() && isOn(each);
                               });
  });
}

TreeFile forExplicitCalls(TreeFile file) {
  constexpr std::string_view key = "disable-model-invocation";
  const std::string text = decodeText(file.content.bytes()).utf8;
  file.content =
      Blob(parseSkillDocument(text).hasFrontmatter ? withFrontmatterKey(text, key, "true")
                                                   : fmt::format("---\n{}: true\n---\n{}", key, text));
  return file;
}

void showChosenSkills(FileTree& files, const LockedPlugin& plugin) {
  const RelativePath& root = plugin.files()->path;
  std::erase_if(files, [&](auto& file) {
    if (!equalsIgnoringCase(file.first.fileName(), skillFileName)) {
      return false;
    }
    const RelativePath folder = root / file.first.parent();
    const auto skills = plugin.skills();
    const Part* skill = findIf(skills, [&](const Part& each) { return each.path == folder; });
    return skill != nullptr ? showingOf(plugin, *skill) == Showing::Off
                            : (!plugin.whole || !plugin.except.empty()) &&
                                  std::ranges::none_of(
                                      skills, [&](const Part& each) { return folder.isWithin(each.path); });
  });
  for (const Part& skill : plugin.skills()) {
    if (!skill.path.isWithin(root) || showingOf(plugin, skill) != Showing::Manual) {
      continue;
    }
    if (const auto file = files.find(skill.path.relativeTo(root) / skillFileName); file != files.end()) {
      file->second = forExplicitCalls(file->second);
    }
  }
}

void showChosenPrompts(FileTree& files, const LockedPlugin& plugin, const PluginFiles& published) {
  const auto requireFile = [&](const Part& part, const RelativePath& path) {
    if (path.empty()) {
      throw Error(ExitCode::Refused,
                  fmt::format("the {} lies in the manifest of {}, so Claude Code cannot do without it",
                              kindOf(part).label(part), plugin.id),
                  fmt::format("`skills disable {}` turns off the whole plugin", shellQuote(plugin.id)));
    }
    return path;
  };
  for (const auto& [part, path] : published.unchosen) {
    files.erase(requireFile(part, path));
    unlist(files, path);
  }
  for (const Part& part : plugin.parts) {
    if (!isHiddenPrompt(plugin, part) && !(part.isPrompt() && part.manual)) {
      continue;
    }
    const RelativePath path = requireFile(part, published.parts.at(part.key()).path);
    const auto file = files.find(pathInClaudesForm(part, path, published.name));
    if (file != files.end() && isHiddenPrompt(plugin, part)) {
      files.erase(file);
      unlist(files, path);
    } else if (file != files.end()) {
      file->second = forExplicitCalls(file->second);
    }
  }
}

std::vector<std::string> setAsideUndeclared(FileTree& files, const RelativePath& folder,
                                            const LockedPlugin& plugin) {
  const auto isDeclared = [&](const RelativePath& inner) {
    const RelativePath path = folder / inner;
    return path.parent() == plugin.files()->path / "skills" ||
           std::ranges::any_of(plugin.skills(), [&](const Part& skill) {
             return skill.path == path || (path.isWithin(skill.path) && skill.path.isWithin(folder) &&
                                           leadsTo(files, skill.path.relativeTo(folder), inner));
           });
  };
  std::vector<std::string> paths;
  for (const auto& file : files) {
    if (equalsIgnoringCase(file.first.fileName(), skillFileName) && !isDeclared(file.first.parent())) {
      paths.push_back(file.first.text());
    }
  }
  for (const std::string& path : paths) {
    auto file = files.extract(RelativePath::require(path));
    file.key() = RelativePath::require(path + ".txt");
    files.insert(std::move(file));
  }
  return paths;
}

std::string describeSetAside(const std::vector<std::string>& paths) {
  return printableLine("these are no skills of the plugin, and end in .txt so that no agent loads them: " +
                       foldedList(paths, 5));
}

std::string shownChoicesOf(const LockedPlugin& plugin) {
  std::string text;
  if (const Part* hooks = plugin.hooks()) {
    text += isOffAlone(plugin, *hooks) ? "no hooks" : join(hooks->offEvents, " ");
  }
  if (!plugin.isIntact()) {
    return text;
  }
  text += fmt::format("\n{} {} {} {}", plugin.whole, join(plugin.except, " "), join(plugin.only, " "),
                      plugin.servers().empty());
  for (const Part& part : plugin.parts) {
    text += isHiddenPrompt(plugin, part) ? "\n" + kindOf(part).label(part) : "";
  }
  for (const Part& skill : plugin.skills()) {
    text += fmt::format("\n{} {}", skill.path.text(), static_cast<int>(showingOf(plugin, skill)));
  }
  for (const Part& server : plugin.servers()) {
    const bool isInside = looseAgents(plugin, server.agents) != server.agents && !isOffAlone(plugin, server);
    text += isInside ? "\n" + server.name : "";
  }
  return text;
}

}  // namespace skills

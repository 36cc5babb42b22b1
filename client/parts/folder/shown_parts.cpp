#include "client/parts/folder/shown_parts.hpp"

#include <fmt/format.h>

#include <algorithm>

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

bool isOffAlone(const LockedPlugin& plugin, const Part& part, const std::string& agent) {
  return loadsIntact(plugin, agent) && contains(part.disabled, agent) && plugin.files() != nullptr &&
         !contains(plugin.files()->disabled, agent);
}

bool isHiddenPrompt(const LockedPlugin& plugin, const Part& part) {
  return part.isPrompt() && part.kind != Part::Kind::Rule &&
         std::ranges::any_of(plugin.agents,
                             [&](const auto& agent) { return isOffAlone(plugin, part, agent); });
}

Showing showingOf(const LockedPlugin& plugin, const Part& skill) {
  for (const std::string& agent : plugin.agents) {
    if (loadsIntact(plugin, agent) && (!contains(skill.agents, agent) || isOffAlone(plugin, skill, agent))) {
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
      file->second.content = Blob(withFrontmatterKey(decodeText(file->second.content.bytes()).utf8,
                                                     "disable-model-invocation", "true"));
    }
  }
}

void showChosenPrompts(FileTree& files, const LockedPlugin& plugin, const PluginFiles& published) {
  for (const Part& part : plugin.parts) {
    if (!isHiddenPrompt(plugin, part)) {
      continue;
    }
    const RelativePath& path = published.parts.at(part.key()).path;
    if (path.empty()) {
      throw Error(ExitCode::Refused,
                  fmt::format("the {} lies in the manifest of {}, so Claude Code cannot do without it",
                              kindOf(part).label(part), plugin.id),
                  fmt::format("`skills disable {}` turns off the whole plugin", shellQuote(plugin.id)));
    }
    files.erase(pathInClaudesForm(part, path, published.name));
    unlist(files, path);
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

std::string folderChoicesOf(const LockedPlugin& plugin) {
  std::string text = fmt::format("{} {}", plugin.whole && plugin.except.empty(), plugin.servers().empty());
  for (const Part& part : plugin.parts) {
    text += isHiddenPrompt(plugin, part) ? "\n" + kindOf(part).label(part) : "";
  }
  for (const Part& skill : plugin.skills()) {
    text += fmt::format("\n{} {}", skill.path.text(), static_cast<int>(showingOf(plugin, skill)));
  }
  for (const Part& server : plugin.servers()) {
    text += looseAgents(plugin, server.agents) == server.agents ? "" : "\n" + server.name;
  }
  return text;
}

}  // namespace skills

#include "client/parts/hooks/triggers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "client/audit/paths.hpp"
#include "client/parts/hooks/launcher_entries.hpp"
#include "registry-schema/plugins/plugin.hpp"
#include "registry-schema/plugins/plugin_files.hpp"
#include "support/error.hpp"
#include "support/json/json.hpp"
#include "support/json/json_fwd.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool isAt(const RelativePath& path, const RelativePath& root, std::string_view place) {
  return equalsIgnoringCase(path.text(), (root / place).text());
}

bool isBelow(const RelativePath& path, const RelativePath& root, std::string_view folder) {
  return lowerAscii(path.text()).starts_with(lowerAscii((root / folder).text()) + "/");
}

/// Claude Code also loads the `.claude` of any folder that it works in.
bool isInNested(const RelativePath& path, std::string_view folder) {
  return ("/" + lowerAscii(path.text())).find(fmt::format("/.claude/{}/", folder)) != std::string::npos;
}

class RunningFiles {
 public:
  explicit RunningFiles(const FileTree& files) : files_(files) {}

  std::vector<RunningFile> inPrompt(LoadedAs loadedAs) {
    for (const auto& [path, file] : files_) {
      readFrontmatter(path, file, loadedAs);
    }
    return std::move(found_);
  }

  std::vector<RunningFile> inFolder(bool isSkillsEntry) {
    for (const auto& [path, file] : files_) {
      const RelativePath root = path.parent().parent();
      if (equalsIgnoringCase(path.fileName(), "plugin.json") && isAt(path, root, claudeManifestPath) &&
          ((root.empty() && isSkillsEntry) || isInNested(path, "skills"))) {
        readPluginAt(root, path, file);
      }
    }
    for (const auto& [path, file] : files_) {
      const bool isSkill = equalsIgnoringCase(path.fileName(), skillFileName) &&
                           ((path.depth() == 1 && isSkillsEntry) || isPlugin_ || isInNested(path, "skills"));
      if (!isSkill && !audit::isMarkdown(path)) {
        continue;
      }
      if (isInNested(path, "agents")) {
        readFrontmatter(path, file, LoadedAs::Subagent);
      } else if (isSkill || commands_.contains(path) || isInNested(path, "commands")) {
        readFrontmatter(path, file, LoadedAs::Command);
      }
    }
    return std::move(found_);
  }

 private:
  void readFrontmatter(const RelativePath& path, const TreeFile& file, LoadedAs loadedAs) {
    const auto keys =
        loadedAs == LoadedAs::Subagent ? subagentKeysThatRun() : std::vector<std::string_view>{"hooks"};
    try {
      if (const auto stripped = stripFrontmatter(file, keys, path.text())) {
        const Json taken = Json::parse(stripped->taken);
        found_.push_back({.path = path,
                          .definition = stripped->taken,
                          .shown = describeHooks(compactJson({{"frontmatter", {{path.text(), taken}}}})),
                          .isFrontmatter = true,
                          .isGuarded = taken.size() == 1 && areGuardedEvents(taken.value("hooks", Json())),
                          .harmless = stripped->file});
      }
    } catch (const Error& error) {
      found_.push_back({path, file.content.digest().hex(), {error.what()}, true});
    }
  }

  void addWhole(const RelativePath& path, const TreeFile& file, bool isHook) {
    constexpr std::uint64_t longestShown = 400;
    std::string text;
    if (path.text().ends_with(".json") && file.content.size() <= limits::manifestBytes.value) {
      text = printableLine(file.content.bytes());
      std::erase(text, '"');
      text.erase(std::unique(text.begin(), text.end(),
                             [](char left, char right) { return left == ' ' && right == ' '; }),
                 text.end());
    }
    found_.push_back(
        {.path = path,
         .definition = file.content.digest().hex(),
         .shown = {printableLine(path.text() + (text.empty() ? "" : ": " + shorten(text, longestShown)))},
         .isHook = isHook});
  }

  /// Whether the manifest itself says what to run.
  bool readManifest(const RelativePath& root, const TreeFile& file) {
    try {
      const Json manifest = parseEditedJson(file.content.bytes(), {.name = "plugin.json"});
      if (manifest.contains("commands")) {
        Reporter quiet;
        const auto tree = openMemoryTree(files_);
        for (const PluginPrompt& command :
             readPluginComponents(*tree, readPlugin(*tree, root).value_or(Plugin()), quiet).commands) {
          commands_.insert(command.sourcePath);
          if (command.declared &&
              stripFrontmatter({Blob(command.declared->content)}, {"hooks"}, "a command")) {
            return true;
          }
        }
      }
      return manifest.contains(Json::json_pointer("/experimental/monitors")) ||
             std::ranges::any_of(std::array{"hooks", "mcpServers", "lspServers", "monitors", "settings"},
                                 [&](const char* key) { return manifest.contains(key); });
    } catch (const Error&) {
      return true;
    }
  }

  void readPluginAt(const RelativePath& root, const RelativePath& manifest, const TreeFile& text) {
    isPlugin_ = true;
    if (readManifest(root, text)) {
      addWhole(manifest, text, true);
    }
    for (const auto& entry : files_) {
      const auto isThere = [&](const char* place) { return isAt(entry.first, root, place); };
      if (isThere(".mcp.json") || isBelow(entry.first, root, "bin") ||
          std::ranges::any_of(
              std::array{"hooks/hooks.json", ".lsp.json", "monitors/monitors.json", "settings.json"},
              isThere)) {
        addWhole(entry.first, entry.second, !isThere(".mcp.json"));
        found_.back().isGuarded =
            isThere("hooks/hooks.json") && isGuardedHooksFile(entry.second.content.bytes());
      } else if (isBelow(entry.first, root, "commands")) {
        commands_.insert(entry.first);
      }
    }
  }

  const FileTree& files_;
  bool isPlugin_ = false;
  std::set<RelativePath> commands_;
  std::vector<RunningFile> found_;
};

}  // namespace

std::vector<RunningFile> findRunningFiles(const FileTree& files, LoadedAs loadedAs) {
  if (loadedAs == LoadedAs::Nothing) {
    return {};
  }
  return loadedAs == LoadedAs::SkillOrPlugin || loadedAs == LoadedAs::Folder
             ? RunningFiles(files).inFolder(loadedAs == LoadedAs::SkillOrPlugin)
             : RunningFiles(files).inPrompt(loadedAs);
}

bool mayTrigger(const RelativePath& path) {
  const std::string text = "/" + lowerAscii(path.text());
  return text.ends_with(".json") || text.ends_with(".md") || text.starts_with("/bin/");
}

FileTree withoutTriggers(FileTree files, LoadedAs loadedAs) {
  for (const RunningFile& running : findRunningFiles(files, loadedAs)) {
    if (running.harmless) {
      files[running.path] = *running.harmless;
    } else {
      files.erase(running.path);
    }
  }
  return files;
}

}  // namespace skills

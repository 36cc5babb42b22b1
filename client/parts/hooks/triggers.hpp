#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/model/installation.hpp"
#include "support/files/file_tree.hpp"

namespace skills {

/// A file that has an agent run something by itself.
struct RunningFile {
  RelativePath path;
  /// Equal for two files that run the same.
  std::string definition;
  std::vector<std::string> shown;
  bool isFrontmatter = false;
  bool isHook = true;      ///< It is no list of MCP servers.
  bool isGuarded = false;  ///< It only calls the launcher.
  /// The file with nothing left to run. Absent if the file has to go.
  std::optional<TreeFile> harmless;
};

/// The keys of a loose subagent's frontmatter that make Claude Code run something, or run it unasked.
inline std::vector<std::string_view> subagentKeysThatRun() {
  return {"hooks", "mcpServers", "permissionMode"};
}

/// Reads a placement's files as Claude Code's loader would. A skill's folder that holds a plugin's manifest
/// is a plugin to it. What cannot be read counts as running.
std::vector<RunningFile> findRunningFiles(const FileTree& files, LoadedAs loadedAs);
/// Whether `findRunningFiles` could have anything to say of a file at this path.
bool mayTrigger(const RelativePath& path);
/// The files with nothing left to run.
FileTree withoutTriggers(FileTree files, LoadedAs loadedAs);

}  // namespace skills

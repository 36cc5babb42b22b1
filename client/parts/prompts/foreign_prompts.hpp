#pragma once

#include <string>

#include "client/parts/published.hpp"

/// Reads the commands and subagents of other agents into Claude Code's form, from which all others are
/// written.
namespace skills {

struct ReadPrompt {
  /// The agent table's name for the format that it was published in. Empty for Claude Code's.
  std::string format;
  /// In Claude Code's form, with no right that it lacked. Empty if it cannot be read, and then `fault` says
  /// why.
  std::string text;
  std::string fault;
  /// Those of a subagent's that only its own agent has.
  std::vector<std::string> lostTools;
};

ReadPrompt readAsClaudes(Part::Kind kind, const RelativePath& name, const TreeFile& file);

/// Replaces each such file in a plugin's folder.
void putPromptsInClaudesForm(FileTree& files, const LockedPlugin& plugin, const PluginFiles& published);

/// Where that puts the file that was published at `path`.
RelativePath pathInClaudesForm(const Part& part, const RelativePath& path, const std::string& pluginName);

/// A part's name without its extension, and without ".agent" or ".prompt" before that.
std::string bareNameOf(const Part& part);

}  // namespace skills

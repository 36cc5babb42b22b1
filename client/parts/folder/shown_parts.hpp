#pragma once

#include <string>
#include <vector>

#include "client/model/locked_plugin.hpp"
#include "support/files/file_tree.hpp"

namespace skills {

struct PluginFiles;

/// Whether the part is off for Claude Code while some of its plugin is on.
bool isOffAlone(const LockedPlugin& plugin, const Part& part);
/// A skill's or a command's text that Claude Code leaves out of its model's list.
TreeFile forExplicitCalls(TreeFile file);

/// An agent has no switch for one part of an intact plugin, so the plugin's files must say which are on.

/// Only a skill's SKILL.md goes, as others may use its files.
void showChosenSkills(FileTree& files, const LockedPlugin& plugin);
/// The same for the commands and subagents. Throws `Refused` for one that has no file of its own.
void showChosenPrompts(FileTree& files, const LockedPlugin& plugin, const PluginFiles& published);

/// Some agents load a SKILL.md at any depth. This renames each that is none of the plugin's skills, and that
/// no skill around it names. `folder` is where `files` lie in the source. Returns their paths.
std::vector<std::string> setAsideUndeclared(FileTree& files, const RelativePath& folder,
                                            const LockedPlugin& plugin);
std::string describeSetAside(const std::vector<std::string>& paths);

/// Equal for two plugins whose files show the same parts and hooks in the same way.
std::string shownChoicesOf(const LockedPlugin& plugin);

}  // namespace skills

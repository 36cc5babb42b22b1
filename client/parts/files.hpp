#pragma once

#include <map>
#include <set>
#include <string>

#include "client/parts/part_kind.hpp"

namespace skills {

/// A plugin's own files: the intact folder, or what its loose parts need from outside theirs.

/// The name of that folder, which is also the name that agents know the plugin by.
std::string filesNameOf(const PartReading& reading);
/// Where the files lie for loose parts, from the scope's root.
std::string sharedFolderOf(const std::string& name);
/// The root of the plugin that `folder` lies in, if there is one.
std::optional<RelativePath> pluginRootOf(const PartReading& reading, const RelativePath& folder);

/// Fills in `part.outside` from the paths in its `files`, which came from `folder`, and has those installed.
void followOutsidePaths(PartReading& reading, Part& part, const FileTree& files, const RelativePath& folder,
                        const std::set<std::string>& neighbours = {});
/// A Markdown file with one more line, which says where its outside paths are. They are not replaced, as some
/// texts teach them.
TreeFile withPathsExplained(const TreeFile& file, const Part& part);

/// Gathers and splits the plugin for the intact layout.
void readIntact(PartReading& reading);
/// Equal for two plugins whose intact folder shows the same skills in the same way.
std::string skillChoicesOf(const LockedPlugin& plugin);
/// Makes the intact folder anew from the gathered plugin, for the choices and the consent that `plugin` has
/// now. Throws `Unverified` if its files do not hold what the user agreed to.
void buildIntact(LockedPlugin& plugin, const FileTree& published, FileStore& files);
/// The gathered plugin, from the release that `plugin` pins.
FileTree gatherAgain(const LockedPlugin& plugin, const Package& package);

/// The definition of an intact plugin's hooks, which also pins the files that they could run.
std::string hooksDefinitionOf(const SplitPlugin& split);

}  // namespace skills

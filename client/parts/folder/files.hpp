#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/model/locked_plugin.hpp"
#include "client/parts/published.hpp"
#include "client/parts/render.hpp"
#include "support/files/file_tree.hpp"

/// A plugin's own files: the intact folder, or what its loose parts need from outside theirs.
namespace skills {

constexpr const char* sharedFolderLabel = "shared files";

/// The name of that folder, as the release gives it.
std::string filesNameOf(const PartLoading& loading);
/// Where the files lie for loose parts, from the scope's root.
std::string sharedFolderOf(const std::string& name);
/// Where Claude Code, which alone runs what lies in a folder, has a skill or a plugin in a project.
std::string projectSiteOf(const std::string& folder);
/// The root of the plugin that `folder` lies in, if there is one.
std::optional<RelativePath> pluginRootOf(const PartLoading& loading, const RelativePath& folder);

/// The paths in a part's `files`, which came from `folder`, that leave it. Has their targets installed.
std::vector<OutsidePath> followOutsidePaths(PartLoading& loading, const Part& part, const FileTree& files,
                                            const RelativePath& folder,
                                            const std::set<std::string>& neighbours = {},
                                            const RelativePath& ownFolder = {});
/// A Markdown file of the part with one more line, which says where its outside paths are. They are not
/// replaced, as some texts teach them.
TreeFile withPathsExplained(Renderer& renderer, const Part& part, const TreeFile& file);

/// Those paths that exist in an installed plugin's folder, and that its `.gitignore` lists as brought by
/// consent.
std::vector<RelativePath> personalPathsIn(const Path& folder);

/// Whether the other agents can use the folder that Claude Code loads.
bool mayShareOneFolder(const PluginFiles& files, const LockedPlugin& plugin, const Scope& scope);
/// Whether a loose part, or a hook outside the intact folder, points at the plugin's other files.
bool isShared(const LockedPlugin& plugin);

/// Gathers and splits the plugin for the intact layout.
void loadIntact(PartLoading& loading);
}  // namespace skills

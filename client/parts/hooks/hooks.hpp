#pragma once

#include <string>

#include "client/model/locked_plugin.hpp"
#include "client/model/scope.hpp"
#include "client/parts/render.hpp"
#include "support/digest.hpp"
#include "support/files/file_tree.hpp"
#include "support/json/json_fwd.hpp"

namespace skills {

/// Those for which a plugin that has hooks runs any, as far as this machine has read them.
std::vector<std::string> eventsOf(const LockedPlugin& plugin);

/// What consent to a plugin's hooks is about: all of its parts as published and patched.
Digest hooksContentOf(const LockedPlugin& plugin, const Scope& scope);
/// Whether consent to the loose hooks of `agreed` also holds for those of `wanted`, which takes other parts
/// of the very same files, and has no further hook.
bool coversHooks(const LockedPlugin& agreed, const LockedPlugin& wanted);

/// Sets the plain form of a loose skill or command from `files`, and the form that has the hooks in the
/// frontmatter of `file`. `site` is where Claude Code finds the part in a project.
void renderFrontmatterHooks(Renderer& renderer, const Part& part, FileTree files, const RelativePath& file,
                            const std::string& site);
/// A Markdown file whose `hooks`, which are JSON, were taken out, with calls of the launcher in their place.
/// `root` is as in `LauncherEntries`.
TreeFile withGuardedHooks(Renderer& renderer, const TreeFile& stripped, const Json& hooks,
                          const std::string& site, const std::string& prefix, const std::string& root = {});
/// A plugin's own `.claude` folders are for its author's work, so what would run from them is never set up.
FileTree withoutNestedTriggers(Renderer& renderer, const FileTree& files);
/// Where the programs of a project's plugin lie when `bin/` holds only shims.
constexpr const char* realProgramsFolder = ".bin";

/// What a plugin's folder holds besides its quiet half.
struct RunningHalf {
  /// These only call the launcher, so everyone can have them.
  FileTree guarded;
  /// Only a user who agreed gets these.
  FileTree personal;
};
RunningHalf runningHalfOf(Renderer& renderer, const std::string& site);

/// Whether a file of a plugin is one of its programs.
bool isProgram(const RelativePath& path);

}  // namespace skills

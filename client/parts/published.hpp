#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/model/locked_plugin.hpp"
#include "client/model/scope.hpp"
#include "client/model/selection.hpp"
#include "client/sources/source.hpp"
#include "registry-schema/plugins/mcp_server.hpp"
#include "registry-schema/plugins/plugin_files.hpp"
#include "support/digest.hpp"
#include "support/files/file_tree.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// A path in a part's text that leaves the part's folder.
struct OutsidePath {
  std::string mention;
  /// Its target within the folder that loose parts share. Absent if that cannot be installed.
  std::optional<RelativePath> target;
  /// What must lie there for the target to work.
  RelativePath needed;
};

/// One part as its release has it, with the patch applied.
struct LoadedPart {
  FileTree files;
  Digest source;
  /// By agent: the builds of a skill that differ from `files`.
  std::map<std::string, FileTree> builds;
  std::vector<OutsidePath> outside;
  /// Of a server, whose `files` are the plugin's if it needs them.
  McpServer server;
  /// Of a command or a subagent: its file, from the plugin's root. Empty if the manifest holds its text.
  RelativePath path;
  /// Of a command: its twin in Gemini CLI's own format.
  std::optional<TreeFile> forGemini;
  /// Of a command: the agents that would get it as a skill, under the name of one that the release has.
  std::vector<std::string> shadowedFor;
};

/// All that rendering needs of a release.
struct PluginFiles {
  std::map<Part::Key, LoadedPart> parts;
  /// The name of the plugin's folder, which is also the name that agents know it by.
  std::string name;
  /// In the intact layout: the gathered plugin, its digest, and its two halves.
  FileTree whole;
  Digest wholeDigest;
  SplitPlugin split;
  /// The files in it of the commands and subagents that were not chosen, by their part.
  std::vector<std::pair<Part, RelativePath>> unchosen;
  std::vector<PluginOption> options;
  /// As in `PluginComponents`.
  std::vector<std::string> otherParts;
};

/// A release on its way to becoming `PluginFiles`.
struct PartLoading {
  const Package& package;
  /// Absent for plain skills, whose `components` are then empty.
  const std::optional<Plugin>& manifest;
  const PluginComponents& components;
  const Scope& scope;
  const LockedPlugin& plugin;
  /// Whether a lock has settled what is taken from outside the parts' folders.
  bool isLocked = false;

  PluginFiles files;
  /// What its loose parts need from outside their folders.
  std::set<RelativePath> sharedPaths;
  bool hasOutsidePaths = false;
  /// The folders of the plugins that the source's marketplace lists, once they are needed.
  mutable std::optional<std::vector<RelativePath>> listedRoots;
  std::vector<std::string> warnings;
};

/// A release on its way to becoming a plugin's parts.
struct PartReading : PartLoading {
  const Selection& selection;
  /// The parts that are installed, and that stay if the release still has them.
  const LockedPlugin& installed;
  const Environment& environment;
  Reporter& reporter;
  /// The same as `plugin`, to be filled in. It has the parts of the kinds that were read so far.
  LockedPlugin& draft;
  /// The scope's other plugins.
  const std::vector<const LockedPlugin*>& others;

  /// The folders of the skills that the selection names or takes.
  std::set<std::string> askedFor;
  std::vector<std::string> notes;
  std::vector<std::string> details;
  /// One phrase each: "hooks", "MCP server github (add one as in --mcp github)".
  std::vector<std::string> leftOut;
  /// What the loose layout loses or breaks, one phrase each.
  std::vector<std::string> losses;
};

/// Fills in `reading.draft.parts` and `reading.files`.
void readParts(PartReading& reading);
/// Loads the parts that `plugin` has. It checks nothing against their digests.
PluginFiles loadParts(const Package& package, const LockedPlugin& plugin, const Scope& scope);
/// Whether `files` hold the part as its lock pins it.
bool isAsLocked(const LockedPlugin& plugin, const Part& part, const PluginFiles& files);

}  // namespace skills

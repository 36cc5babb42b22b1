#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/model/setting.hpp"
#include "registry-schema/skill_name.hpp"
#include "support/files/file_tree.hpp"

/// What a scope holds or should hold. The same types describe the records and the wanted state.
namespace skills {

struct SkillState {
  SkillName folder;
  /// The tree digest of the skill as installed, before any edit. Unknown only for a skill that another tool
  /// put there, or a live link.
  std::optional<Digest> digest;
  /// Keys of the agent table. Empty in a `--dir` scope.
  std::vector<std::string> agents;
  /// Agents whose copy is parked beside the skills folder, where no agent loads it.
  std::vector<std::string> parked;
  /// Makes each destination a link to this working copy.
  std::optional<fs::path> liveFolder;

  /// The members below are never recorded.
  /// Left empty, the planner finds the files by `digest` if it needs them.
  std::optional<FileTree> files;
  /// Where the files were read from, if that is a folder: one that is its own destination is left whole.
  std::optional<fs::path> sourceFolder;
  /// Treats this skill as under `Request::Edits::Keep`, whatever the request says.
  bool keepEdits = false;

  bool operator==(const SkillState&) const = default;
};

/// A file or folder outside the skills folders: a command, a subagent, the files of an MCP server.
struct AssetState {
  std::string label;  ///< Such as "command /review".
  fs::path path;
  bool isFolder = false;
  Digest digest;  ///< The tree digest of `files`.
  /// Never recorded. A single file is a tree of one entry, named as the file.
  std::optional<FileTree> files;

  bool operator==(const AssetState&) const = default;
};

struct FamilyState {
  std::string id;
  /// The caller's own description of the family, stored and handed back unread.
  std::string provenance;
  /// Real copies everywhere, also in global scope.
  bool copy = false;
  std::vector<SkillState> skills;
  std::vector<AssetState> assets;
  std::vector<Setting> settings;

  bool operator==(const FamilyState&) const = default;
};

}  // namespace skills

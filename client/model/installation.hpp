#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/model/conflict.hpp"
#include "support/files/file_tree.hpp"
#include "support/files/path.hpp"

namespace skills {

/// One entry of ours in a settings file that another program owns.
struct Setting {
  enum class Syntax {
    PlainJson,
    JsonWithComments,
    Toml,
    PositionalJson,  ///< Its reader knows a group of hooks by its position, so one that goes leaves a gap.
    Markdown,        ///< The one key names a marked block, and the value is its text.
  };
  enum class Shape {
    Member,   ///< `keys` leads to our value.
    Element,  ///< `keys` leads to an array, which holds our value.
  };

  std::string label;  ///< Such as "MCP server github".
  Path file;
  Syntax syntax = Syntax::PlainJson;
  Shape shape = Shape::Member;
  std::vector<std::string> keys;
  std::string value;  ///< As JSON text, whatever the file's syntax.

  bool operator==(const Setting&) const = default;
};

/// What becomes of files of ours that the user has edited.
enum class Edits {
  Replace,  ///< By the scope's rule for an occupied place, with a backup (`add`).
  Merge,    ///< Three ways; a conflict holds the plugin back (`update`).
  Restore,  ///< Replaced in any scope, with a backup (`install`, `update --force`).
  Keep,     ///< Left alone unless their version changes, and then merged (`remove`, `enable`).
};

/// Files that another placement of the plugin held so far, and whose edits move with them.
struct MovedFiles {
  std::string key;  ///< Of that placement.
  RelativePath from;
  RelativePath to;

  bool operator==(const MovedFiles&) const = default;
};

/// What an agent takes a placement for, where that decides what the agent would run of it.
enum class LoadedAs {
  Nothing,
  Folder,  ///< One that it may work in. Claude Code then loads the `.claude` folders below.
  SkillOrPlugin,
  Command,
  Subagent,
};

/// Where a part's files lie.
struct Placement {
  /// A skill's folder, or a label such as "command /review".
  std::string name;
  /// Empty for a skill, which goes into the skills folder of each of its agents.
  Path path;
  bool isFolder = true;  ///< A single file is a tree of one entry, named as the file.
  /// The tree digest before any edit. Unknown only for a skill that another tool put there, or a live link.
  std::optional<Digest> digest;
  /// Keys of the agent table. Empty in a `--dir` scope.
  std::vector<std::string> agents;
  /// Agents whose copy is parked beside the skills folder, where no agent loads it.
  std::vector<std::string> parked;
  /// Makes each destination a link to this working copy, which for a single file is a file.
  std::optional<Path> liveFolder;
  /// Where a part other than a skill lies while it is switched off. Else empty.
  Path parkedAt;

  // The rest is never recorded.
  LoadedAs loadedAs = LoadedAs::Nothing;
  /// Where the files were read from, if that is a folder: one that is its own destination is left whole.
  std::optional<Path> sourceFolder;
  Edits edits = Edits::Keep;
  std::vector<MovedFiles> moved;

  bool isSkill() const { return path.empty(); }
  /// Tells it from the plugin's other placements.
  const std::string& key() const { return isSkill() ? name : path.string(); }

  bool operator==(const Placement&) const = default;
};

/// A plugin as files and settings entries. The same type describes the records and what is wanted.
struct Installation {
  std::string id;
  /// The plugin's lock entry and this machine's choices, which the installer stores and hands back unread.
  std::string provenance;
  /// Real copies everywhere, also in global scope.
  bool copy = false;
  std::vector<Placement> placements;  ///< The skills come first.
  std::vector<Setting> settings;

  bool operator==(const Installation&) const = default;
};

/// What a checkout can change about a version's files, for a clone that has no copy to compare with.
struct CheckoutHints {
  /// The tree digest once all text has LF endings.
  Digest lfDigest;
  std::set<RelativePath> executables;
};

/// File trees by their digest, so that what is asked for by digest is always the right files.
class FileStore {
 public:
  Digest add(FileTree files) {
    const Digest digest = treeDigest(files);
    trees_[digest] = std::make_shared<const FileTree>(std::move(files));
    return digest;
  }

  void addAll(const FileStore& other) {
    for (const auto& [digest, files] : other.trees_) {
      trees_[digest] = files;
    }
  }
  /// Null if they are not here.
  std::shared_ptr<const FileTree> find(const Digest& digest) const {
    const auto found = trees_.find(digest);
    return found == trees_.end() ? nullptr : found->second;
  }

  /// Notes that no more can be done to get these files.
  void markFetched(const Digest& digest) { trees_.try_emplace(digest); }
  bool wasFetched(const Digest& digest) const { return trees_.contains(digest); }

 private:
  std::map<Digest, std::shared_ptr<const FileTree>> trees_;
};

/// Finds files by their digest, wherever they are at hand. Gives null if they are not.
using FileLookup = std::function<std::shared_ptr<const FileTree>(const Digest&)>;

/// A whole file that changes with the plugins, such as the manifest or a lock.
struct DocumentChange {
  Path path;
  std::optional<std::string> content;  ///< Empty removes the file.
  /// Whether the present file goes to a backup, since it may be the only copy of someone's work.
  bool isUserWork = false;
};

/// What a scope should hold. Plugins that it does not name stay as they are.
struct Wanted {
  struct Put {
    /// Replaces the record of its id: placements, agents and settings that it does not list go.
    Installation installation;
    /// For its settings. Only `Replace` follows an environment that has moved an agent's folder.
    Edits edits = Edits::Keep;
    /// Set if the plugin was recorded under another id. The plan then knows it by that one.
    std::string formerId;

    const std::string& recordedId() const { return formerId.empty() ? installation.id : formerId; }
  };

  std::vector<Put> put;
  std::vector<std::string> drop;
  bool force = false;
  ConflictRule onConflict;
};

}  // namespace skills

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/model/records.hpp"

namespace skills {

/// One key of a settings file, with its values as JSON text. No value is an absent key.
struct KeyChange {
  /// Its own value is ignored.
  Setting setting;
  std::optional<std::string> before;
  std::optional<std::string> after;
  /// From the settings editor: what was created for the key.
  std::string note;
};

/// The modes of the files and folders that the user has made private, by their path in a copy. The copy
/// itself has the empty path.
using PrivateModes = std::map<std::string, std::uint32_t>;

/// What the planner found at a step's path.
struct Occupant {
  FileKind kind = FileKind::Missing;
  Digest stamp;
  std::string linkTarget;
  /// Set if it is exactly that installed version.
  std::optional<Digest> version;
  /// Goes to a backup, which only the user prunes.
  bool isUserWork = false;
  /// Its local files and folders that live on in a new copy, and so need no backup.
  std::vector<std::string> handedOn;
  PrivateModes modes;
};

/// In the order of application, so that no link dangles on the way.
enum class StepKind { Folder, File, Copy, Link, Removal, Settings, Document, Records, SpareRecords };

/// Puts one thing at one path, in place of whatever stands there.
struct Step {
  StepKind kind = StepKind::Removal;
  /// With the links of its parents resolved.
  Path path;
  Occupant before;
  /// For `Folder`; for `File` and `Document`, one entry.
  std::shared_ptr<const FileTree> files;
  /// For `Folder` and `Copy`: more entries to take in as they are, by their path in it.
  std::map<std::string, Path> carried;
  /// For `Copy`, and for a `Link` that cannot be made: what to copy.
  Path origin;
  std::set<Path> leftOutOfOrigin;
  std::string linkTarget;
  std::vector<KeyChange> keys;
  /// For `Folder`, `File` and `Copy`.
  PrivateModes modes;
  /// For a `Link` that cannot be made: what to write instead, if `origin` may hold private edits.
  std::shared_ptr<const FileTree> filesInsteadOfLink;
};

/// A copy, or a part of one, goes on at another path, with its local files and what is private in it. An
/// empty `to` means that it ends, though something else takes its place.
struct FolderMove {
  Path from;
  Path to;
};

}  // namespace skills

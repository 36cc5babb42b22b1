#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/installer/records.hpp"
#include "client/settings/editor.hpp"

namespace skills {

/// What the planner found at a step's path.
struct Standing {
  FileKind kind = FileKind::Missing;
  Digest stamp;
  std::string linkTarget;
  /// Set if it is exactly that installed version.
  std::optional<Digest> version;
  /// Goes to a backup, which only the user prunes.
  bool isUserWork = false;

  static Standing of(const PlaceScan& scan);
};

/// In the order of application, so that no link dangles on the way.
enum class StepKind { Folder, File, Copy, Link, Removal, Settings, Document, Records, SpareRecords };

/// Puts one thing at one path, in place of whatever stands there.
struct Step {
  StepKind kind = StepKind::Removal;
  /// With the links of its parents resolved.
  fs::path path;
  Standing before;
  /// For `Folder`; for `File` and `Document`, one entry.
  std::shared_ptr<const FileTree> files;
  /// For `Folder`: more entries to copy, by their path in it.
  std::map<std::string, fs::path> carried;
  /// For `Copy`, and for a `Link` that cannot be made: what to copy.
  fs::path origin;
  std::string linkTarget;
  std::vector<KeyChange> keys;
};

struct PlannedWork {
  std::vector<Step> steps;
  /// As they will be afterwards.
  Records records;
  /// Installed versions that have no packed copy yet.
  std::map<Digest, std::shared_ptr<const FileTree>> newVersions;
  std::optional<std::int64_t> undoes;
  bool force = false;
};

}  // namespace skills

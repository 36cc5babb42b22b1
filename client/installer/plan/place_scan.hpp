#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/model/step.hpp"
#include "support/error.hpp"

namespace skills {

/// A file's digest, with the status that it had when it was read.
struct ScannedFile {
  Digest digest;
  std::uint32_t mode = 0;
  std::uint64_t size = 0;
  std::int64_t changeTimeNs = 0;
  std::uint64_t inode = 0;

  static ScannedFile of(const FileStatus& status, const Digest& digest);
  bool executable() const { return (mode & 0100U) != 0; }
  /// Where files have no executable bit, the records keep the one that the file's version gives it.
  ScannedFile meantToRun(bool runs) const;
  bool operator==(const ScannedFile&) const = default;
};

using ScannedFiles = std::map<RelativePath, ScannedFile>;
/// By the real path of each place. A file whose status is unchanged need not be read again.
using StatCache = std::map<std::string, ScannedFiles>;

/// A file, link or folder in an installed copy that the source never shipped.
struct LocalEntry {
  std::string name;
  bool isFolder = false;
  /// Stray files such as .DS_Store do not count.
  std::size_t files = 0;
};

/// What stands at a path. A link is not followed.
struct PlaceScan {
  Path path;
  FileKind kind = FileKind::Missing;
  /// A lone file is listed by its name. Python's caches are left out.
  ScannedFiles files;
  /// What a `FileTree` cannot hold: links, `.git`, names that are no valid path.
  std::vector<std::string> otherEntries;
  /// These are in neither list, and are never read. Only the outermost are listed.
  std::vector<LocalEntry> locals;
  /// Local entries are not listed.
  PrivateModes modes;
  /// False if it was not known what was shipped, so that local files count as any others.
  bool knowsLocals = false;
  /// The tree digest of `files`.
  Digest digest;
  /// `stampOf(path)` at the time of the scan.
  Digest stamp;
  /// Set if something there cannot be read. The files and the digests then mean nothing.
  std::optional<Error> failure;

  void sumUp();
  /// Whether the file, or a folder of the copy that holds it, is private.
  bool isPrivate(const RelativePath& file) const;
  bool isExactly(const Digest& version) const { return digest == version && otherEntries.empty(); }
};

/// Reads only the files that `cache` does not know, and adds them to it.
PlaceScan scanPlace(const Path& path, StatCache& cache, const std::set<RelativePath>* shipped = nullptr);
FileTree readScannedFiles(const PlaceScan& scan, Spool& spool);

/// Sums up names, modes, sizes and modification times without reading any file. It survives a rename, so it
/// tells whether what a step displaced is still what the planner saw.
Digest stampOf(const Path& path);

Occupant occupantOf(const PlaceScan& scan);

}  // namespace skills

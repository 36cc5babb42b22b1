/// File operations. Each failure is an `Error` that names the path.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files/path.hpp"

namespace skills {

using ChunkSink = std::function<void(std::string_view)>;

enum class FileKind { Missing, File, Folder, Link, Other };

struct FileStatus {
  FileKind kind = FileKind::Missing;
  std::uint32_t mode = 0;
  std::uint64_t size = 0;
  std::int64_t changeTimeNs = 0;
  std::int64_t modifyTimeNs = 0;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;

  bool exists() const { return kind != FileKind::Missing; }
  bool executable() const { return (mode & 0100U) != 0; }
};

/// Describes a link itself.
FileStatus statusOf(const Path& path);
/// Describes what a link leads to; `Missing` if it dangles or loops.
FileStatus statusOfTarget(const Path& path);
/// What a link leads to, or `Missing` for whatever cannot be inspected. For a glance that must not fail.
FileKind kindIfReachable(const Path& path);
inline bool isReachable(const Path& path) {
  return kindIfReachable(path) != FileKind::Missing;
}
/// Resolves every link in the part of `path` that exists.
Path realPath(const Path& path);
/// The path as a C library should be given it, which on Windows lifts the limit on its length.
std::string nameForLibraries(const Path& path);
std::string readLink(const Path& path);

struct FolderEntry {
  std::string name;
  FileKind kind = FileKind::Missing;
};
/// In byte order. Empty if the folder is missing.
std::vector<FolderEntry> listFolder(const Path& folder);
std::vector<FolderEntry> listFolderIfReadable(const Path& folder);
/// All but the folders, at any depth that can be read. Never follows a link.
std::vector<Path> filesBelow(const Path& folder);
/// Of a file, or of all that a folder holds. Never follows a link.
std::uint64_t sizeOnDisk(const Path& path);

/// A descriptor, or a handle of Windows.
using FileHandle = std::intptr_t;
constexpr FileHandle noFileHandle = -1;

/// An open file.
class File {
 public:
  /// Refuses anything but a regular file, so that a pipe or a device cannot hang the reader.
  static File openToRead(const Path& path);
  /// Fails if anything, a link included, is already there. The umask applies to `mode`. On Windows, a mode
  /// that gives others nothing becomes an access list, and any other is ignored.
  static File createNew(const Path& path, std::uint32_t mode = 0666);
  /// A new file that is to get the permissions of `model`, and is never open to more users than that is.
  static File createGuardedLike(const Path& path, const Path& model);
  /// Creates the file if it is missing.
  static File openToAppend(const Path& path);
  /// A file with no name, which goes when it is closed.
  static File createUnnamed(const Path& folder);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  FileStatus status() const;
  void write(std::string_view data);
  /// Streams `length` bytes from `offset`, or fewer if the file ends first.
  void read(std::uint64_t offset, std::uint64_t length, const ChunkSink& sink) const;
  void readAll(const ChunkSink& sink) const;
  void truncate(std::uint64_t size);
  void sync();
  /// Reports the write errors that some filesystems only show on closing.
  void close();

  FileHandle handle() const { return handle_; }
  const Path& path() const { return path_; }

 private:
  File(FileHandle handle, Path path);
  FileHandle handle_ = noFileHandle;
  Path path_;
};

constexpr std::uint64_t defaultReadLimit = 64ULL << 20;

std::string readFile(const Path& path, std::uint64_t maxBytes = defaultReadLimit);
std::optional<std::string> readFileIfExists(const Path& path, std::uint64_t maxBytes = defaultReadLimit);

enum class Durability { Unsynced, Synced };
/// Writes a neighbour and renames it, so that readers see the old file or the new. Creates missing parents.
void replaceFile(const Path& path, std::string_view content, Durability durability = Durability::Unsynced,
                 std::uint32_t mode = 0666);

/// Returns the folders that it had to make, outermost first.
std::vector<Path> createFolders(const Path& folder);
void createLink(const Path& link, std::string_view target);
void renamePath(const Path& from, const Path& to);
/// Never follows a link. A missing path is no error. Removes all that it can before it reports a failure.
void removeTree(const Path& path);
bool tryRemoveFile(const Path& file);
bool removeFolderIfEmpty(const Path& folder);
/// Makes everything written so far to the filesystem that holds `path` durable.
void syncFilesystem(const Path& path);

/// A new private folder, removed with its contents on destruction.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const Path& parent, std::string_view prefix = "tmp-");
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace skills

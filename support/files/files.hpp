/// File operations. Each failure is an `Error` that names the path.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files/files.hpp"

namespace skills {

namespace fs = std::filesystem;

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
FileStatus statusOf(const fs::path& path);
/// Describes what a link leads to; `Missing` if it dangles or loops.
FileStatus statusOfTarget(const fs::path& path);
/// Resolves every link in the part of `path` that exists.
fs::path realPath(const fs::path& path);
/// By the paths' text alone. True for `folder` itself too.
bool isWithin(const fs::path& path, const fs::path& folder);
std::string readLink(const fs::path& path);

struct FolderEntry {
  std::string name;
  FileKind kind = FileKind::Missing;
};
/// In byte order. Empty if the folder is missing.
std::vector<FolderEntry> listFolder(const fs::path& folder);
/// Of a file, or of all that a folder holds. Never follows a link.
std::uint64_t sizeOnDisk(const fs::path& path);

/// An open file.
class File {
 public:
  /// Refuses anything but a regular file, so that a pipe or a device cannot hang the reader.
  static File openToRead(const fs::path& path);
  /// Fails if anything, a link included, is already there. The umask applies to `mode`.
  static File createNew(const fs::path& path, std::uint32_t mode = 0666);
  /// Creates the file if it is missing.
  static File openToAppend(const fs::path& path);
  /// A file with no name, which goes when it is closed.
  static File createUnnamed(const fs::path& folder);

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

  int descriptor() const { return descriptor_; }
  const fs::path& path() const { return path_; }

 private:
  File(int descriptor, fs::path path);
  int descriptor_ = -1;
  fs::path path_;
};

constexpr std::uint64_t defaultReadLimit = 64ULL << 20;

std::string readFile(const fs::path& path, std::uint64_t maxBytes = defaultReadLimit);
std::optional<std::string> readFileIfExists(const fs::path& path, std::uint64_t maxBytes = defaultReadLimit);

enum class Durability { Unsynced, Synced };
/// Writes a neighbour and renames it, so that readers see the old file or the new. Creates missing parents.
void replaceFile(const fs::path& path, std::string_view content, Durability durability = Durability::Unsynced,
                 std::uint32_t mode = 0666);

/// Returns the folders that it had to make, outermost first.
std::vector<fs::path> createFolders(const fs::path& folder);
void createLink(const fs::path& link, std::string_view target);
void renamePath(const fs::path& from, const fs::path& to);
/// Never follows a link. A missing path is no error. Removes all that it can before it reports a failure.
void removeTree(const fs::path& path);
bool removeFolderIfEmpty(const fs::path& folder);
/// Makes everything written so far to the filesystem that holds `path` durable.
void syncFilesystem(const fs::path& path);

/// A new private folder, removed with its contents on destruction.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent, std::string_view prefix = "tmp-");
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace skills

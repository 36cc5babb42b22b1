#include "support/files/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <mutex>
#include <utility>

#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/files/file_moves.hpp"
#include "support/files/system_calls.hpp"
#include "support/parallel.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t chunkBytes = 64 << 10;

void check(os::Failure failure, std::string_view action, const Path& path) {
  if (failure) {
    throw systemError(action, path, failure);
  }
}

bool leadsNowhere(os::Failure failure) {
  return os::meansAbsent(failure) || failure == std::errc::too_many_symbolic_link_levels;
}

FileStatus statusWith(const Path& path, os::Links links) {
  FileStatus status;
  if (const os::Failure failure = os::inspect(path, links, status);
      failure && !leadsNowhere(failure) && failure != std::errc::filename_too_long) {
    throw systemError("inspect", path, failure);
  }
  return status;
}

FileHandle openHandle(const Path& path, os::Opening opening, std::uint32_t mode, std::string_view action) {
  FileHandle handle = noFileHandle;
  check(os::open(path, opening, mode, handle), action, path);
  return handle;
}

void createFoldersInto(const Path& folder, std::vector<Path>& made) {
  os::Failure failure = os::makeFolder(folder, 0777);
  if (failure == std::errc::no_such_file_or_directory && folder.isBelowRoot() && !folder.parent().empty()) {
    createFoldersInto(folder.parent(), made);
    failure = os::makeFolder(folder, 0777);
  }
  if (!failure) {
    made.push_back(folder);
  } else if (statusOfTarget(folder).kind != FileKind::Folder) {
    throw systemError("create the folder", folder, failure);
  }
}

/// Removes all that it can, the deepest entries first, and then throws the first failure.
class TreeRemoval {
 public:
  void run(const Path& path, FileKind kind) {
    gather(path, kind, 0);
    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
      // Freeing a file's blocks waits on the disk, so there are more threads than processors.
      constexpr std::size_t share = 16;
      constexpr std::size_t mostThreads = 8;
      forEachInParallel(level->size(), std::min(level->size() / share, mostThreads), [&](std::size_t index) {
        const auto& entry = (*level)[index];
        attempt([&] {
          if (const os::Failure failure = os::remove(entry.first, entry.second); !os::meansAbsent(failure)) {
            check(failure, "remove", entry.first);
          }
        });
      });
    }
    if (failure_) {
      std::rethrow_exception(failure_);
    }
  }

 private:
  void gather(const Path& path, FileKind kind, std::size_t depth) {
    levels_.resize(std::max(levels_.size(), depth + 1));
    levels_[depth].emplace_back(path, kind);
    if (kind == FileKind::Folder) {
      os::openUpFolder(path);
      attempt([&] {
        for (const FolderEntry& entry : listFolder(path)) {
          gather(path / entry.name, entry.kind, depth + 1);
        }
      });
    }
  }

  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (const Error&) {
      std::call_once(failed_, [&] { failure_ = std::current_exception(); });
    }
  }

  std::vector<std::vector<std::pair<Path, FileKind>>> levels_;
  std::once_flag failed_;
  std::exception_ptr failure_;
};

}  // namespace

FileStatus statusOf(const Path& path) {
  return statusWith(path, os::Links::Keep);
}

FileStatus statusOfTarget(const Path& path) {
  return statusWith(path, os::Links::Follow);
}

FileKind kindIfReachable(const Path& path) {
  FileStatus status;
  return os::inspect(path, os::Links::Follow, status) ? FileKind::Missing : status.kind;
}

Path realPath(const Path& path) {
  Path real;
  const os::Failure failure = os::resolve(path.empty() ? "." : path, real);
  if (!failure) {
    return real;
  }
  if (path.isAbsolute() && !path.isBelowRoot() && leadsNowhere(failure)) {
    return path;  // A drive that is not there.
  }
  if (!leadsNowhere(failure) || !path.isBelowRoot() || path == ".") {
    throw systemError("resolve", path, failure);
  }
  return (realPath(path.parent()) / path.fileName()).normal();
}

std::string readLink(const Path& path) {
  std::string target;
  check(os::readLink(path, target), "read the link", path);
  return target;
}

std::vector<FolderEntry> listFolder(const Path& folder) {
  std::vector<FolderEntry> entries;
  if (const os::Failure failure = os::list(folder, entries); !leadsNowhere(failure)) {
    check(failure, "list", folder);
  }
  for (FolderEntry& entry : entries) {
    entry.kind = entry.kind == FileKind::Missing ? statusOf(folder / entry.name).kind : entry.kind;
  }
  std::ranges::sort(entries, {}, &FolderEntry::name);
  return entries;
}

std::vector<FolderEntry> listFolderIfReadable(const Path& folder) {
  try {
    return listFolder(folder);
  } catch (const Error&) {
    return {};
  }
}

std::vector<Path> filesBelow(const Path& folder) {
  std::vector<Path> files;
  for (const FolderEntry& entry : listFolderIfReadable(folder)) {
    if (entry.kind == FileKind::Folder) {
      std::ranges::move(filesBelow(folder / entry.name), std::back_inserter(files));
    } else {
      files.push_back(folder / entry.name);
    }
  }
  return files;
}

File::File(FileHandle handle, Path path) : handle_(handle), path_(std::move(path)) {}

File::File(File&& other) noexcept
    : handle_(std::exchange(other.handle_, noFileHandle)), path_(std::move(other.path_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(handle_, other.handle_);
  std::swap(path_, other.path_);
  return *this;
}

File::~File() {
  if (handle_ != noFileHandle) {
    (void)os::close(handle_);
  }
}

File File::openToRead(const Path& path) {
  File file(openHandle(path, os::Opening::Read, 0, "read"), path);
  if (const FileKind kind = file.status().kind; kind != FileKind::File) {
    throw Error(ExitCode::Failed,
                fmt::format("cannot read {}: it is {}", path.string(),
                            kind == FileKind::Folder ? "a folder" : "not a regular file"),
                "put a file there, or move it away");
  }
  return file;
}

File File::createNew(const Path& path, std::uint32_t mode) {
  return {openHandle(path, os::Opening::CreateNew, mode, "create"), path};
}

File File::createGuardedLike(const Path& path, const Path& model) {
  FileHandle handle = noFileHandle;
  check(os::createGuardedLike(path, model, handle), "create", path);
  return {handle, path};
}

File File::openToAppend(const Path& path) {
  return {openHandle(path, os::Opening::Append, 0666, "write"), path};
}

File File::createUnnamed(const Path& folder) {
  const Path path = folder / (".unnamed-" + randomHex(8));
  return {openHandle(path, os::Opening::CreateUnnamed, 0600, "create"), path};
}

FileStatus File::status() const {
  FileStatus status;
  check(os::inspect(handle_, status), "inspect", path_);
  return status;
}

void File::write(std::string_view data) {
  check(os::write(handle_, data), "write", path_);
}

void File::read(std::uint64_t offset, std::uint64_t length, const ChunkSink& sink) const {
  std::array<char, chunkBytes> buffer;
  for (std::size_t count = 0; length > 0; offset += count, length -= count) {
    check(os::read(handle_, offset, std::span(buffer).first(std::min<std::uint64_t>(length, chunkBytes)),
                   count),
          "read", path_);
    if (count == 0) {
      return;
    }
    sink({buffer.data(), count});
  }
}

void File::readAll(const ChunkSink& sink) const {
  read(0, std::numeric_limits<std::uint64_t>::max(), sink);
}

void File::truncate(std::uint64_t size) {
  check(os::truncate(handle_, size), "truncate", path_);
}

void File::sync() {
  if (const os::Failure failure = os::sync(handle_); !os::meansUnsupported(failure)) {
    check(failure, "sync", path_);
  }
}

void File::close() {
  if (handle_ != noFileHandle) {
    check(os::close(std::exchange(handle_, noFileHandle)), "write", path_);
  }
}

std::string readFile(const Path& path, std::uint64_t maxBytes) {
  const auto requireFits = [&](std::uint64_t size) {
    if (size > maxBytes) {
      throw Error(
          ExitCode::Failed,
          fmt::format("cannot read {}: it is past the limit of {}", path.string(), formatBytes(maxBytes)),
          "check that it is the right file");
    }
  };
  const File file = File::openToRead(path);
  const std::uint64_t size = file.status().size;
  requireFits(size);
  std::string content;
  content.reserve(size);
  file.readAll([&](std::string_view chunk) {
    requireFits(content.size() + chunk.size());
    content += chunk;
  });
  return content;
}

std::optional<std::string> readFileIfExists(const Path& path, std::uint64_t maxBytes) {
  const auto absent = [&] {
    FileStatus status;
    return os::meansAbsent(os::inspect(path, os::Links::Follow, status));
  };
  if (absent()) {
    return std::nullopt;
  }
  try {
    return readFile(path, maxBytes);
  } catch (const Error&) {
    if (absent()) {  // Another process removed it meanwhile.
      return std::nullopt;
    }
    throw;
  }
}

void replaceFile(const Path& path, std::string_view content, Durability durability, std::uint32_t mode) {
  const Path folder = path.parent().empty() ? "." : path.parent();
  createFolders(folder);
  const Path neighbour = folder / fmt::format(".{:.100}.{}.tmp", path.fileName(), randomHex(6));
  try {
    File file = File::createNew(neighbour, mode);
    file.write(content);
    if (durability == Durability::Synced) {
      file.sync();
    }
    file.close();
    renamePath(neighbour, path);
  } catch (const Error& error) {
    (void)os::remove(neighbour, FileKind::File);
    throw error.within("cannot save " + path.string());
  }
  if (durability == Durability::Synced) {
    syncFolder(folder);
  }
}

std::vector<Path> createFolders(const Path& folder) {
  std::vector<Path> made;
  if (!folder.empty()) {
    createFoldersInto(folder, made);
  }
  return made;
}

void createLink(const Path& link, std::string_view target) {
  check(os::makeLink(link, target), "create the link", link);
}

std::uint64_t sizeOnDisk(const Path& path) {
  const FileStatus status = statusOf(path);
  if (status.kind != FileKind::Folder) {
    return status.size;
  }
  std::uint64_t total = 0;
  for (const FolderEntry& entry : listFolder(path)) {
    total += sizeOnDisk(path / entry.name);
  }
  return total;
}

void removeTree(const Path& path) {
  if (const FileStatus status = statusOf(path); status.exists()) {
    TreeRemoval().run(path, status.kind);
  }
}

bool tryRemoveFile(const Path& file) {
  return !os::remove(file, FileKind::File);
}

bool removeFolderIfEmpty(const Path& folder) {
  return !os::remove(folder, FileKind::Folder);
}

void syncFilesystem(const Path& path) {
  // Some network and virtual filesystems have nothing to sync.
  if (const os::Failure failure = os::syncFilesystem(path); !os::meansUnsupported(failure)) {
    check(failure, "sync", path);
  }
}

TemporaryFolder::TemporaryFolder(const Path& parent, std::string_view prefix)
    : path_(parent / (std::string(prefix) + randomHex(6))) {
  createFolders(parent);
  check(os::makeFolder(path_, 0700), "create the folder", path_);
}

TemporaryFolder::~TemporaryFolder() {
  try {
    removeTree(path_);
  } catch (const std::exception&) {
    // A destructor has nobody to tell, and a leftover scratch folder loses nothing.
  }
}

}  // namespace skills

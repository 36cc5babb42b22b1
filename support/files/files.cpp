#include "support/files/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <limits>
#include <memory>
#include <utility>

#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t chunkBytes = 64 << 10;

bool meansAbsent(int errorNumber) {
  return errorNumber == ENOENT || errorNumber == ENOTDIR;
}

FileKind kindOfMode(mode_t mode) {
  if (S_ISREG(mode)) {
    return FileKind::File;
  }
  if (S_ISDIR(mode)) {
    return FileKind::Folder;
  }
  return S_ISLNK(mode) ? FileKind::Link : FileKind::Other;
}

std::int64_t nanoseconds(const timespec& time) {
  // Unsigned, so that a date centuries away wraps instead of overflowing.
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000U + time.tv_nsec);
}

FileStatus describe(const struct stat& raw) {
  return {.kind = kindOfMode(raw.st_mode),
          .mode = raw.st_mode & 07777U,
          .size = static_cast<std::uint64_t>(raw.st_size),
          .changeTimeNs = nanoseconds(raw.st_ctim),
          .modifyTimeNs = nanoseconds(raw.st_mtim),
          .device = raw.st_dev,
          .inode = raw.st_ino};
}

FileStatus statusWith(const fs::path& path, int flags) {
  struct stat raw {};
  if (::fstatat(AT_FDCWD, path.c_str(), &raw, flags) == 0) {
    return describe(raw);
  }
  if (meansAbsent(errno) || errno == ELOOP || errno == ENAMETOOLONG) {
    return {};
  }
  throw systemError("inspect", path, errno);
}

int openOrThrow(const fs::path& path, int flags, std::uint32_t mode, std::string_view action) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode);
  if (descriptor < 0) {
    throw systemError(action, path, errno);
  }
  return descriptor;
}

fs::path folderOf(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

void syncWith(int (*synchronise)(int), const fs::path& path) {
  const int descriptor = openOrThrow(path, O_RDONLY, 0, "sync");
  const int failure = synchronise(descriptor) == 0 ? 0 : errno;
  ::close(descriptor);
  // Some network and virtual filesystems have nothing to sync.
  if (failure != 0 && failure != EINVAL && failure != ENOSYS) {
    throw systemError("sync", path, failure);
  }
}

void createFoldersInto(const fs::path& folder, std::vector<fs::path>& made) {
  int failure = ::mkdir(folder.c_str(), 0777) == 0 ? 0 : errno;
  if (failure == ENOENT && folder.has_relative_path() && folder.has_parent_path()) {
    createFoldersInto(folder.parent_path(), made);
    failure = ::mkdir(folder.c_str(), 0777) == 0 ? 0 : errno;
  }
  if (failure == 0) {
    made.push_back(folder);
  } else if (statusOfTarget(folder).kind != FileKind::Folder) {
    throw systemError("create the folder", folder, failure);
  }
}

void removeEntry(const fs::path& path, FileKind kind) {
  if (kind == FileKind::Folder) {
    // A read-only folder would keep its entries. If this fails, so will the removal, with the reason.
    if (::access(path.c_str(), R_OK | W_OK | X_OK) != 0) {
      ::chmod(path.c_str(), 0700);
    }
    std::exception_ptr failure;
    for (const FolderEntry& entry : listFolder(path)) {
      try {
        removeEntry(path / entry.name, entry.kind);
      } catch (const Error&) {
        failure = failure ? failure : std::current_exception();
      }
    }
    if (failure) {
      std::rethrow_exception(failure);
    }
  }
  if (::unlinkat(AT_FDCWD, path.c_str(), kind == FileKind::Folder ? AT_REMOVEDIR : 0) != 0 &&
      !meansAbsent(errno)) {
    throw systemError("remove", path, errno);
  }
}

}  // namespace

FileStatus statusOf(const fs::path& path) {
  return statusWith(path, AT_SYMLINK_NOFOLLOW);
}

FileStatus statusOfTarget(const fs::path& path) {
  return statusWith(path, 0);
}

fs::path realPath(const fs::path& path) {
  std::array<char, PATH_MAX> resolved;
  if (::realpath(path.empty() ? "." : path.c_str(), resolved.data()) != nullptr) {
    return resolved.data();
  }
  if ((!meansAbsent(errno) && errno != ELOOP) || !path.has_relative_path() || path == ".") {
    throw systemError("resolve", path, errno);
  }
  const fs::path parent = realPath(path.parent_path());
  if (path.filename() == "..") {
    return parent.parent_path();
  }
  return path.has_filename() && path.filename() != "." ? parent / path.filename() : parent;
}

bool isWithin(const fs::path& path, const fs::path& folder) {
  const auto rest = std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first;
  return rest == folder.end() || rest->empty();  // A trailing slash is an empty last part.
}

std::string readLink(const fs::path& path) {
  std::array<char, PATH_MAX> target;
  const ssize_t length = ::readlink(path.c_str(), target.data(), target.size());
  if (length < 0) {
    throw systemError("read the link", path, errno);
  }
  return {target.data(), static_cast<std::size_t>(length)};
}

std::vector<FolderEntry> listFolder(const fs::path& folder) {
  const auto closeStream = [](DIR* stream) { ::closedir(stream); };
  const std::unique_ptr<DIR, decltype(closeStream)> stream(::opendir(folder.c_str()), closeStream);
  if (!stream) {
    if (meansAbsent(errno) || errno == ELOOP) {
      return {};
    }
    throw systemError("list", folder, errno);
  }
  std::vector<FolderEntry> entries;
  errno = 0;
  while (const dirent* entry = ::readdir(stream.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") {
      entries.push_back({std::string(name), entry->d_type == DT_UNKNOWN ? statusOf(folder / name).kind
                                                                        : kindOfMode(DTTOIF(entry->d_type))});
    }
    errno = 0;
  }
  if (errno != 0) {
    throw systemError("list", folder, errno);
  }
  std::ranges::sort(entries, {}, &FolderEntry::name);
  return entries;
}

File::File(int descriptor, fs::path path) : descriptor_(descriptor), path_(std::move(path)) {}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(path_, other.path_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) {
    ::close(descriptor_);
  }
}

File File::openToRead(const fs::path& path) {
  File file(openOrThrow(path, O_RDONLY | O_NONBLOCK, 0, "read"), path);
  if (const FileKind kind = file.status().kind; kind != FileKind::File) {
    throw Error(ExitCode::Failed,
                fmt::format("cannot read {}: it is {}", path.string(),
                            kind == FileKind::Folder ? "a folder" : "not a regular file"),
                "put a file there, or move it away");
  }
  return file;
}

File File::createNew(const fs::path& path, std::uint32_t mode) {
  return {openOrThrow(path, O_RDWR | O_CREAT | O_EXCL, mode, "create"), path};
}

File File::openToAppend(const fs::path& path) {
  return {openOrThrow(path, O_RDWR | O_CREAT | O_APPEND, 0666, "write"), path};
}

File File::createUnnamed(const fs::path& folder) {
  const fs::path path = folder / (".unnamed-" + randomHex(8));
  if (const int descriptor = ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600); descriptor >= 0) {
    return {descriptor, path};
  }
  File file = createNew(path, 0600);  // Not every filesystem has O_TMPFILE.
  ::unlink(path.c_str());
  return file;
}

FileStatus File::status() const {
  struct stat raw {};
  if (::fstat(descriptor_, &raw) != 0) {
    throw systemError("inspect", path_, errno);
  }
  return describe(raw);
}

void File::write(std::string_view data) {
  while (!data.empty()) {
    const ssize_t written = ::write(descriptor_, data.data(), data.size());
    if (written >= 0) {
      data.remove_prefix(written);
    } else if (errno != EINTR) {
      throw systemError("write", path_, errno);
    }
  }
}

void File::read(std::uint64_t offset, std::uint64_t length, const ChunkSink& sink) const {
  std::array<char, chunkBytes> buffer;
  while (length > 0) {
    const ssize_t count = ::pread(descriptor_, buffer.data(), std::min<std::uint64_t>(length, buffer.size()),
                                  static_cast<off_t>(offset));
    if (count == 0) {
      return;
    }
    if (count > 0) {
      sink({buffer.data(), static_cast<std::size_t>(count)});
      offset += count;
      length -= count;
    } else if (errno != EINTR) {
      throw systemError("read", path_, errno);
    }
  }
}

void File::readAll(const ChunkSink& sink) const {
  read(0, std::numeric_limits<std::uint64_t>::max(), sink);
}

void File::truncate(std::uint64_t size) {
  if (::ftruncate(descriptor_, static_cast<off_t>(size)) != 0 ||
      ::lseek(descriptor_, static_cast<off_t>(size), SEEK_SET) < 0) {
    throw systemError("truncate", path_, errno);
  }
}

void File::sync() {
  if (::fdatasync(descriptor_) != 0 && errno != EINVAL) {
    throw systemError("sync", path_, errno);
  }
}

void File::close() {
  if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) {
    throw systemError("write", path_, errno);
  }
}

std::string readFile(const fs::path& path, std::uint64_t maxBytes) {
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

std::optional<std::string> readFileIfExists(const fs::path& path, std::uint64_t maxBytes) {
  const auto absent = [&] { return ::access(path.c_str(), F_OK) != 0 && meansAbsent(errno); };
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

void replaceFile(const fs::path& path, std::string_view content, Durability durability, std::uint32_t mode) {
  const fs::path folder = folderOf(path);
  createFolders(folder);
  const fs::path neighbour = folder / fmt::format(".{:.100}.{}.tmp", path.filename().string(), randomHex(6));
  try {
    File file = File::createNew(neighbour, mode);
    file.write(content);
    if (durability == Durability::Synced) {
      file.sync();
    }
    file.close();
    renamePath(neighbour, path);
  } catch (const Error& error) {
    ::unlink(neighbour.c_str());
    throw error.within("cannot save " + path.string());
  }
  if (durability == Durability::Synced) {
    syncWith(::fsync, folder);
  }
}

std::vector<fs::path> createFolders(const fs::path& folder) {
  std::vector<fs::path> made;
  if (!folder.empty()) {
    createFoldersInto(folder, made);
  }
  return made;
}

void createLink(const fs::path& link, std::string_view target) {
  if (::symlink(std::string(target).c_str(), link.c_str()) != 0) {
    throw systemError("create the link", link, errno);
  }
}

void renamePath(const fs::path& from, const fs::path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) {
    const int failure = errno;
    throw systemError(fmt::format("move {} to", from.string()), to, failure);
  }
}

std::uint64_t sizeOnDisk(const fs::path& path) {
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

void removeTree(const fs::path& path) {
  if (const FileStatus status = statusOf(path); status.exists()) {
    removeEntry(path, status.kind);
  }
}

bool removeFolderIfEmpty(const fs::path& folder) {
  return ::rmdir(folder.c_str()) == 0;
}

void syncFilesystem(const fs::path& path) {
  syncWith(::syncfs, path);
}

TemporaryFolder::TemporaryFolder(const fs::path& parent, std::string_view prefix)
    : path_(parent / (std::string(prefix) + randomHex(6))) {
  createFolders(parent);
  if (::mkdir(path_.c_str(), 0700) != 0) {
    throw systemError("create the folder", path_, errno);
  }
}

TemporaryFolder::~TemporaryFolder() {
  try {
    removeTree(path_);
  } catch (const std::exception&) {
    // A destructor has nobody to tell, and a leftover scratch folder loses nothing.
  }
}

}  // namespace skills

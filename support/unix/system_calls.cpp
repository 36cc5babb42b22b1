#include "support/files/system_calls.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "support/files/file_moves.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace os {
namespace {

constexpr std::int64_t nanosecondsPerSecond = 1'000'000'000;

/// Of a call that answers with a negative number and `errno`.
Failure failureOf(ssize_t result) {
  // A full quota has the cure of a full disk, and no `std::errc`.
  return result < 0 ? Failure(errno == EDQUOT ? ENOSPC : errno, std::generic_category()) : Failure();
}

template <typename Call>
ssize_t uninterrupted(const Call& call) {
  while (true) {
    if (const ssize_t result = call(); result >= 0 || errno != EINTR) {
      return result;
    }
  }
}

const char* nameOf(const Path& path) {
  return path.string().c_str();
}

int descriptorOf(FileHandle file) {
  return static_cast<int>(file);
}

#ifdef __APPLE__

constexpr auto changeTime = &stat::st_ctimespec;
constexpr auto modifyTime = &stat::st_mtimespec;

/// Plain fsync leaves the data in the drive's cache, but it is all that some filesystems have.
int syncAll(int descriptor) {
  return ::fcntl(descriptor, F_FULLFSYNC) == 0 ? 0 : ::fsync(descriptor);
}

int syncData(int descriptor) {
  return syncAll(descriptor);
}

int syncVolume(int descriptor) {
  errno = ::fsync_volume_np(descriptor, SYNC_VOLUME_FULLSYNC | SYNC_VOLUME_WAIT);
  return errno == 0 ? 0 : -1;
}

int renameAtomically(const char* from, const char* to, bool exchanges) {
  return ::renameatx_np(AT_FDCWD, from, AT_FDCWD, to, exchanges ? RENAME_SWAP : RENAME_EXCL);
}

int openWithoutName(const Path& /*folder*/) {
  return -1;
}

#else

constexpr auto changeTime = &stat::st_ctim;
constexpr auto modifyTime = &stat::st_mtim;
constexpr auto syncAll = ::fsync;
constexpr auto syncData = ::fdatasync;
constexpr auto syncVolume = ::syncfs;

int renameAtomically(const char* from, const char* to, bool exchanges) {
  return ::renameat2(AT_FDCWD, from, AT_FDCWD, to, exchanges ? RENAME_EXCHANGE : RENAME_NOREPLACE);
}

int openWithoutName(const Path& folder) {
  return ::open(nameOf(folder), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
}

#endif

FileKind kindOfMode(mode_t mode) {
  if (S_ISREG(mode)) {
    return FileKind::File;
  }
  if (S_ISDIR(mode)) {
    return FileKind::Folder;
  }
  return S_ISLNK(mode) ? FileKind::Link : FileKind::Other;
}

std::int64_t nanosecondsOf(const timespec& time) {
  // Unsigned, so that a date centuries away wraps instead of overflowing.
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000U + time.tv_nsec);
}

Failure describe(int result, const struct stat& raw, FileStatus& status) {
  if (result == 0) {
    status = {.kind = kindOfMode(raw.st_mode),
              .mode = raw.st_mode & 07777U,
              .size = static_cast<std::uint64_t>(raw.st_size),
              .changeTimeNs = nanosecondsOf(raw.*changeTime),
              .modifyTimeNs = nanosecondsOf(raw.*modifyTime),
              .device = static_cast<std::uint64_t>(raw.st_dev),
              .inode = raw.st_ino};
  }
  return failureOf(result);
}

Failure syncWith(int (*synchronise)(int), const Path& path) {
  const int descriptor = ::open(nameOf(path), O_RDONLY | O_CLOEXEC | O_NOCTTY);
  const Failure failure = failureOf(descriptor < 0 ? descriptor : synchronise(descriptor));
  if (descriptor >= 0) {
    ::close(descriptor);
  }
  return failure;
}

}  // namespace

Failure inspect(const Path& path, Links links, FileStatus& status) {
  struct stat raw {};
  return describe(::fstatat(AT_FDCWD, nameOf(path), &raw, links == Links::Keep ? AT_SYMLINK_NOFOLLOW : 0),
                  raw, status);
}

Failure resolve(const Path& path, Path& real) {
  std::array<char, PATH_MAX> resolved;
  if (::realpath(nameOf(path), resolved.data()) == nullptr) {
    return failureOf(-1);
  }
  real = resolved.data();
  return {};
}

Failure readLink(const Path& path, std::string& target) {
  std::array<char, PATH_MAX> text;
  const ssize_t length = ::readlink(nameOf(path), text.data(), text.size());
  if (length >= 0) {
    target.assign(text.data(), length);
  }
  return failureOf(length);
}

Failure list(const Path& folder, std::vector<FolderEntry>& entries) {
  const auto closeStream = [](DIR* stream) { ::closedir(stream); };
  const std::unique_ptr<DIR, decltype(closeStream)> stream(::opendir(nameOf(folder)), closeStream);
  if (!stream) {
    return failureOf(-1);
  }
  errno = 0;
  while (const dirent* entry = ::readdir(stream.get())) {
    if (const std::string_view name = entry->d_name; name != "." && name != "..") {
      entries.push_back({std::string(name), entry->d_type == DT_UNKNOWN ? FileKind::Missing
                                                                        : kindOfMode(DTTOIF(entry->d_type))});
    }
    errno = 0;
  }
  return failureOf(-errno);
}

Failure checkWritable(const Path& folder) {
  return failureOf(::access(nameOf(folder / "."), W_OK));
}

std::string mountOf(const Path& folder) {
#ifdef __APPLE__
  return std::to_string(statusOfTarget(folder).device);
#else
  // A bind mount has the device of its origin.
  struct statx raw {};
  ::statx(AT_FDCWD, nameOf(folder), 0, STATX_MNT_ID, &raw);
  return fmt::format("{} {} {}", raw.stx_dev_major, raw.stx_dev_minor, raw.stx_mnt_id);
#endif
}

Failure open(const Path& path, Opening opening, std::uint32_t mode, FileHandle& file) {
  const bool isUnnamed = opening == Opening::CreateUnnamed;
  file = isUnnamed ? openWithoutName(path.parent()) : noFileHandle;
  if (file != noFileHandle) {
    return {};
  }
  const int flags = opening == Opening::Read
                        ? O_RDONLY | O_NONBLOCK
                        : O_RDWR | O_CREAT | (opening == Opening::Append ? O_APPEND : O_EXCL);
  file = ::open(nameOf(path), flags | O_CLOEXEC | O_NOCTTY, mode);
  if (isUnnamed && file != noFileHandle) {
    ::unlink(nameOf(path));
  }
  return failureOf(file);
}

Failure createGuardedLike(const Path& path, const Path& /*model*/, FileHandle& file) {
  return open(path, Opening::CreateNew, 0600, file);
}

Failure inspect(FileHandle file, FileStatus& status) {
  struct stat raw {};
  return describe(::fstat(descriptorOf(file), &raw), raw, status);
}

Failure write(FileHandle file, std::string_view data) {
  while (!data.empty()) {
    const ssize_t written =
        uninterrupted([&] { return ::write(descriptorOf(file), data.data(), data.size()); });
    if (written < 0) {
      return failureOf(written);
    }
    data.remove_prefix(written);
  }
  return {};
}

Failure read(FileHandle file, std::uint64_t offset, std::span<char> buffer, std::size_t& count) {
  const ssize_t result = uninterrupted(
      [&] { return ::pread(descriptorOf(file), buffer.data(), buffer.size(), static_cast<off_t>(offset)); });
  count = result < 0 ? 0 : result;
  return failureOf(result);
}

Failure truncate(FileHandle file, std::uint64_t size) {
  const auto end = static_cast<off_t>(size);
  return failureOf(::ftruncate(descriptorOf(file), end) != 0 ? -1
                                                             : ::lseek(descriptorOf(file), end, SEEK_SET));
}

Failure sync(FileHandle file) {
  return failureOf(syncData(descriptorOf(file)));
}

Failure close(FileHandle file) {
  return failureOf(::close(descriptorOf(file)) == 0 || errno == EINTR ? 0 : -1);
}

Failure lock(FileHandle file, bool exclusive, bool waits) {
  const int operation = (exclusive ? LOCK_EX : LOCK_SH) | (waits ? 0 : LOCK_NB);
  return failureOf(uninterrupted([&] { return ::flock(descriptorOf(file), operation); }));
}

Failure makeFolder(const Path& folder, std::uint32_t mode) {
  return failureOf(::mkdir(nameOf(folder), mode));
}

Failure makeLink(const Path& link, std::string_view target) {
  return failureOf(::symlink(std::string(target).c_str(), nameOf(link)));
}

Failure makeHardLink(const Path& link, const Path& original) {
  return failureOf(::link(nameOf(original), nameOf(link)));
}

Failure remove(const Path& path, FileKind kind) {
  return failureOf(::unlinkat(AT_FDCWD, nameOf(path), kind == FileKind::Folder ? AT_REMOVEDIR : 0));
}

void openUpFolder(const Path& folder) {
  if (::access(nameOf(folder), R_OK | W_OK | X_OK) != 0) {
    ::chmod(nameOf(folder), 0700);
  }
}

Failure rename(const Path& from, const Path& to, Renaming renaming) {
  return failureOf(renaming == Renaming::Replace
                       ? ::rename(nameOf(from), nameOf(to))
                       : renameAtomically(nameOf(from), nameOf(to), renaming == Renaming::Exchange));
}

bool isHeldOpen(const Path& /*file*/) {
  return false;
}

Failure makePrivate(const Path& path) {
  return failureOf(::chmod(nameOf(path), statusOfTarget(path).kind == FileKind::Folder ? 0700 : 0600));
}

Failure setMode(const Path& path, std::uint32_t mode) {
  return failureOf(::chmod(nameOf(path), mode));
}

Failure copyPermissions(const Path& from, const Path& to) {
  FileStatus status;
  const Failure failure = inspect(from, Links::Follow, status);
  return failure ? failure : failureOf(::chmod(nameOf(to), status.mode & 0777U));
}

Failure setModifyTime(const Path& path, std::int64_t nanoseconds) {
  const std::array<timespec, 2> times{
      {{0, UTIME_OMIT}, {nanoseconds / nanosecondsPerSecond, nanoseconds % nanosecondsPerSecond}}};
  return failureOf(::utimensat(AT_FDCWD, nameOf(path), times.data(), 0));
}

Failure syncFolder(const Path& folder) {
  return syncWith(syncAll, folder);
}

Failure syncFilesystem(const Path& path) {
  return syncWith(syncVolume, path);
}

}  // namespace os

std::optional<std::string> lastingIdentityOf(const Path& path) {
#ifdef __APPLE__
  struct stat raw {};
  if (::stat(path.string().c_str(), &raw) != 0 || raw.st_birthtimespec.tv_sec <= 0) {
    return std::nullopt;
  }
  return fmt::format("{} {}.{:09}", raw.st_ino, raw.st_birthtimespec.tv_sec, raw.st_birthtimespec.tv_nsec);
#else
  struct statx raw {};
  if (::statx(AT_FDCWD, path.string().c_str(), 0, STATX_INO | STATX_BTIME, &raw) != 0 ||
      (raw.stx_mask & STATX_BTIME) == 0 || raw.stx_btime.tv_sec == 0) {
    return std::nullopt;
  }
  return fmt::format("{} {}.{:09}", raw.stx_ino, raw.stx_btime.tv_sec, raw.stx_btime.tv_nsec);
#endif
}

namespace {

mode_t readUmask() noexcept {
  const mode_t mask = ::umask(0);
  ::umask(mask);
  return mask;
}

/// Reading it sets it for a moment, so that is done before any thread starts.
const mode_t umaskAtStart = readUmask();

}  // namespace

bool isPrivateMode(std::uint32_t mode) {
  return (0044U & ~umaskAtStart & ~mode) != 0;
}

std::optional<std::string> commandToMakePrivate(const Path& file) {
  const bool isShared = (statusOfTarget(file).mode & 0077U) != 0;
  return isShared ? std::optional("chmod 600 " + shellQuote(file.string())) : std::nullopt;
}

std::string nameForLibraries(const Path& path) {
  return path.string();
}

}  // namespace skills

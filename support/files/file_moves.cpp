#include "support/files/file_moves.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <string>
#include <tuple>

#include "support/error.hpp"

namespace skills {
namespace {

constexpr int longestLinkChain = 40;
constexpr std::int64_t nanosecondsPerSecond = 1'000'000'000;

bool meansUnsupported(int errorNumber) {
  return errorNumber == EINVAL || errorNumber == ENOSYS || errorNumber == EOPNOTSUPP;
}

int renameWith(const fs::path& from, const fs::path& to, unsigned flags) {
  return ::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), flags) == 0 ? 0 : errno;
}

/// Best effort: some filesystems keep neither.
void copyAttributes(const FileStatus& status, const fs::path& to) {
  const std::array<timespec, 2> times{
      {{0, UTIME_OMIT},
       {status.modifyTimeNs / nanosecondsPerSecond, status.modifyTimeNs % nanosecondsPerSecond}}};
  ::utimensat(AT_FDCWD, to.c_str(), times.data(), 0);
  ::chmod(to.c_str(), status.mode & 0777U);
}

void duplicate(const fs::path& from, const fs::path& to, const std::set<fs::path>& leftOut, bool shares) {
  const FileStatus status = statusOf(from);
  if (status.kind == FileKind::Link) {
    createLink(to, readLink(from));
  } else if (status.kind == FileKind::Folder) {
    createFolders(to);
    for (const FolderEntry& entry : listFolder(from)) {
      if (!leftOut.contains(from / entry.name)) {
        duplicate(from / entry.name, to / entry.name, leftOut, shares);
      }
    }
    copyAttributes(status, to);
  } else if ((!shares || ::link(from.c_str(), to.c_str()) != 0) && status.kind != FileKind::Other) {
    const File input = File::openToRead(from);
    File output = File::createNew(to, status.mode & 0777U);
    input.readAll([&](std::string_view chunk) { output.write(chunk); });
    output.close();
    copyAttributes(status, to);
  }
}

auto mountOf(const fs::path& folder) {
  struct statx raw {};
  ::statx(AT_FDCWD, folder.c_str(), 0, STATX_MNT_ID, &raw);
  return std::tuple(raw.stx_dev_major, raw.stx_dev_minor, raw.stx_mnt_id);
}

}  // namespace

bool exchangePaths(const fs::path& left, const fs::path& right) {
  const int failure = renameWith(left, right, RENAME_EXCHANGE);
  if (failure != 0 && failure != EXDEV && !meansUnsupported(failure)) {
    throw systemError("replace", right, failure);
  }
  return failure == 0;
}

bool renameIfAbsent(const fs::path& from, const fs::path& to) {
  int failure = renameWith(from, to, RENAME_NOREPLACE);
  if (meansUnsupported(failure)) {
    failure = statusOf(to).exists() ? EEXIST : renameWith(from, to, 0);
  }
  if (failure != 0 && failure != EEXIST) {
    throw systemError("write", to, failure);
  }
  return failure == 0;
}

bool renameInPlace(const fs::path& from, const fs::path& to) {
  const int failure = renameWith(from, to, 0);
  if (failure != 0 && failure != EXDEV) {
    throw systemError("move", from, failure);
  }
  return failure == 0;
}

bool tryCreateLink(const fs::path& link, std::string_view target) {
  const int failure = ::symlink(std::string(target).c_str(), link.c_str()) == 0 ? 0 : errno;
  if (failure != 0 && failure != EPERM && !meansUnsupported(failure)) {
    throw systemError("create the link", link, failure);
  }
  return failure == 0;
}

void copyEntry(const fs::path& from, const fs::path& to, const std::set<fs::path>& leftOut) {
  duplicate(from, to, leftOut, false);
}

void shareEntry(const fs::path& from, const fs::path& to) {
  duplicate(from, to, {}, true);
}

void setMode(const fs::path& path, std::uint32_t mode) {
  if (::chmod(path.c_str(), mode) != 0 && errno != EPERM && !meansUnsupported(errno)) {
    throw systemError("set the mode of", path, errno);
  }
}

void syncFolder(const fs::path& folder) {
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const int failure = descriptor >= 0 && ::fsync(descriptor) == 0 ? 0 : errno;
  if (descriptor >= 0) {
    ::close(descriptor);
  }
  if (failure != 0 && !meansUnsupported(failure)) {
    throw systemError("sync", folder, failure);
  }
}

fs::path resolveLinks(const fs::path& path) {
  fs::path resolved = realPath(path);
  for (int followed = 0; followed < longestLinkChain; ++followed) {
    fs::path existing = resolved;
    FileStatus status = statusOf(existing);
    while (!status.exists() && existing.has_relative_path()) {
      existing = existing.parent_path();
      status = statusOf(existing);
    }
    if (status.kind != FileKind::Link) {
      return resolved;
    }
    resolved = realPath(existing.parent_path() / readLink(existing) / resolved.lexically_relative(existing));
  }
  return resolved;
}

std::optional<std::string> lastingIdentityOf(const fs::path& path) {
  struct statx raw {};
  if (::statx(AT_FDCWD, path.c_str(), 0, STATX_INO | STATX_BTIME, &raw) != 0 ||
      (raw.stx_mask & STATX_BTIME) == 0 || raw.stx_btime.tv_sec == 0) {
    return std::nullopt;
  }
  return fmt::format("{} {}.{:09}", raw.stx_ino, raw.stx_btime.tv_sec, raw.stx_btime.tv_nsec);
}

void requireWritableFolder(const fs::path& folder) {
  if (::access((folder / ".").c_str(), W_OK) != 0) {
    throw systemError("write to", folder, errno);
  }
}

bool isReadOnlyFolder(const fs::path& folder) {
  return ::access(folder.c_str(), W_OK) != 0 && (errno == EACCES || errno == EROFS || errno == EPERM);
}

bool canRenameBetween(const fs::path& from, const fs::path& to) {
  return ::access(from.c_str(), W_OK | X_OK) == 0 && mountOf(from) == mountOf(to);
}

}  // namespace skills

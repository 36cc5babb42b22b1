#include "support/files/file_lock.hpp"

#include <sys/file.h>

#include <cerrno>

#include "support/error.hpp"

namespace skills {
namespace {

File openLockFile(const fs::path& path) {
  createFolders(path.parent_path());
  return File::openToAppend(path);
}

bool take(const File& file, FileLock::Mode mode, int flags) {
  while (::flock(file.descriptor(), (mode == FileLock::Mode::Shared ? LOCK_SH : LOCK_EX) | flags) != 0) {
    if (errno == EWOULDBLOCK) {
      return false;
    }
    if (errno != EINTR) {
      throw systemError("lock", file.path(), errno);
    }
  }
  return true;
}

/// A lock on a file that its last holder removed keeps nobody out.
bool isStillNamed(const File& file) {
  return statusOfTarget(file.path()).inode == file.status().inode;
}

}  // namespace

FileLock FileLock::acquire(const fs::path& path, Mode mode, const std::function<void()>& onWait) {
  if (auto lock = tryAcquire(path, mode)) {
    return std::move(*lock);
  }
  if (onWait) {
    onWait();
  }
  while (true) {
    File file = openLockFile(path);
    if (take(file, mode, 0) && isStillNamed(file)) {
      return FileLock(std::move(file));
    }
  }
}

std::optional<FileLock> FileLock::tryAcquire(const fs::path& path, Mode mode) {
  File file = openLockFile(path);
  if (take(file, mode, LOCK_NB) && isStillNamed(file)) {
    return FileLock(std::move(file));
  }
  return std::nullopt;
}

}  // namespace skills

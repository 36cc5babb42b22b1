#include "support/files/file_lock.hpp"

#include "support/error.hpp"
#include "support/files/system_calls.hpp"

namespace skills {
namespace {

File openLockFile(const Path& path) {
  createFolders(path.parent());
  return File::openToAppend(path);
}

bool take(const File& file, FileLock::Mode mode, bool waits) {
  const os::Failure failure = os::lock(file.handle(), mode == FileLock::Mode::Exclusive, waits);
  if (failure && failure != std::errc::operation_would_block) {
    throw systemError("lock", file.path(), failure);
  }
  return !failure;
}

/// A lock on a file that its last holder removed keeps nobody out.
bool isStillNamed(const File& file) {
  return statusOfTarget(file.path()).inode == file.status().inode;
}

}  // namespace

FileLock FileLock::acquire(const Path& path, Mode mode, const std::function<void()>& onWait) {
  if (auto lock = tryAcquire(path, mode)) {
    return std::move(*lock);
  }
  if (onWait) {
    onWait();
  }
  while (true) {
    File file = openLockFile(path);
    if (take(file, mode, true) && isStillNamed(file)) {
      return FileLock(std::move(file));
    }
  }
}

std::optional<FileLock> FileLock::tryAcquire(const Path& path, Mode mode) {
  File file = openLockFile(path);
  if (take(file, mode, false) && isStillNamed(file)) {
    return FileLock(std::move(file));
  }
  return std::nullopt;
}

}  // namespace skills

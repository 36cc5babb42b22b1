#pragma once

#include <functional>
#include <optional>

#include "support/files/files.hpp"
#include "support/files/path.hpp"

namespace skills {

/// A lock between processes, held until destruction. The system releases it when its holder dies.
class FileLock {
 public:
  enum class Mode { Shared, Exclusive };

  /// Creates the file and its parents. Calls `onWait` once if another process holds the lock.
  static FileLock acquire(const Path& path, Mode mode, const std::function<void()>& onWait = {});
  static std::optional<FileLock> tryAcquire(const Path& path, Mode mode);

 private:
  explicit FileLock(File file) : file_(std::move(file)) {}
  File file_;
};

}  // namespace skills

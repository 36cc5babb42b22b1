// A library for LD_PRELOAD that numbers each call that changes the disk, and goes wrong at a chosen one.
//
//   FAULT_AT     the number of that call, from 1
//   FAULT_KIND   kill       SIGKILL before the call
//                interrupt  SIGINT before the call
//                eio        that one call fails with EIO
//                enospc     from that call on, all that need space fail with ENOSPC
//                dead-disk  from that call on, all fail with EIO
//   FAULT_LACKS  any of: exchange (the flags of renameat2), links, folder-renames (as on an overlay
//   filesystem) FAULT_LOG    a file that gets one line for each call

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

enum class Space { Needed, NotNeeded };

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool lacks(std::string_view feature) {
  return variable("FAULT_LACKS").find(feature) != std::string_view::npos;
}

__attribute__((constructor)) void setUp() {
  unsetenv("LD_PRELOAD");        // Children, such as git, run undisturbed.
  std::signal(SIGINT, SIG_DFL);  // Tests that a shell runs in the background inherit it as ignored.
}

void logCall(const char* call, const char* path) {
  if (const char* log = std::getenv("FAULT_LOG")) {
    std::array<char, 4200> line{};
    const int length = std::snprintf(line.data(), line.size(), "%s %.4096s\n", call, path);
    const long descriptor = syscall(SYS_openat, AT_FDCWD, log, O_WRONLY | O_CREAT | O_APPEND, 0644);
    syscall(SYS_write, descriptor, line.data(), length);
    syscall(SYS_close, descriptor);
  }
}

int failWith(int errorNumber) {
  errno = errorNumber;
  return -1;
}

/// Counts the call, and returns the error that it must fail with, or 0.
int faultOf(const char* call, const char* path, Space space) {
  static std::atomic<long> calls = 0;
  const long position = ++calls;
  logCall(call, path);
  const char* chosen = std::getenv("FAULT_AT");
  const long at = chosen == nullptr ? 0 : std::strtol(chosen, nullptr, 10);
  const std::string_view kind = at > 0 && position >= at ? variable("FAULT_KIND") : "";
  if (position == at && (kind == "kill" || kind == "interrupt")) {
    kill(getpid(), kind == "kill" ? SIGKILL : SIGINT);
  }
  if (kind == "dead-disk" || (kind == "eio" && position == at)) {
    return EIO;
  }
  return kind == "enospc" && space == Space::Needed ? ENOSPC : 0;
}

template <typename... Arguments>
long attempt(const char* call, const char* path, Space space, long number, Arguments... arguments) {
  const int failure = faultOf(call, path, space);
  return failure != 0 ? failWith(failure) : syscall(number, arguments...);
}

int openFile(const char* path, int flags, va_list rest) {
  const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  return static_cast<int>(creates ? attempt("create", path, Space::Needed, SYS_openat, AT_FDCWD, path, flags,
                                            va_arg(rest, mode_t))
                                  : syscall(SYS_openat, AT_FDCWD, path, flags, 0));
}

/// An overlay filesystem cannot rename a folder of its lower layer. Such folders carry the sticky bit here.
bool isInLowerLayer(const char* path) {
  struct stat status {};
  return lacks("folder-renames") && lstat(path, &status) == 0 && (status.st_mode & S_ISVTX) != 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the C library names these
extern "C" {

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int result = openFile(path, flags, rest);
  va_end(rest);
  return result;
}
int open64(const char* path, int flags, ...) __attribute__((alias("open")));

ssize_t write(int descriptor, const void* data, size_t size) {
  return descriptor <= STDERR_FILENO ? syscall(SYS_write, descriptor, data, size)
                                     : attempt("write", "", Space::Needed, SYS_write, descriptor, data, size);
}

ssize_t pwrite64(int descriptor, const void* data, size_t size, off64_t offset) {
  return attempt("write", "", Space::Needed, SYS_pwrite64, descriptor, data, size, offset);
}

int mkdir(const char* path, mode_t mode) noexcept {
  return access(path, F_OK) == 0 ? failWith(EEXIST)
                                 : attempt("mkdir", path, Space::Needed, SYS_mkdirat, AT_FDCWD, path, mode);
}

int symlink(const char* target, const char* path) noexcept {
  return lacks("links") ? failWith(EPERM)
                        : attempt("symlink", path, Space::Needed, SYS_symlinkat, target, AT_FDCWD, path);
}

int renameat2(int fromFolder, const char* from, int toFolder, const char* to, unsigned flags) noexcept {
  if (flags != 0 && lacks("exchange")) {
    return failWith(EINVAL);
  }
  if (isInLowerLayer(from) || (flags == RENAME_EXCHANGE && isInLowerLayer(to))) {
    return failWith(EXDEV);
  }
  return attempt("rename", to, Space::NotNeeded, SYS_renameat2, fromFolder, from, toFolder, to, flags);
}

int rename(const char* from, const char* to) noexcept {
  return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0);
}

int unlinkat(int folder, const char* path, int flags) noexcept {
  return attempt("remove", path, Space::NotNeeded, SYS_unlinkat, folder, path, flags);
}

int unlink(const char* path) noexcept {
  return unlinkat(AT_FDCWD, path, 0);
}

int rmdir(const char* path) noexcept {
  return unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}

int fsync(int descriptor) {
  return attempt("sync", "", Space::NotNeeded, SYS_fsync, descriptor);
}

int fdatasync(int descriptor) {
  return fsync(descriptor);
}

/// Syncing the whole filesystem, hundreds of times over, would stall the machine.
int syncfs(int descriptor) noexcept {
  return attempt("syncfs", "", Space::NotNeeded, SYS_fsync, descriptor);
}
}
// NOLINTEND(readability-identifier-naming)

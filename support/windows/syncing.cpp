#include <mutex>
#include <set>
#include <vector>

#include "support/parallel.hpp"
#include "support/windows/win32.hpp"

namespace skills::os {
namespace {

/// Each flush waits for the disk, which serves many at once in about the same time.
constexpr std::size_t flushesAtOnce = 32;

std::mutex unsyncedMutex;
std::set<Path> unsynced;

Failure flush(const Path& path, DWORD access) {
  Handle entry;
  const Failure failure = openEntry(path, access, Links::Follow, entry);
  return failure ? failure : failureUnless(::FlushFileBuffers(entry.get()));
}

}  // namespace

void noteUnsynced(const Path& file) {
  const std::scoped_lock lock(unsyncedMutex);
  unsynced.insert(file);
}

void noteRenamed(const Path& from, const Path& to) {
  const std::scoped_lock lock(unsyncedMutex);
  std::set<Path> moved;
  for (auto file = unsynced.lower_bound(from); file != unsynced.end() && isWithin(*file, from);) {
    moved.insert((to / file->relativeTo(from)).normal());
    file = unsynced.erase(file);
  }
  unsynced.merge(moved);
}

Failure syncFolder(const Path& folder) {
  // On NTFS this writes out the volume's log, and with it every rename so far. Other filesystems refuse.
  const Failure failure = flush(folder, FILE_ADD_FILE);
  return failure == std::errc::permission_denied ? Failure() : failure;
}

Failure syncFilesystem(const Path& path) {
  const std::scoped_lock lock(unsyncedMutex);
  const std::vector<Path> files(unsynced.begin(), unsynced.end());
  unsynced.clear();
  std::vector<Failure> failures(files.size());
  forEachInParallel(files.size(), flushesAtOnce,
                    [&](std::size_t index) { failures[index] = flush(files[index], GENERIC_WRITE); });
  for (const Failure failure : failures) {
    // A file that has gone needs nothing, and a copy of a read-only file cannot be opened for this.
    if (failure && !meansAbsent(failure) && failure != std::errc::permission_denied &&
        failure != std::errc::device_or_resource_busy) {
      return failure;
    }
  }
  return os::syncFolder(path);
}

}  // namespace skills::os

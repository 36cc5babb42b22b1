#include "support/files/file_moves.hpp"

#include <fmt/format.h>

#include "support/error.hpp"
#include "support/files/system_calls.hpp"

namespace skills {
namespace {

constexpr int longestLinkChain = 40;

bool isBeyondTheFilesystem(os::Failure failure) {
  return failure == std::errc::operation_not_permitted || os::meansUnsupported(failure);
}

/// Names the file that keeps a folder from moving, where the system tells.
Error moveError(std::string_view action, const Path& path, const Path& from, os::Failure failure) {
  Error error = systemError(action, path, failure);
  if (failure == std::errc::device_or_resource_busy) {
    for (const Path& file : filesBelow(from)) {
      if (os::isHeldOpen(file)) {
        return {error.code(),
                fmt::format("cannot {} {}: a program has {} open", action, path.string(), file.string()),
                error.hint()};
      }
    }
  }
  return error;
}

/// Best effort: some filesystems keep neither.
void copyAttributes(const Path& from, const FileStatus& status, const Path& to) {
  (void)os::setModifyTime(to, status.modifyTimeNs);
  (void)os::copyPermissions(from, to);
}

void duplicate(const Path& from, const Path& to, const std::set<Path>& leftOut, bool shares) {
  const FileStatus status = statusOf(from);
  if (status.kind == FileKind::Link) {
    createLink(to, readLink(from));
  } else if (status.kind == FileKind::Folder) {
    createFolders(to);
    if (isPrivateMode(status.mode)) {
      makePrivate(to);  // Before it is filled.
    }
    for (const FolderEntry& entry : listFolder(from)) {
      if (!leftOut.contains(from / entry.name)) {
        duplicate(from / entry.name, to / entry.name, leftOut, shares);
      }
    }
    copyAttributes(from, status, to);
  } else if ((!shares || os::makeHardLink(to, from)) && status.kind != FileKind::Other) {
    const File input = File::openToRead(from);
    File output = File::createNew(to, status.mode & 0777U);
    input.readAll([&](std::string_view chunk) { output.write(chunk); });
    output.close();
    copyAttributes(from, status, to);
  }
}

}  // namespace

void renamePath(const Path& from, const Path& to) {
  if (const os::Failure failure = os::rename(from, to, os::Renaming::Replace)) {
    throw moveError(fmt::format("move {} to", from.string()), to, from, failure);
  }
}

bool exchangePaths(const Path& left, const Path& right) {
  const os::Failure failure = os::rename(left, right, os::Renaming::Exchange);
  if (failure && failure != std::errc::cross_device_link && !os::meansUnsupported(failure)) {
    throw systemError("replace", right, failure);
  }
  return !failure;
}

bool renameIfAbsent(const Path& from, const Path& to) {
  os::Failure failure = os::rename(from, to, os::Renaming::IfAbsent);
  if (os::meansUnsupported(failure)) {
    failure = statusOf(to).exists() ? make_error_code(std::errc::file_exists)
                                    : os::rename(from, to, os::Renaming::Replace);
  }
  if (failure && failure != std::errc::file_exists) {
    throw moveError("write", to, from, failure);
  }
  return !failure;
}

bool renameInPlace(const Path& from, const Path& to) {
  const os::Failure failure = os::rename(from, to, os::Renaming::Replace);
  if (failure && failure != std::errc::cross_device_link) {
    throw moveError("move", from, from, failure);
  }
  return !failure;
}

bool tryCreateLink(const Path& link, std::string_view target) {
  const os::Failure failure = os::makeLink(link, target);
  if (failure && !isBeyondTheFilesystem(failure)) {
    throw systemError("create the link", link, failure);
  }
  return !failure;
}

void copyEntry(const Path& from, const Path& to, const std::set<Path>& leftOut) {
  duplicate(from, to, leftOut, false);
}

void shareEntry(const Path& from, const Path& to) {
  duplicate(from, to, {}, true);
}

void makePrivate(const Path& path) {
  if (const os::Failure failure = os::makePrivate(path); failure && !isBeyondTheFilesystem(failure)) {
    throw systemError("set the mode of", path, failure);
  }
}

void changeMode(const Path& path, std::uint32_t mode) {
  if (const os::Failure failure = os::setMode(path, mode); failure && !isBeyondTheFilesystem(failure)) {
    throw systemError("set the mode of", path, failure);
  }
}

void copyPermissions(const Path& from, const Path& to) {
  if (const os::Failure failure = os::copyPermissions(from, to); failure && !isBeyondTheFilesystem(failure)) {
    throw systemError("set the mode of", to, failure);
  }
}

void syncFolder(const Path& folder) {
  if (const os::Failure failure = os::syncFolder(folder); failure && !os::meansUnsupported(failure)) {
    throw systemError("sync", folder, failure);
  }
}

Path resolveLinks(const Path& path) {
  Path resolved = realPath(path);
  for (int followed = 0; followed < longestLinkChain; ++followed) {
    Path existing = resolved;
    FileStatus status = statusOf(existing);
    while (!status.exists() && existing.isBelowRoot()) {
      existing = existing.parent();
      status = statusOf(existing);
    }
    if (status.kind != FileKind::Link) {
      return resolved;
    }
    resolved = realPath(existing.parent() / readLink(existing) / resolved.relativeTo(existing));
  }
  return resolved;
}

void requireWritableFolder(const Path& folder) {
  if (const os::Failure failure = os::checkWritable(folder)) {
    throw systemError("write to", folder, failure);
  }
}

bool isReadOnlyFolder(const Path& folder) {
  const os::Failure failure = os::checkWritable(folder);
  return failure == std::errc::permission_denied || failure == std::errc::read_only_file_system ||
         failure == std::errc::operation_not_permitted;
}

bool canRenameBetween(const Path& from, const Path& to) {
  return !os::checkWritable(from) && os::mountOf(from) == os::mountOf(to);
}

}  // namespace skills

/// The calls that files.cpp, file_moves.cpp and file_lock.cpp are made of. support/unix/ and support/windows/
/// each implement them. None throws: a failure comes back as a `std::errc` wherever one fits.
#pragma once

#include <span>
#include <system_error>

#include "support/files/files.hpp"

namespace skills::os {

using Failure = std::error_code;

inline bool meansAbsent(Failure failure) {
  return failure == std::errc::no_such_file_or_directory || failure == std::errc::not_a_directory;
}
inline bool meansUnsupported(Failure failure) {
  return failure == std::errc::invalid_argument || failure == std::errc::function_not_supported ||
         failure == std::errc::operation_not_supported || failure == std::errc::not_supported;
}

enum class Links { Follow, Keep };
Failure inspect(const Path& path, Links links, FileStatus& status);
/// All of `path` must exist.
Failure resolve(const Path& path, Path& real);
Failure readLink(const Path& path, std::string& target);
/// In any order. An entry's kind is `Missing` if the listing does not tell it.
Failure list(const Path& folder, std::vector<FolderEntry>& entries);
/// Whether this process may add entries to the folder.
Failure checkWritable(const Path& folder);
/// Equal for two folders between which entries can be renamed.
std::string mountOf(const Path& folder);

enum class Opening { Read, CreateNew, Append, CreateUnnamed };
Failure open(const Path& path, Opening opening, std::uint32_t mode, FileHandle& file);
/// A new file that nobody may read who may not read `model`.
Failure createGuardedLike(const Path& path, const Path& model, FileHandle& file);
Failure inspect(FileHandle file, FileStatus& status);
/// At the end of the file.
Failure write(FileHandle file, std::string_view data);
/// A count of 0 means that the file has ended.
Failure read(FileHandle file, std::uint64_t offset, std::span<char> buffer, std::size_t& count);
Failure truncate(FileHandle file, std::uint64_t size);
Failure sync(FileHandle file);
Failure close(FileHandle file);
/// Unless it `waits`, `operation_would_block` means that another process holds the lock.
Failure lock(FileHandle file, bool exclusive, bool waits);

Failure makeFolder(const Path& folder, std::uint32_t mode);
Failure makeLink(const Path& link, std::string_view target);
Failure makeHardLink(const Path& link, const Path& original);
/// Removes a file, an empty folder, or a link without what it leads to.
Failure remove(const Path& path, FileKind kind);
/// Best effort: lets the owner empty a read-only folder.
void openUpFolder(const Path& folder);

enum class Renaming { Replace, IfAbsent, Exchange };
/// `device_or_resource_busy` means that a program holds something there open.
Failure rename(const Path& from, const Path& to, Renaming renaming);
/// Whether a program holds the file open in a way that keeps its folder from being renamed.
bool isHeldOpen(const Path& file);

/// Leaves the entry to its owner alone.
Failure makePrivate(const Path& path);
Failure setMode(const Path& path, std::uint32_t mode);
Failure copyPermissions(const Path& from, const Path& to);
Failure setModifyTime(const Path& path, std::int64_t nanoseconds);
Failure syncFolder(const Path& folder);
Failure syncFilesystem(const Path& path);

}  // namespace skills::os

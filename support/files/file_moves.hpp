/// What it takes to put one file or folder in the place of another.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "support/files/files.hpp"

namespace skills {

/// Swaps two entries in one step. False, with nothing changed, where the filesystem cannot.
bool exchangePaths(const Path& left, const Path& right);
/// False, with nothing changed, if something is at `to`.
bool renameIfAbsent(const Path& from, const Path& to);
/// False, with nothing changed, if the entry could only be moved by copying it. An overlay filesystem answers
/// so for a folder of a lower layer.
bool renameInPlace(const Path& from, const Path& to);
/// False where the filesystem has no links.
bool tryCreateLink(const Path& link, std::string_view target);

/// Copies a file, a link or a folder with its modes and modification times. `to` must not exist. Pipes,
/// sockets and devices hold no data, and are left out, as are the paths of `leftOut`.
void copyEntry(const Path& from, const Path& to, const std::set<Path>& leftOut = {});
/// The same, but each file gets a second name instead of a copy, where the filesystem allows that.
void shareEntry(const Path& from, const Path& to);
/// Leaves a file or a folder to its owner alone. Like the next two, it does nothing where the filesystem
/// cannot.
void makePrivate(const Path& path);
void changeMode(const Path& path, std::uint32_t mode);
void copyPermissions(const Path& from, const Path& to);
/// Whether the mode keeps someone from reading who could read a file that this process makes.
bool isPrivateMode(std::uint32_t mode);
/// Empty if the file is private already.
std::optional<std::string> commandToMakePrivate(const Path& file);
/// Makes the folder's list of entries durable.
void syncFolder(const Path& folder);

/// As `realPath`, but also follows a link whose target does not exist yet.
Path resolveLinks(const Path& path);
/// Text that a rename keeps and no other entry ever has. Empty if the entry is missing, or the filesystem
/// cannot tell it from an earlier one with the same inode number.
std::optional<std::string> lastingIdentityOf(const Path& path);
/// Throws unless this process may add entries to the folder.
void requireWritableFolder(const Path& folder);
/// Whether the folder is there, and this process may not add entries to it.
bool isReadOnlyFolder(const Path& folder);
/// Whether entries can be made in the folder `from` and renamed into the folder `to`.
bool canRenameBetween(const Path& from, const Path& to);

}  // namespace skills

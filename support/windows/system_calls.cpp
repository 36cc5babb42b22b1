// The part of system_calls.hpp that is neither links, access lists nor syncing.
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "support/files/file_moves.hpp"
#include "support/files/relative_path.hpp"
#include "support/windows/win32.hpp"

namespace skills {
namespace os {
namespace {

/// Windows counts tenths of a microsecond from 1601.
constexpr std::int64_t ticksBefore1970 = 116'444'736'000'000'000;
constexpr std::int64_t nanosecondsPerTick = 100;
/// The pauses double, and add up to about two seconds.
constexpr DWORD longestPauseMs = 1024;

HANDLE handleOf(FileHandle file) {
  return reinterpret_cast<HANDLE>(file);  // NOLINT(performance-no-int-to-ptr)
}

std::int64_t nanosecondsOf(LARGE_INTEGER time) {
  // Unsigned, so that a date centuries away wraps instead of overflowing.
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.QuadPart - ticksBefore1970) *
                                   nanosecondsPerTick);
}

std::uint64_t joined(DWORD high, DWORD low) {
  return std::uint64_t{high} << 32U | low;
}

OVERLAPPED positionAt(std::uint64_t offset) {
  OVERLAPPED position{};
  position.Offset = static_cast<DWORD>(offset);
  position.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  return position;
}

/// Other reparse points, such as OneDrive's, are ordinary files and folders.
FileKind kindOf(DWORD attributes, DWORD reparseTag) {
  if ((attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && IsReparseTagNameSurrogate(reparseTag) != 0) {
    return FileKind::Link;
  }
  return (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileKind::Folder : FileKind::File;
}

Failure describe(HANDLE entry, FileStatus& status) {
  BY_HANDLE_FILE_INFORMATION facts{};
  FILE_BASIC_INFO times{};
  FILE_ATTRIBUTE_TAG_INFO tag{};
  if (::GetFileInformationByHandle(entry, &facts) == FALSE ||
      ::GetFileInformationByHandleEx(entry, FileBasicInfo, &times, sizeof times) == FALSE) {
    return failureUnless(FALSE);
  }
  // This fails on filesystems that have no reparse points.
  ::GetFileInformationByHandleEx(entry, FileAttributeTagInfo, &tag, sizeof tag);
  const FileKind kind = kindOf(facts.dwFileAttributes | tag.FileAttributes, tag.ReparseTag);
  status = {
      .kind = kind,
      .mode = kind == FileKind::File ? 0644U : 0755U,
      .size = joined(facts.nFileSizeHigh, facts.nFileSizeLow),
      // FAT has no time of change.
      .changeTimeNs = nanosecondsOf(times.ChangeTime.QuadPart != 0 ? times.ChangeTime : times.LastWriteTime),
      .modifyTimeNs = nanosecondsOf(times.LastWriteTime),
      .device = facts.dwVolumeSerialNumber,
      .inode = joined(facts.nFileIndexHigh, facts.nFileIndexLow)};
  return {};
}

/// With the prefix of `systemName`, Windows would make a file that other programs can neither open nor
/// delete, or a hidden stream of another file.
Failure checkNewName(const Path& path) {
  return windowsNameProblem(path.fileName()) ? Failure(ERROR_INVALID_NAME, std::system_category())
                                             : Failure();
}

bool isRefusal(Failure failure) {
  return failure == std::errc::device_or_resource_busy || failure == std::errc::permission_denied;
}

/// Virus scanners and indexers hold new files for a moment.
template <typename Call>
Failure patiently(const Call& call) {
  Failure failure = call();
  for (DWORD pause = 1; pause <= longestPauseMs && isRefusal(failure); pause *= 2) {
    ::Sleep(pause);
    failure = call();
  }
  return failure;
}

}  // namespace

Failure inspect(const Path& path, Links links, FileStatus& status) {
  Handle entry;
  const Failure failure = openEntry(path, FILE_READ_ATTRIBUTES, links, entry);
  return failure ? failure : describe(entry.get(), status);
}

Failure resolve(const Path& path, Path& real) {
  Handle entry;
  if (const Failure failure = openEntry(path, FILE_READ_ATTRIBUTES, Links::Follow, entry)) {
    return failure;
  }
  std::wstring name(::GetFinalPathNameByHandleW(entry.get(), nullptr, 0, VOLUME_NAME_DOS) + 1, L'\0');
  const DWORD length =
      ::GetFinalPathNameByHandleW(entry.get(), name.data(), static_cast<DWORD>(name.size()), VOLUME_NAME_DOS);
  // Some RAM disks cannot name their own files.
  real =
      Path(narrow(length == 0 || length >= name.size() ? systemName(path) : name.substr(0, length))).normal();
  return {};
}

Failure list(const Path& folder, std::vector<FolderEntry>& entries) {
  WIN32_FIND_DATAW entry{};
  HANDLE search = ::FindFirstFileExW(folder.empty() ? L"" : systemName(folder / "*").c_str(), FindExInfoBasic,
                                     &entry, FindExSearchNameMatch, nullptr, FIND_FIRST_EX_LARGE_FETCH);
  if (search == INVALID_HANDLE_VALUE) {
    return failureUnless(FALSE);
  }
  do {
    if (std::string name = narrow(entry.cFileName); name != "." && name != "..") {
      entries.push_back({std::move(name), kindOf(entry.dwFileAttributes, entry.dwReserved0)});
    }
  } while (::FindNextFileW(search, &entry) != FALSE);
  const DWORD ending = ::GetLastError();
  ::FindClose(search);
  return ending == ERROR_NO_MORE_FILES ? Failure() : failureOfCode(ending);
}

Failure checkWritable(const Path& folder) {
  Handle entry;
  if (kindIfReachable(folder) == FileKind::File) {
    return make_error_code(std::errc::not_a_directory);
  }
  return openEntry(folder, FILE_ADD_SUBDIRECTORY, Links::Follow, entry);
}

std::string mountOf(const Path& folder) {
  return std::to_string(statusOfTarget(folder).device);
}

Failure open(const Path& path, Opening opening, std::uint32_t mode, FileHandle& file) {
  return openFile(path, opening, securityOfMode(opening == Opening::Read ? 0666 : mode), file);
}

Failure openFile(const Path& path, Opening opening, SECURITY_ATTRIBUTES security, FileHandle& file) {
  const bool reads = opening == Opening::Read;
  if (const Failure failure = reads ? Failure() : checkNewName(path)) {
    return failure;
  }
  const DWORD creation = reads ? OPEN_EXISTING : opening == Opening::Append ? OPEN_ALWAYS : CREATE_NEW;
  const DWORD flags = reads                           ? FILE_FLAG_BACKUP_SEMANTICS
                      : opening == Opening::CreateNew ? FILE_FLAG_OPEN_REPARSE_POINT
                      : opening == Opening::CreateUnnamed
                          ? FILE_FLAG_DELETE_ON_CLOSE | FILE_ATTRIBUTE_TEMPORARY
                          : FILE_ATTRIBUTE_NORMAL;
  const std::wstring name = systemName(path);
  HANDLE opened = ::CreateFileW(name.c_str(), reads ? GENERIC_READ : GENERIC_READ | GENERIC_WRITE, shareAll,
                                &security, creation, flags, nullptr);
  const Failure failure = failureUnless(opened != INVALID_HANDLE_VALUE);
  file = reinterpret_cast<FileHandle>(opened);
  if (!failure && opening == Opening::CreateNew) {
    noteUnsynced(path);
  }
  return failure;
}

Failure inspect(FileHandle file, FileStatus& status) {
  return describe(handleOf(file), status);
}

Failure write(FileHandle file, std::string_view data) {
  constexpr std::size_t mostPerCall = 1 << 30;
  for (DWORD written = 0; !data.empty(); data.remove_prefix(written)) {
    OVERLAPPED atTheEnd = positionAt(std::numeric_limits<std::uint64_t>::max());
    if (::WriteFile(handleOf(file), data.data(), static_cast<DWORD>(std::min(data.size(), mostPerCall)),
                    &written, &atTheEnd) == FALSE) {
      return failureUnless(FALSE);
    }
  }
  return {};
}

Failure read(FileHandle file, std::uint64_t offset, std::span<char> buffer, std::size_t& count) {
  OVERLAPPED position = positionAt(offset);
  DWORD done = 0;
  const BOOL succeeded =
      ::ReadFile(handleOf(file), buffer.data(), static_cast<DWORD>(buffer.size()), &done, &position);
  count = done;
  return failureUnless(succeeded != FALSE || ::GetLastError() == ERROR_HANDLE_EOF);
}

Failure truncate(FileHandle file, std::uint64_t size) {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<LONGLONG>(size);
  return failureUnless(::SetFileInformationByHandle(handleOf(file), FileEndOfFileInfo, &end, sizeof end));
}

Failure sync(FileHandle file) {
  return failureUnless(::FlushFileBuffers(handleOf(file)));
}

Failure close(FileHandle file) {
  return failureUnless(::CloseHandle(handleOf(file)));
}

Failure lock(FileHandle file, bool exclusive, bool waits) {
  // A lock keeps readers out too, so it covers a byte that no file has.
  OVERLAPPED position = positionAt(std::uint64_t{1} << 40U);
  const DWORD flags = (exclusive ? LOCKFILE_EXCLUSIVE_LOCK : 0) | (waits ? 0 : LOCKFILE_FAIL_IMMEDIATELY);
  if (::LockFileEx(handleOf(file), flags, 0, 1, 0, &position) != FALSE) {
    return {};
  }
  return ::GetLastError() == ERROR_LOCK_VIOLATION ? make_error_code(std::errc::operation_would_block)
                                                  : failureUnless(FALSE);
}

Failure makeFolder(const Path& folder, std::uint32_t mode) {
  const Failure failure = checkNewName(folder);
  SECURITY_ATTRIBUTES security = securityOfMode(mode);
  return failure ? failure : failureUnless(::CreateDirectoryW(systemName(folder).c_str(), &security));
}

Failure remove(const Path& path, FileKind kind) {
  const std::wstring name = systemName(path);
  const DWORD attributes = ::GetFileAttributesW(name.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) {
    return failureUnless(FALSE);
  }
  // A junction is removed as a folder is, which leaves its target alone. So it must not pass for one.
  if (kind == FileKind::Folder && statusOf(path).kind != FileKind::Folder) {
    return make_error_code(std::errc::not_a_directory);
  }
  if ((attributes & FILE_ATTRIBUTE_READONLY) != 0) {
    ::SetFileAttributesW(name.c_str(), attributes & ~FILE_ATTRIBUTE_READONLY);
  }
  const bool asFolder = kind != FileKind::File && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  return patiently([&] {
    return failureUnless(asFolder ? ::RemoveDirectoryW(name.c_str()) : ::DeleteFileW(name.c_str()));
  });
}

void openUpFolder(const Path& /*folder*/) {}

Failure rename(const Path& from, const Path& to, Renaming renaming) {
  if (renaming == Renaming::Exchange) {
    return make_error_code(std::errc::function_not_supported);
  }
  if (const Failure failure = checkNewName(to)) {
    return failure;
  }
  // Windows replaces no folder, and its refusal would look like that of a held file.
  const bool replaces = renaming == Renaming::Replace && kindIfReachable(to) != FileKind::Folder;
  const std::wstring source = systemName(from);
  const std::wstring target = systemName(to);
  const Failure failure = patiently([&] {
    return failureUnless(
        ::MoveFileExW(source.c_str(), target.c_str(), replaces ? MOVEFILE_REPLACE_EXISTING : 0));
  });
  if (!failure) {
    noteRenamed(from, to);
  }
  // "Access is denied" is also the answer for a folder with an open file in it, and for an open target.
  return isRefusal(failure) && !checkWritable(from.parent()) && !checkWritable(to.parent())
             ? make_error_code(std::errc::device_or_resource_busy)
             : failure;
}

bool isHeldOpen(const Path& file) {
  const std::wstring name = systemName(file);
  const Handle alone(::CreateFileW(name.c_str(), GENERIC_READ, 0, nullptr, OPEN_EXISTING,
                                   FILE_FLAG_OPEN_REPARSE_POINT, nullptr));
  return !alone && ::GetLastError() == ERROR_SHARING_VIOLATION;
}

Failure setModifyTime(const Path& path, std::int64_t nanoseconds) {
  Handle entry;
  FILE_BASIC_INFO times{};
  times.LastWriteTime.QuadPart = nanoseconds / nanosecondsPerTick + ticksBefore1970;
  const Failure failure = openEntry(path, FILE_WRITE_ATTRIBUTES, Links::Follow, entry);
  return failure
             ? failure
             : failureUnless(::SetFileInformationByHandle(entry.get(), FileBasicInfo, &times, sizeof times));
}

}  // namespace os

std::optional<std::string> lastingIdentityOf(const Path& path) {
  // The number of a file on NTFS counts how often its place was used, so it never comes back.
  FileStatus status;
  return os::inspect(path, os::Links::Follow, status) || status.inode >> 48U == 0
             ? std::nullopt
             : std::optional(fmt::format("{} {}", status.device, status.inode));
}

}  // namespace skills

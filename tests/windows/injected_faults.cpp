// Answers that Wine never gives, and that real Windows gives only by chance. Variables choose them:
//
//   FAULT_KILL_AT    the process dies before its Nth call that changes a folder
//   FAULT_HELD       a program holds this file open, so no folder above it can be renamed
//   FAULT_HELD_FOR   ... but only for so many tries
//   FAULT_JUNCTIONS  "work": a junction is a folder that holds its reparse data in a file, and is followed as
//                    Windows follows it; "lie": making one succeeds and does nothing
//   FAULT_SHARE      if set, each change of an access list is refused and reported, as on a share without
//                    "Full control"
//   FAULT_FLUSH      of a .md file. "fail": the disk is full; "together": ... unless two flushes overlap
#include "support/windows/win32.hpp"

// After windows.h, which it needs.
#include <winioctl.h>

#include <array>
#include <atomic>
#include <cstdlib>

#include "support/process/console.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
#define DECLARE_REAL(call) extern "C" decltype(&::call) __real___imp_##call
DECLARE_REAL(CreateDirectoryW);
DECLARE_REAL(CreateFileW);
DECLARE_REAL(DeleteFileW);
DECLARE_REAL(DeviceIoControl);
DECLARE_REAL(FindFirstFileExW);
DECLARE_REAL(FindNextFileW);
DECLARE_REAL(FlushFileBuffers);
DECLARE_REAL(GetFileInformationByHandleEx);
DECLARE_REAL(MoveFileExW);
DECLARE_REAL(RemoveDirectoryW);

namespace {

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void countChange() {
  static std::atomic<int> changes = 0;
  if (std::to_string(++changes) == setting("FAULT_KILL_AT")) {
    ::TerminateProcess(::GetCurrentProcess(), 137);
  }
}

std::wstring markerOf(const std::wstring& folder) {
  return folder + L"\\.reparse";
}

bool isJunction(const std::wstring& folder) {
  return setting("FAULT_JUNCTIONS") == "work" &&
         ::GetFileAttributesW(markerOf(folder).c_str()) != INVALID_FILE_ATTRIBUTES;
}

skills::os::Handle openMarker(const std::wstring& folder, DWORD creation) {
  return skills::os::Handle(__real___imp_CreateFileW(markerOf(folder).c_str(), GENERIC_READ | GENERIC_WRITE,
                                                     skills::os::shareAll, nullptr, creation, 0, nullptr));
}

/// Reads the data by the layout that Microsoft documents, and not by the program's own structure.
std::wstring targetOf(const std::wstring& junction) {
  std::array<wchar_t, 8192> data{};
  DWORD size = 0;
  ::ReadFile(openMarker(junction, OPEN_EXISTING).get(), data.data(), sizeof data, &size, nullptr);
  const std::wstring target(&data.at(8 + data[4] / 2), data[5] / 2);
  const bool isSound = (DWORD{data[1]} << 16U | data[0]) == IO_REPARSE_TAG_MOUNT_POINT &&
                       data[2] + 8U == size && target.starts_with(LR"(\??\)");
  return isSound ? LR"(\\?\)" + target.substr(4) : L"";
}

std::wstring followed(const std::wstring& name, bool toTheEnd) {
  for (std::size_t end = name.find(L'\\', 7); end != name.npos; end = name.find(L'\\', end + 1)) {
    if (isJunction(name.substr(0, end))) {
      return followed(targetOf(name.substr(0, end)) + name.substr(end), toTheEnd);
    }
  }
  return toTheEnd && isJunction(name) ? followed(targetOf(name), true) : name;
}

std::wstring nameOf(HANDLE entry) {
  std::array<wchar_t, 2048> name{};
  ::GetFinalPathNameByHandleW(entry, name.data(), name.size(), 0);
  return name.data();
}

std::wstring heldFile() {
  return skills::os::systemName(setting("FAULT_HELD"));
}

BOOL failWith(DWORD code) {
  ::SetLastError(code);
  return FALSE;
}

BOOL createDirectory(LPCWSTR name, LPSECURITY_ATTRIBUTES security) {
  countChange();
  return __real___imp_CreateDirectoryW(followed(name, false).c_str(), security);
}

HANDLE createFile(LPCWSTR name, DWORD access, DWORD sharing, LPSECURITY_ATTRIBUTES security, DWORD creation,
                  DWORD flags, HANDLE model) {
  if (creation == CREATE_NEW) {
    countChange();
  }
  if ((access & WRITE_DAC) != 0 && !setting("FAULT_SHARE").empty()) {
    skills::writeStream(skills::Stream::Errors, "refused a new list for " + skills::os::narrow(name) + "\n");
    failWith(ERROR_ACCESS_DENIED);
    return INVALID_HANDLE_VALUE;
  }
  if (sharing == 0 && name == heldFile()) {
    failWith(ERROR_SHARING_VIOLATION);
    return INVALID_HANDLE_VALUE;
  }
  return __real___imp_CreateFileW(followed(name, (flags & FILE_FLAG_OPEN_REPARSE_POINT) == 0).c_str(), access,
                                  sharing, security, creation, flags, model);
}

BOOL deleteFile(LPCWSTR name) {
  countChange();
  return __real___imp_DeleteFileW(followed(name, false).c_str());
}

BOOL removeDirectory(LPCWSTR name) {
  countChange();
  const std::wstring folder = followed(name, false);
  __real___imp_DeleteFileW(markerOf(folder).c_str());
  return __real___imp_RemoveDirectoryW(folder.c_str());
}

BOOL moveFile(LPCWSTR from, LPCWSTR to, DWORD flags) {
  static int refusals = 0;
  countChange();
  if (heldFile().starts_with(from + std::wstring(L"\\")) &&
      std::to_string(refusals) != setting("FAULT_HELD_FOR")) {
    ++refusals;
    return failWith(ERROR_ACCESS_DENIED);
  }
  return __real___imp_MoveFileExW(followed(from, false).c_str(), followed(to, false).c_str(), flags);
}

BOOL flushFile(HANDLE file) {
  static std::atomic<int> begun = 0;
  const std::string fault = setting("FAULT_FLUSH");
  if (!fault.empty() && nameOf(file).ends_with(L".md")) {
    ++begun;
    for (int pauses = 0; fault == "together" && begun < 2 && pauses < 1000; ++pauses) {
      ::Sleep(10);
    }
    if (fault == "fail" || begun < 2) {
      return failWith(ERROR_DISK_FULL);
    }
  }
  return __real___imp_FlushFileBuffers(file);
}

BOOL controlDevice(HANDLE entry, DWORD code, LPVOID input, DWORD inputSize, LPVOID output, DWORD outputSize,
                   LPDWORD size, LPOVERLAPPED position) {
  const std::string junctions = setting("FAULT_JUNCTIONS");
  if (code == FSCTL_SET_REPARSE_POINT && !junctions.empty()) {
    return junctions == "lie" ||
           ::WriteFile(openMarker(nameOf(entry), CREATE_NEW).get(), input, inputSize, size, nullptr);
  }
  if (code == FSCTL_GET_REPARSE_POINT && isJunction(nameOf(entry))) {
    return ::ReadFile(openMarker(nameOf(entry), OPEN_EXISTING).get(), output, outputSize, size, nullptr);
  }
  return __real___imp_DeviceIoControl(entry, code, input, inputSize, output, outputSize, size, position);
}

BOOL describeFile(HANDLE entry, FILE_INFO_BY_HANDLE_CLASS kind, LPVOID facts, DWORD size) {
  if (kind == FileAttributeTagInfo && isJunction(nameOf(entry))) {
    *static_cast<FILE_ATTRIBUTE_TAG_INFO*>(facts) = {FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT,
                                                     IO_REPARSE_TAG_MOUNT_POINT};
    return TRUE;
  }
  return __real___imp_GetFileInformationByHandleEx(entry, kind, facts, size);
}

/// With its closing backslash. The program lists one folder at a time on each thread.
thread_local std::array<wchar_t, 2048> listedFolder{};

HANDLE findFirst(LPCWSTR pattern, FINDEX_INFO_LEVELS level, LPVOID entry, FINDEX_SEARCH_OPS search,
                 LPVOID filter, DWORD flags) {
  const std::wstring name = followed(pattern, false);
  listedFolder = {};
  name.copy(listedFolder.data(), std::min(name.size(), listedFolder.size()) - 1);
  return __real___imp_FindFirstFileExW(name.c_str(), level, entry, search, filter, flags);
}

BOOL findNext(HANDLE search, LPWIN32_FIND_DATAW entry) {
  const BOOL found = __real___imp_FindNextFileW(search, entry);
  if (found != FALSE && isJunction(listedFolder.data() + std::wstring(entry->cFileName))) {
    entry->dwFileAttributes |= FILE_ATTRIBUTE_REPARSE_POINT;
    entry->dwReserved0 = IO_REPARSE_TAG_MOUNT_POINT;
  }
  return found;
}

}  // namespace

extern "C" {
auto* __wrap___imp_CreateDirectoryW = createDirectory;
auto* __wrap___imp_CreateFileW = createFile;
auto* __wrap___imp_DeleteFileW = deleteFile;
auto* __wrap___imp_DeviceIoControl = controlDevice;
auto* __wrap___imp_FindFirstFileExW = findFirst;
auto* __wrap___imp_FindNextFileW = findNext;
auto* __wrap___imp_FlushFileBuffers = flushFile;
auto* __wrap___imp_GetFileInformationByHandleEx = describeFile;
auto* __wrap___imp_MoveFileExW = moveFile;
auto* __wrap___imp_RemoveDirectoryW = removeDirectory;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

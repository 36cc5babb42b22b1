/// What the files of this folder share.
#pragma once

#include <windows.h>

#include <memory>
#include <string>
#include <string_view>

#include "support/files/system_calls.hpp"

namespace skills::os {

std::wstring widen(std::string_view text);
std::string narrow(std::wstring_view text);
/// Absolute, with backslashes and the prefix that lifts the limit of 260 characters.
std::wstring systemName(const Path& path);

Failure failureOfCode(DWORD code);
/// Of a call that answers with false and `GetLastError`.
inline Failure failureUnless(BOOL succeeded) {
  return succeeded != FALSE ? Failure() : failureOfCode(::GetLastError());
}

class Handle {
 public:
  explicit Handle(HANDLE handle = nullptr) : handle_(handle == INVALID_HANDLE_VALUE ? nullptr : handle) {}

  HANDLE get() const { return handle_.get(); }
  explicit operator bool() const { return handle_ != nullptr; }

 private:
  struct Closer {
    void operator()(HANDLE handle) const { ::CloseHandle(handle); }
  };
  std::unique_ptr<void, Closer> handle_;
};

constexpr DWORD shareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

/// Opens a file or a folder, and keeps no other program from using it.
Failure openEntry(const Path& path, DWORD access, Links links, Handle& entry);

/// For a new entry: an access list of its owner alone if `mode` gives others nothing, else its folder's.
SECURITY_ATTRIBUTES securityOfMode(std::uint32_t mode);
Failure openFile(const Path& path, Opening opening, SECURITY_ATTRIBUTES security, FileHandle& file);

/// Only an administrator may flush a volume, so `syncFilesystem` flushes each file that it was told of.
void noteUnsynced(const Path& file);
void noteRenamed(const Path& from, const Path& to);

}  // namespace skills::os

#include "support/windows/win32.hpp"

#include <algorithm>

#include "support/process/system.hpp"

namespace skills {
namespace os {

std::wstring widen(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(::MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string narrow(std::wstring_view text) {
  std::string bytes(3 * text.size(), '\0');
  bytes.resize(::WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), bytes.data(),
                                     static_cast<int>(bytes.size()), nullptr, nullptr));
  return bytes;
}

std::wstring systemName(const Path& path) {
  if (path.empty()) {
    return {};
  }
  // With the prefix, Windows no longer completes a path or takes out its "." and "..".
  Path full = path;
  if (const bool startsAtRoot = path.string().starts_with('/') && !path.string().starts_with("//");
      startsAtRoot || !path.isAbsolute()) {
    (void)findWorkingFolder(full);
    full = startsAtRoot && !full.empty() ? Path(full.parts().front()) / path.withoutRoot() : full / path;
  }
  std::wstring name = widen(full.normal().string());
  std::ranges::replace(name, L'/', L'\\');
  return name.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + name.substr(1) : LR"(\\?\)" + name;
}

Failure failureOfCode(DWORD code) {
  using enum std::errc;
  switch (code) {
    case ERROR_SUCCESS:
      return {};
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_PATHNAME:
    case ERROR_DELETE_PENDING:
      return make_error_code(no_such_file_or_directory);
    case ERROR_DIRECTORY:
      return make_error_code(not_a_directory);
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
      return make_error_code(file_exists);
    case ERROR_DIR_NOT_EMPTY:
      return make_error_code(directory_not_empty);
    case ERROR_ACCESS_DENIED:
      return make_error_code(permission_denied);
    case ERROR_PRIVILEGE_NOT_HELD:
      return make_error_code(operation_not_permitted);
    case ERROR_WRITE_PROTECT:
      return make_error_code(read_only_file_system);
    case ERROR_SHARING_VIOLATION:
      return make_error_code(device_or_resource_busy);
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
      return make_error_code(no_space_on_device);
    case ERROR_NOT_SAME_DEVICE:
      return make_error_code(cross_device_link);
    case ERROR_FILENAME_EXCED_RANGE:
      return make_error_code(filename_too_long);
    case ERROR_CANT_RESOLVE_FILENAME:
      return make_error_code(too_many_symbolic_link_levels);
    case ERROR_NOT_SUPPORTED:
    case ERROR_INVALID_FUNCTION:
    case ERROR_INVALID_PARAMETER:
      return make_error_code(function_not_supported);
    default:
      return {static_cast<int>(code), std::system_category()};
  }
}

Failure openEntry(const Path& path, DWORD access, Links links, Handle& entry) {
  const DWORD flags = FILE_FLAG_BACKUP_SEMANTICS | (links == Links::Keep ? FILE_FLAG_OPEN_REPARSE_POINT : 0);
  const std::wstring name = systemName(path);
  HANDLE opened = ::CreateFileW(name.c_str(), access, shareAll, nullptr, OPEN_EXISTING, flags, nullptr);
  const Failure failure = failureUnless(opened != INVALID_HANDLE_VALUE);
  entry = Handle(opened);
  return failure;
}

}  // namespace os

std::string nameForLibraries(const Path& path) {
  // SQLite adds endings of its own, such as "-journal".
  constexpr std::size_t longestPlainName = MAX_PATH - 20;
  return path.string().size() > longestPlainName ? os::narrow(os::systemName(path)) : path.string();
}

}  // namespace skills

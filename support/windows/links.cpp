// Junctions, which need no privilege, and symbolic links, which do.
#include "support/windows/win32.hpp"

// After windows.h, which it needs.
#include <winioctl.h>

#include <algorithm>
#include <array>
#include <cstddef>

namespace skills::os {
namespace {

/// REPARSE_DATA_BUFFER of the driver kit. Offsets and lengths are in bytes. In a symbolic link, four bytes of
/// flags come before the names.
struct ReparsePoint {
  DWORD tag = 0;
  WORD dataLength = 0;
  WORD reserved = 0;
  WORD targetOffset = 0;
  WORD targetLength = 0;
  WORD shownOffset = 0;
  WORD shownLength = 0;
  std::array<wchar_t, MAXIMUM_REPARSE_DATA_BUFFER_SIZE / 2 - 8> names{};
};

constexpr std::wstring_view kernelPrefix = LR"(\??\)";
constexpr DWORD withoutPrivilege = 2;  // SYMBOLIC_LINK_FLAG_ALLOW_UNPRIVILEGED_CREATE

bool makeJunction(const Path& link, const Path& target) {
  const std::wstring shown = systemName(target).substr(kernelPrefix.size());
  const std::wstring names = std::wstring(kernelPrefix) + shown + L'\0' + shown + L'\0';
  ReparsePoint point{.tag = IO_REPARSE_TAG_MOUNT_POINT};
  if (names.size() > point.names.size() || makeFolder(link, 0777)) {
    return false;
  }
  std::ranges::copy(names, point.names.begin());
  point.targetLength = static_cast<WORD>(2 * (kernelPrefix.size() + shown.size()));
  point.shownOffset = point.targetLength + 2;
  point.shownLength = static_cast<WORD>(2 * shown.size());
  const auto size = static_cast<DWORD>(offsetof(ReparsePoint, names) + 2 * names.size());
  point.dataLength = static_cast<WORD>(size - offsetof(ReparsePoint, targetOffset));
  Handle folder;
  DWORD unused = 0;
  return !openEntry(link, GENERIC_WRITE, Links::Keep, folder) &&
         ::DeviceIoControl(folder.get(), FSCTL_SET_REPARSE_POINT, &point, size, nullptr, 0, &unused,
                           nullptr) != FALSE;
}

bool makeSymbolicLink(const Path& link, const Path& target, bool toFolder) {
  std::wstring text = widen(target.string());
  std::ranges::replace(text, L'/', L'\\');
  return ::CreateSymbolicLinkW(systemName(link).c_str(), text.c_str(),
                               withoutPrivilege | (toFolder ? SYMBOLIC_LINK_FLAG_DIRECTORY : 0)) != FALSE;
}

/// Wine, and some network filesystems, report success and make no link.
bool cameAbout(bool claimed, const Path& link) {
  std::string target;
  if (claimed && !readLink(link, target)) {
    return true;
  }
  ::RemoveDirectoryW(systemName(link).c_str());
  return false;
}

}  // namespace

Failure makeLink(const Path& link, std::string_view target) {
  FileStatus status;
  if (!inspect(link, Links::Keep, status)) {
    return make_error_code(std::errc::file_exists);
  }
  // A target that is not there yet is a skill's folder, which the same transaction brings.
  const Path place = target;
  const bool toFolder = kindIfReachable(link.parent() / place) != FileKind::File;
  const bool suitsJunction = toFolder && place.isAbsolute() && !place.string().starts_with("//");
  const bool made = (suitsJunction && cameAbout(makeJunction(link, place), link)) ||
                    cameAbout(makeSymbolicLink(link, place, toFolder), link);
  return made ? Failure() : make_error_code(std::errc::function_not_supported);
}

Failure readLink(const Path& path, std::string& target) {
  Handle link;
  ReparsePoint point;
  DWORD size = 0;
  if (const Failure failure = openEntry(path, FILE_READ_ATTRIBUTES, Links::Keep, link)) {
    return failure;
  }
  if (::DeviceIoControl(link.get(), FSCTL_GET_REPARSE_POINT, nullptr, 0, &point, sizeof point, &size,
                        nullptr) == FALSE) {
    return failureUnless(FALSE);
  }
  const bool isSymbolic = point.tag == IO_REPARSE_TAG_SYMLINK;
  const std::size_t start = point.targetOffset / 2 + (isSymbolic ? 2 : 0);
  if ((!isSymbolic && point.tag != IO_REPARSE_TAG_MOUNT_POINT) ||
      start + point.targetLength / 2 > point.names.size()) {
    return make_error_code(std::errc::function_not_supported);
  }
  std::wstring text(point.names.data() + start, point.targetLength / 2);
  if (text.starts_with(kernelPrefix)) {
    text[1] = L'\\';  // Now it is the prefix that `Path` takes off.
  }
  target = Path(narrow(text)).string();
  return {};
}

Failure makeHardLink(const Path& link, const Path& original) {
  return failureUnless(::CreateHardLinkW(systemName(link).c_str(), systemName(original).c_str(), nullptr));
}

}  // namespace skills::os

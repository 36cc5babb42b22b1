// What modes are on other systems.
#include "support/windows/win32.hpp"

// After windows.h, which they need.
#include <aclapi.h>
#include <fmt/format.h>
#include <sddl.h>

#include <algorithm>
#include <array>

#include "support/error.hpp"
#include "support/files/file_moves.hpp"

namespace skills {
namespace os {
namespace {

struct LocalDeleter {
  void operator()(void* memory) const { ::LocalFree(memory); }
};
using LocalMemory = std::unique_ptr<void, LocalDeleter>;

/// As text, such as "S-1-5-21-…".
std::wstring idOfThisUser() {
  HANDLE opened = nullptr;
  ::OpenProcessToken(::GetCurrentProcess(), TOKEN_QUERY, &opened);
  const Handle token(opened);
  alignas(TOKEN_USER) std::array<char, sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE> user{};
  DWORD size = 0;
  wchar_t* text = nullptr;
  if (::GetTokenInformation(token.get(), TokenUser, user.data(), user.size(), &size) == FALSE ||
      ::ConvertSidToStringSidW(reinterpret_cast<TOKEN_USER*>(user.data())->User.Sid, &text) == FALSE) {
    throw systemError("read", "this user's identity", failureUnless(FALSE));
  }
  const LocalMemory owner(text);
  return text;
}

/// Full control for this user and the system, handed down, with nothing inherited.
PSECURITY_DESCRIPTOR privateDescriptor() {
  static const LocalMemory descriptor = [] {
    const std::wstring text = L"D:P(A;OICI;FA;;;" + idOfThisUser() + L")(A;OICI;FA;;;SY)";
    PSECURITY_DESCRIPTOR made = nullptr;
    if (::ConvertStringSecurityDescriptorToSecurityDescriptorW(text.c_str(), SDDL_REVISION_1, &made,
                                                               nullptr) == FALSE) {
      throw systemError("make", "an access list", failureUnless(FALSE));
    }
    return LocalMemory(made);
  }();
  return descriptor.get();
}

Failure readDescriptor(const Path& path, LocalMemory& descriptor) {
  Handle entry;
  PSECURITY_DESCRIPTOR found = nullptr;
  Failure failure = openEntry(path, READ_CONTROL, Links::Follow, entry);
  if (!failure) {
    failure = failureOfCode(::GetSecurityInfo(entry.get(), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, nullptr,
                                              nullptr, nullptr, nullptr, &found));
  }
  descriptor.reset(found);
  return failure;
}

PACL listOf(PSECURITY_DESCRIPTOR descriptor) {
  PACL list = nullptr;
  BOOL present = FALSE;
  BOOL defaulted = FALSE;
  ::GetSecurityDescriptorDacl(descriptor, &present, &list, &defaulted);
  return list;
}

Failure applyDescriptor(PSECURITY_DESCRIPTOR descriptor, const Path& path) {
  SECURITY_DESCRIPTOR_CONTROL control = 0;
  DWORD revision = 0;
  ::GetSecurityDescriptorControl(descriptor, &control, &revision);
  const DWORD inheritance = (control & SE_DACL_PROTECTED) != 0 ? PROTECTED_DACL_SECURITY_INFORMATION
                                                               : UNPROTECTED_DACL_SECURITY_INFORMATION;
  Handle entry;
  Failure failure = openEntry(path, READ_CONTROL | WRITE_DAC, Links::Follow, entry);
  if (!failure) {
    failure =
        failureOfCode(::SetSecurityInfo(entry.get(), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION | inheritance,
                                        nullptr, nullptr, listOf(descriptor), nullptr));
  }
  // A share that gives "Change" and not "Full control" refuses this even to a file's owner.
  return failure == std::errc::permission_denied ? make_error_code(std::errc::operation_not_permitted)
                                                 : failure;
}

bool letsEveryUserRead(PACL list) {
  for (DWORD index = 0; index < list->AceCount; ++index) {
    void* found = nullptr;
    auto* entry = ::GetAce(list, index, &found) == FALSE ? nullptr : static_cast<ACCESS_ALLOWED_ACE*>(found);
    const auto names = [&](WELL_KNOWN_SID_TYPE group) {
      return ::IsWellKnownSid(&entry->SidStart, group) != FALSE;
    };
    if (entry != nullptr && entry->Header.AceType == ACCESS_ALLOWED_ACE_TYPE &&
        (entry->Mask & FILE_READ_DATA) != 0 &&
        std::ranges::any_of(std::array{WinWorldSid, WinAuthenticatedUserSid, WinBuiltinUsersSid}, names)) {
      return true;
    }
  }
  return false;
}

}  // namespace

SECURITY_ATTRIBUTES securityOfMode(std::uint32_t mode) {
  return {sizeof(SECURITY_ATTRIBUTES), isPrivateMode(mode) ? privateDescriptor() : nullptr, FALSE};
}

Failure createGuardedLike(const Path& path, const Path& model, FileHandle& file) {
  // A list that is given at the start needs no right to change it.
  LocalMemory descriptor;
  const Failure failure = readDescriptor(model, descriptor);
  const bool hasList = !failure && listOf(descriptor.get()) != nullptr;
  return failure && !meansUnsupported(failure)
             ? failure
             : openFile(path, Opening::CreateNew,
                        {sizeof(SECURITY_ATTRIBUTES), hasList ? descriptor.get() : nullptr, FALSE}, file);
}

Failure makePrivate(const Path& path) {
  return applyDescriptor(privateDescriptor(), path);
}

Failure setMode(const Path& path, std::uint32_t mode) {
  return (mode & 0077U) == 0 ? applyDescriptor(privateDescriptor(), path) : Failure();
}

Failure copyPermissions(const Path& from, const Path& to) {
  LocalMemory descriptor;
  const Failure failure = readDescriptor(from, descriptor);
  // No list at all, as on FAT, would give everyone everything.
  return failure || listOf(descriptor.get()) == nullptr ? failure : applyDescriptor(descriptor.get(), to);
}

}  // namespace os

bool isPrivateMode(std::uint32_t mode) {
  return (mode & 0077U) == 0;
}

std::optional<std::string> commandToMakePrivate(const Path& file) {
  os::LocalMemory descriptor;
  PACL list = os::readDescriptor(file, descriptor) ? nullptr : os::listOf(descriptor.get());
  if (list == nullptr || !os::letsEveryUserRead(list)) {
    return std::nullopt;
  }
  return fmt::format(
      R"(icacls "{}" /inheritance:r /remove:g *S-1-1-0 *S-1-5-11 *S-1-5-32-545 /grant:r *{}:F)",
      file.string(), os::narrow(os::idOfThisUser()));
}

}  // namespace skills

#include "support/process/system.hpp"

#include "support/windows/win32.hpp"

// After windows.h, which they need.
#include <bcrypt.h>
#include <shellapi.h>
#include <userenv.h>

#include <array>
#include <clocale>

#include "support/error.hpp"
#include "support/platform.hpp"
#include "support/text/utf8_locale.hpp"

namespace skills {
namespace {

constexpr std::array<std::string_view, 4> endings{".exe", ".com", ".cmd", ".bat"};
/// As MSYS2 names them. The download holds both, and loads neither.
constexpr std::array<std::pair<std::string_view, const wchar_t*>, 2> libraryFiles{
    {{"libcurl", L"libcurl-4.dll"}, {"libarchive", L"libarchive-13.dll"}}};

}  // namespace

constinit const Platform platform{.name = "windows",
                                  .hasWindowsPaths = true,
                                  .hasExecutableBit = false,
                                  .ignoresCase = true,
                                  .sharesTemporaryFolder = false,
                                  .homeVariable = "USERPROFILE",
                                  .searchPathSeparator = ';',
                                  .programEndings = endings,
                                  .longestArgument = 30'000,
                                  .configFolder = "${APPDATA:-~/AppData/Roaming}/skills",
                                  .cacheFolder = "${LOCALAPPDATA:-~/AppData/Local}/skills/cache",
                                  .stateFolder = "${LOCALAPPDATA:-~/AppData/Local}/skills/state",
                                  .temporaryFolder = "${TEMP:-~/AppData/Local/Temp}",
                                  // Unlike ProgramData, only an administrator can add a folder here.
                                  .machinePolicy = "C:/Program Files/skills/policy.json"};

std::vector<std::string> os::argumentsOf(int count, char** /*words*/) {
  wchar_t** words = ::CommandLineToArgvW(::GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int index = 1; words != nullptr && index < count; ++index) {
    arguments.push_back(narrow(words[index]));
  }
  ::LocalFree(words);
  return arguments;
}

std::vector<std::string> os::variablesOfThisProcess() {
  wchar_t* block = ::GetEnvironmentStringsW();
  std::vector<std::string> variables;
  for (const wchar_t* entry = block; entry != nullptr && *entry != L'\0'; entry += std::wcslen(entry) + 1) {
    variables.push_back(narrow(entry));
  }
  ::FreeEnvironmentStringsW(block);
  return variables;
}

std::error_code os::findWorkingFolder(Path& folder) {
  std::wstring name(::GetCurrentDirectoryW(0, nullptr), L'\0');
  const DWORD length = ::GetCurrentDirectoryW(static_cast<DWORD>(name.size()), name.data());
  const Failure failure = failureUnless(length != 0);
  folder = narrow(name.substr(0, length));
  return failure;
}

Path os::homeOfThisUser() {
  HANDLE opened = nullptr;
  ::OpenProcessToken(::GetCurrentProcess(), TOKEN_QUERY, &opened);
  const Handle token(opened);
  std::array<wchar_t, MAX_PATH> name{};
  DWORD size = name.size();
  return ::GetUserProfileDirectoryW(token.get(), name.data(), &size) == FALSE ? "" : narrow(name.data());
}

void os::fillWithRandomBytes(std::span<char> bytes) {
  if (::BCryptGenRandom(nullptr, reinterpret_cast<PUCHAR>(bytes.data()), static_cast<ULONG>(bytes.size()),
                        BCRYPT_USE_SYSTEM_PREFERRED_RNG) < 0) {
    throw systemError("read", "the system's random numbers", make_error_code(std::errc::io_error));
  }
}

void* os::loadLibrary(const std::string& name, std::string& reason) {
  for (const auto& [owner, file] : libraryFiles) {
    // Never from the working folder, where a cloned project could have put one.
    constexpr DWORD places = LOAD_LIBRARY_SEARCH_APPLICATION_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32;
    if (HMODULE library = owner == name ? ::LoadLibraryExW(file, nullptr, places) : nullptr) {
      return library;
    }
  }
  reason = "it, or a library that it needs, is not beside skills.exe";
  return nullptr;
}

void* os::findSymbol(void* library, const char* name) {
  return reinterpret_cast<void*>(::GetProcAddress(static_cast<HMODULE>(library), name));
}

struct ScopedUtf8Locale::State {};

ScopedUtf8Locale::ScopedUtf8Locale() {
  // MSYS2's libarchive shares this program's C runtime, and that of the download gives UTF-8 in any locale.
  // Nothing needs the locale back.
  [[maybe_unused]] static const char* const name = std::setlocale(LC_CTYPE, ".UTF8");
}

ScopedUtf8Locale::~ScopedUtf8Locale() = default;

}  // namespace skills

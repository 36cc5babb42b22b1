#include "support/process/system.hpp"

#include <dlfcn.h>
#include <pwd.h>
#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <memory>

#include "support/error.hpp"
#include "support/platform.hpp"

#ifdef __APPLE__
extern "C" char** environ;
#endif

namespace skills {
namespace {

constexpr std::array<std::string_view, 1> noEnding{""};

/// Debian, Ubuntu and Arch; Fedora and RHEL, new and old; SUSE; Alpine and macOS.
constexpr std::array<std::string_view, 5> bundles{
    "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};

#ifdef __APPLE__
constexpr bool isMacOs = true;
/// The system's libcurl trusts the keychain.
constexpr std::array libraryFiles{"/usr/lib/libcurl.4.dylib",
                                  "/opt/homebrew/opt/libarchive/lib/libarchive.13.dylib"};
#else
constexpr bool isMacOs = false;
constexpr std::array libraryFiles{"libcurl.so.4", "libcurl-gnutls.so.4", "libarchive.so.13"};
#endif

}  // namespace

constinit const Platform platform{.name = isMacOs ? "macos" : "linux",
                                  .ignoresCase = isMacOs,
                                  .decomposesArchiveNames = isMacOs,
                                  .programEndings = noEnding,
                                  .longestArgument = (128 << 10) - 1,
                                  .configFolder = "${XDG_CONFIG_HOME:-~/.config}/skills",
                                  .cacheFolder = "${XDG_CACHE_HOME:-~/.cache}/skills",
                                  .stateFolder = "${XDG_STATE_HOME:-~/.local/state}/skills",
                                  .temporaryFolder = "${TMPDIR:-/tmp}",
                                  .machinePolicy = "/etc/skills/policy.json",
                                  .certificateBundles = bundles};

std::vector<std::string> os::argumentsOf(int count, char** words) {
  return {words + std::min(count, 1), words + count};
}

std::vector<std::string> os::variablesOfThisProcess() {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    variables.emplace_back(*entry);
  }
  return variables;
}

std::error_code os::findWorkingFolder(Path& folder) {
  const std::unique_ptr<char, decltype(&std::free)> name(::getcwd(nullptr, 0), std::free);
  if (!name) {
    return {errno, std::generic_category()};
  }
  folder = name.get();
  return {};
}

Path os::homeOfThisUser() {
  const passwd* user = ::getpwuid(::getuid());
  return user == nullptr || user->pw_dir == nullptr ? "" : user->pw_dir;
}

void os::fillWithRandomBytes(std::span<char> bytes) {
  constexpr std::size_t mostPerCall = 256;
  for (std::size_t at = 0; at < bytes.size(); at += mostPerCall) {
    if (::getentropy(&bytes[at], std::min(mostPerCall, bytes.size() - at)) != 0) {
      throw systemError("read", "the system's random numbers", errno);
    }
  }
}

void* os::loadLibrary(const std::string& name, std::string& reason) {
  for (const char* file : libraryFiles) {
    if (Path(file).fileName().starts_with(name)) {
      if (void* library = ::dlopen(file, RTLD_LAZY | RTLD_LOCAL)) {
        return library;
      }
      reason = reason.empty() ? ::dlerror() : reason;
    }
  }
  return nullptr;
}

void* os::findSymbol(void* library, const char* name) {
  return ::dlsym(library, name);
}

}  // namespace skills

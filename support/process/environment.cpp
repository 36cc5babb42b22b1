#include "support/process/environment.hpp"

#include <pwd.h>
#include <unistd.h>

#include "support/error.hpp"
#include "support/files/files.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

fs::path tidy(const fs::path& path) {
  fs::path normal = path.lexically_normal();
  return normal.has_filename() || !normal.has_relative_path() ? normal : normal.parent_path();
}

fs::path ownFolder(const Environment& environment, const char* part, const char* variable,
                   const char* underHome) {
  if (const auto root = environment.get("SKILLS_HOME")) {
    return environment.resolve(*root) / part;
  }
  if (const auto base = environment.absolutePath(variable)) {
    return *base / "skills";
  }
  return environment.home() / underHome / "skills";
}

}  // namespace

Environment Environment::ofThisProcess() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const auto equals = text.find('='); equals != std::string_view::npos) {
      environment.variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  std::error_code failure;
  environment.workingFolder = fs::current_path(failure);
  if (failure) {
    throw Error(ExitCode::Failed, "cannot find the working folder: " + failure.message(),
                "change to a folder that exists");
  }
  return environment;
}

std::optional<std::string> Environment::get(std::string_view name) const {
  const auto found = variables.find(name);
  if (found == variables.end() || trim(found->second).empty()) {
    return std::nullopt;
  }
  return std::string(trim(found->second));
}

std::optional<fs::path> Environment::absolutePath(std::string_view name) const {
  const auto value = get(name);
  if (!value || !value->starts_with('/')) {
    return std::nullopt;
  }
  return tidy(*value);
}

fs::path Environment::resolve(const fs::path& path) const {
  return tidy(workingFolder / path);
}

std::string Environment::display(const fs::path& path) const {
  const auto homeFolder = absolutePath("HOME");
  const bool inHome = homeFolder && homeFolder->has_relative_path() && isWithin(path, *homeFolder);
  // From the home folder or above it, "~/…" says more than a relative path.
  const bool aboveHome = inHome && isWithin(*homeFolder, workingFolder);
  if (!aboveHome && workingFolder.has_relative_path() && isWithin(path, workingFolder)) {
    return path.lexically_relative(workingFolder).string();
  }
  if (inHome) {
    return tidy("~" / path.lexically_relative(*homeFolder)).string();
  }
  return path.string();
}

fs::path Environment::home() const {
  if (auto folder = absolutePath("HOME")) {
    return std::move(*folder);
  }
  const passwd* user = ::getpwuid(::getuid());
  if (user == nullptr || user->pw_dir == nullptr || user->pw_dir[0] != '/') {
    throw Error(ExitCode::Failed, "cannot find the home folder", "set HOME to an absolute path");
  }
  return tidy(user->pw_dir);
}

fs::path Environment::configFolder() const {
  return ownFolder(*this, "config", "XDG_CONFIG_HOME", ".config");
}

fs::path Environment::cacheFolder() const {
  return ownFolder(*this, "cache", "XDG_CACHE_HOME", ".cache");
}

fs::path Environment::stateFolder() const {
  return ownFolder(*this, "state", "XDG_STATE_HOME", ".local/state");
}

}  // namespace skills

#include "support/process/environment.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/platform.hpp"
#include "support/process/system.hpp"
#include "support/text/text.hpp"
#include "support/text/variables.hpp"

namespace skills {
namespace {

Path ownFolder(const Environment& environment, const char* part, std::string_view pattern) {
  const auto root = environment.get("SKILLS_HOME");
  return root ? environment.resolve(*root) / part : expandPath(pattern, environment).value();
}

}  // namespace

bool VariableOrder::operator()(std::string_view left, std::string_view right) const {
  if (!platform.hasWindowsPaths) {
    return left < right;
  }
  // In capitals, which is also the order in which Windows wants a child's variables.
  const auto capital = [](char letter) {
    return letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter;
  };
  return std::ranges::lexicographical_compare(left, right, {}, capital, capital);
}

Environment Environment::ofThisProcess() {
  Environment environment;
  for (const std::string& text : os::variablesOfThisProcess()) {
    if (const auto equals = text.find('=', 1); equals != std::string::npos) {
      environment.variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  if (const std::error_code failure = os::findWorkingFolder(environment.workingFolder)) {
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

std::optional<Path> Environment::absolutePath(std::string_view name) const {
  const auto value = get(name);
  if (!value || !Path(*value).isAbsolute()) {
    return std::nullopt;
  }
  return Path(*value).normal();
}

Path Environment::resolve(const Path& path) const {
  return (workingFolder / path).normal();
}

std::string Environment::display(const Path& path) const {
  const auto homeFolder = namedHome();
  const bool inHome = homeFolder && homeFolder->isBelowRoot() && isWithin(path, *homeFolder);
  // From the home folder or above it, "~/…" says more than a relative path.
  const bool aboveHome = inHome && isWithin(*homeFolder, workingFolder);
  if (!aboveHome && workingFolder.isBelowRoot() && isWithin(path, workingFolder)) {
    return path.relativeTo(workingFolder).string();
  }
  if (inHome) {
    return ("~" / path.relativeTo(*homeFolder)).normal().string();
  }
  return path.string();
}

std::optional<Path> Environment::namedHome() const {
  return absolutePath(platform.homeVariable);
}

Path Environment::home() const {
  Path folder = namedHome().value_or("");
  folder = folder.empty() ? os::homeOfThisUser().normal() : folder;
  if (!folder.isAbsolute()) {
    throw Error(ExitCode::Failed, "cannot find the home folder",
                "set " + std::string(platform.homeVariable) + " to an absolute path");
  }
  return folder;
}

Path Environment::temporaryFolder() const {
  return expandPath(platform.temporaryFolder, *this).value();
}

Path Environment::configFolder() const {
  return ownFolder(*this, "config", platform.configFolder);
}

Path Environment::cacheFolder() const {
  return ownFolder(*this, "cache", platform.cacheFolder);
}

Path Environment::stateFolder() const {
  return ownFolder(*this, "state", platform.stateFolder);
}

}  // namespace skills

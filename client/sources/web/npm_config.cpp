#include "client/sources/web/npm_config.hpp"

#include "client/sources/web/base64.hpp"
#include "support/http/url.hpp"
#include "support/limits.hpp"
#include "support/process/process.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::map<std::string, std::string> readNpmrc(const Path& file) {
  std::map<std::string, std::string> settings;
  const std::string text = replaceAll(
      decodeText(readFileIfExists(file, limits::manifestBytes.value).value_or("")).utf8, "\r", "\n");
  for (const std::string_view line : splitLines(text)) {
    if (trim(line).starts_with('[')) {
      break;  // What stands in a section is no setting of npm's.
    }
    if (const std::size_t sign = line.find('='); sign != std::string_view::npos) {
      const auto bare = [](std::string_view word) {
        word = trim(word);
        return std::string(word.starts_with('"') || word.starts_with('\'')
                               ? word.substr(1, word.find(word.front(), 1) - 1)
                               : trim(word.substr(0, word.find_first_of(";#"))));
      };
      settings[bare(line.substr(0, sign))] = bare(line.substr(sign + 1));
    }
  }
  return settings;
}

/// Fills in ${NAME}, and ${NAME?}, which may be unset. A backslash keeps either as it is.
std::string withNpmVariables(std::string_view text, const Environment& environment) {
  std::string result;
  while (!text.empty()) {
    const std::size_t end = text.starts_with("${") ? text.find('}') : std::string_view::npos;
    if (end == std::string_view::npos) {
      text.remove_prefix(text.starts_with("\\${") ? 1 : 0);
      result += text.front();
      text.remove_prefix(1);
      continue;
    }
    const bool isOptional = text[end - 1] == '?';
    result += environment.get(text.substr(2, end - (isOptional ? 3 : 2)))
                  .value_or(std::string(isOptional ? "" : text.substr(0, end + 1)));
    text.remove_prefix(end + 1);
  }
  return result;
}

std::map<std::string, std::string> npmSettingsIn(const Environment& environment) {
  constexpr std::string_view prefix = "npm_config_";
  std::map<std::string, std::string> settings;
  for (const auto& [name, value] : environment.variables) {
    if (lowerAscii(name).starts_with(prefix) && !trim(value).empty()) {
      // The key of a login keeps its case. Of two spellings, the lower one comes later, and wins.
      const std::string key = name.substr(prefix.size());
      settings[key.starts_with("//") ? key : lowerAscii(key)] = trim(value);
    }
  }
  return settings;
}

}  // namespace

NpmConfig::NpmConfig(const Environment& environment)
    : environment_(environment), settings_(npmSettingsIn(environment)) {
  const auto pathOf = [&](const std::string& text) {
    return text.starts_with("~/") ? environment.home() / text.substr(2) : environment.resolve(text);
  };
  const std::string named = setting("userconfig");
  addFile(pathOf(named.empty() ? "~/.npmrc" : named));
  if (const std::string global = setting("globalconfig"); !global.empty()) {
    addFile(pathOf(global));
  } else if (const std::string prefix = setting("prefix"); !prefix.empty()) {
    addFile(pathOf(prefix) / "etc/npmrc");
  }
}

/// What is set already stays.
void NpmConfig::addFile(const Path& file) {
  for (const auto& [key, value] : readNpmrc(file)) {
    settings_.emplace(withNpmVariables(key, environment_), withNpmVariables(value, environment_));
  }
}

std::string NpmConfig::setting(const std::string& key) const {
  const auto found = settings_.find(key);
  return found == settings_.end() ? "" : found->second;
}

std::string NpmConfig::registryOfScope(const std::string& package) const {
  if (!package.starts_with('@')) {
    return {};
  }
  const std::string key = package.substr(0, package.find('/')) + ":registry";
  if (settings_.contains(key)) {
    return settings_.at(key);
  }
  for (Path folder = environment_.workingFolder; folder.isBelowRoot(); folder = folder.parent()) {
    if (const auto project = readNpmrc(folder / ".npmrc"); project.contains(key)) {
      return project.at(key);
    }
    if (statusOf(folder / ".git").exists()) {
      break;
    }
  }
  return {};
}

std::string NpmConfig::registryOf(const NpmPackage& package) const {
  std::string url = registryOfScope(package.name);
  url = url.empty() ? package.registry : url;
  url = url.empty() ? setting("registry") : url;
  if (url.empty() && findProgram("npm", environment_)) {
    ProcessRequest request{.arguments = {"npm", "config", "get", "registry"}, .environment = environment_};
    // Away from the project, whose .npmrc is outside input.
    request.environment.workingFolder = "/";
    url = trim(runProcess(request).output);
  }
  return url.empty() || url.ends_with('/') ? url : url + "/";
}

bool NpmConfig::addLoginOf(const std::string& address, HttpRequest& request) const {
  const Url url = Url::parseHttp(address).value_or(Url());
  // The longest path wins, and may be written with or without its last slash.
  for (std::string place = "//" + url.host + url.path; place.size() > 2;
       place.resize(place.ends_with('/') ? place.size() - 1 : place.rfind('/') + 1)) {
    if (const std::string token = setting(place + ":_authToken"); !token.empty()) {
      request.bearerToken = token;
      return true;
    }
    const std::string user = setting(place + ":username");
    const std::string password = setting(place + ":_password");
    std::string login = setting(place + ":_auth");
    if (login.empty() && !user.empty() && !password.empty()) {
      login = toBase64(user + ":" + fromBase64(password));
    }
    if (!login.empty()) {
      request.headers["Authorization"] = "Basic " + login;
      return true;
    }
  }
  request.credentials = url.userInfo;
  return !url.userInfo.empty();
}

bool NpmConfig::authorise(HttpRequest& request) const {
  return addLoginOf(request.url, request);
}

void NpmConfig::authorise(HttpRequest& request, const NpmPackage& package) const {
  if (authorise(request)) {
    return;
  }
  if (const std::string registry = registryOf(package); isSameOrigin(registry, request.url)) {
    addLoginOf(registry, request);
  }
}

}  // namespace skills

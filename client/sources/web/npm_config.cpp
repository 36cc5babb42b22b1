#include "client/sources/web/npm_config.hpp"

#include "support/http/url.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::map<std::string, std::string> readNpmrc(const Path& file) {
  std::map<std::string, std::string> settings;
  const std::string text = replaceAll(
      decodeText(readFileIfExists(file, limits::manifestBytes.value).value_or("")).utf8, "\r", "\n");
  for (const std::string_view line : splitLines(text)) {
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

std::string withNpmVariables(std::string value, const Environment& environment) {
  for (const auto& [name, text] : environment.variables) {
    value = replaceAll(value, "${" + name + "}", text);
  }
  return value;
}

}  // namespace

NpmConfig::NpmConfig(const Environment& environment) : environment_(environment) {
  const auto named = environment.absolutePath("NPM_CONFIG_USERCONFIG");
  user_ = readNpmrc(named.value_or(
      environment.absolutePath("npm_config_userconfig").value_or(environment.home() / ".npmrc")));
}

std::string NpmConfig::registryOfScope(const std::string& package) const {
  if (!package.starts_with('@')) {
    return {};
  }
  const std::string key = package.substr(0, package.find('/')) + ":registry";
  if (const auto chosen = environment_.get("npm_config_" + key)) {
    return *chosen;
  }
  if (user_.contains(key)) {
    return withNpmVariables(user_.at(key), environment_);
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

void NpmConfig::authorise(HttpRequest& request) const {
  const Url url = Url::parseHttp(request.url).value_or(Url());
  // The longest path wins, and may be written with or without its last slash.
  for (std::string place = "//" + url.host + url.path; place.size() > 2;
       place.resize(place.ends_with('/') ? place.size() - 1 : place.rfind('/') + 1)) {
    if (const auto token = user_.find(place + ":_authToken"); token != user_.end()) {
      request.bearerToken = withNpmVariables(token->second, environment_);
      return;
    }
    if (const auto login = user_.find(place + ":_auth"); login != user_.end()) {
      request.headers["Authorization"] = "Basic " + withNpmVariables(login->second, environment_);
      return;
    }
  }
}

}  // namespace skills

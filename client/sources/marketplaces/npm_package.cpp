#include <fmt/format.h>

#include "client/sources/marketplaces/marketplace_entry.hpp"
#include "registry-schema/version.hpp"
#include "support/json/json.hpp"
#include "support/process/process.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string registryOf(const PluginLocation& location, const Environment& environment) {
  std::string url = location.url;
  for (const char* variable : {"npm_config_registry", "NPM_CONFIG_REGISTRY"}) {
    url = url.empty() ? environment.get(variable).value_or("") : url;
  }
  if (url.empty() && findProgram("npm", environment)) {
    ProcessRequest request{.arguments = {"npm", "config", "get", "registry"}, .environment = environment};
    // Away from the project, whose .npmrc is outside input.
    request.environment.workingFolder = "/";
    url = trim(runProcess(request).output);
  }
  if (!isHttpUrl(url)) {
    throw Error(ExitCode::Failed,
                fmt::format("no npm registry is known for {}", printableLine(location.package)),
                "install npm, or set NPM_CONFIG_REGISTRY to the registry's URL");
  }
  return url.ends_with('/') ? url : url + "/";
}

/// A tag, such as "latest", or the highest version in a range.
std::optional<JsonReader> chooseVersion(const JsonReader& package, const std::string& wanted) {
  if (const auto tags = package.find("dist-tags"); tags && tags->find(wanted)) {
    return package.at("versions").find(tags->stringOr(wanted));
  }
  const auto range = VersionRange::parse(wanted);
  std::optional<Version> highest;
  std::optional<JsonReader> chosen;
  for (const auto& [text, description] : package.membersAt("versions")) {
    const auto version = Version::parse(text);
    if (range && version && range->matches(*version) && (!highest || *highest < *version)) {
      highest = version;
      chosen = description;
    }
  }
  return chosen;
}

}  // namespace

std::string npmTarballUrl(const PluginLocation& location, SourceContext& context) {
  const std::string shownName = "the npm package " + printableLine(location.package);
  if (context.options.offline) {
    throw Error(ExitCode::Failed, fmt::format("{} cannot be looked up offline", shownName),
                "run the command without --offline");
  }
  const std::string url =
      registryOf(location, context.environment) + replaceAll(percentEncode(location.package), "%40", "@");
  context.permit(displayUrl(url), Trust::Digest);
  const HttpResponse response =
      context.http.get({.url = url, .headers = {{"Accept", "application/vnd.npm.install-v1+json"}}});
  response.require();

  const JsonOrigin origin{shownName, ExitCode::Failed, "check which npm registry is in use"};
  const Json document = parseJson(response.body, origin);
  const std::string wanted = location.packageRange.empty() ? "latest" : location.packageRange;
  const auto version = chooseVersion(JsonReader(document, origin), wanted);
  if (!version) {
    throw Error(ExitCode::Refused, fmt::format("{} has no version `{}`", shownName, printableLine(wanted)),
                "tell the marketplace's owner");
  }
  return version->at("dist").at("tarball").string();
}

}  // namespace skills

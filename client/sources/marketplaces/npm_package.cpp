#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>

#include "client/sources/marketplaces/marketplace_entry.hpp"
#include "client/sources/web/npm_config.hpp"
#include "registry-schema/version.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/process/process.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string registryOf(const PluginLocation& location, const Environment& environment) {
  std::string url = NpmConfig(environment).registryOfScope(location.package);
  url = url.empty() ? location.url : url;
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

std::string hashOf(const std::string& algorithm, const Blob& content) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  unsigned size = 0;
  if (!hash || EVP_DigestInit(hash.get(), EVP_get_digestbyname(algorithm.c_str())) != 1) {
    throw Error(ExitCode::Failed, "OpenSSL cannot compute " + algorithm, "check its configuration");
  }
  content.stream([&](std::string_view chunk) { EVP_DigestUpdate(hash.get(), chunk.data(), chunk.size()); });
  EVP_DigestFinal(hash.get(), bytes.data(), &size);
  return {bytes.begin(), bytes.begin() + size};
}

std::string base64Of(const std::string& bytes) {
  std::vector<unsigned char> text(2 * bytes.size() + 4);
  const int size = EVP_EncodeBlock(text.data(), reinterpret_cast<const unsigned char*>(bytes.data()),
                                   static_cast<int>(bytes.size()));
  return {text.begin(), text.begin() + size};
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

NpmTarball findNpmTarball(const PluginLocation& location, SourceContext& context) {
  const std::string shownName = "the npm package " + printableLine(location.package);
  if (context.options.offline) {
    throw Error(ExitCode::Failed, fmt::format("{} cannot be looked up offline", shownName),
                "run the command without --offline");
  }
  const std::string url =
      registryOf(location, context.environment) + replaceAll(percentEncode(location.package), "%40", "@");
  context.permit(displayUrl(url), Trust::Digest);
  HttpRequest request{.url = url, .headers = {{"Accept", "application/vnd.npm.install-v1+json"}}};
  NpmConfig(context.environment).authorise(request);
  const HttpResponse response = context.http.get(request);
  if (response.failure && (response.status == 401 || response.status == 403)) {
    throw Error(ExitCode::Failed, response.failure->what(),
                "sign in with `npm login`, which puts a token in ~/.npmrc");
  }
  response.require();

  const JsonOrigin origin{shownName, ExitCode::Failed, "check which npm registry is in use"};
  const Json document = parseJson(response.body, origin);
  const std::string wanted = location.packageRange.empty() ? "latest" : location.packageRange;
  const auto version = chooseVersion(JsonReader(document, origin), wanted);
  if (!version) {
    throw Error(ExitCode::Refused, fmt::format("{} has no version `{}`", shownName, printableLine(wanted)),
                "tell the marketplace's owner");
  }
  const JsonReader dist = version->at("dist");
  return {dist.at("tarball").string(), dist.stringOr("integrity"), dist.stringOr("shasum")};
}

void requireIntegrity(const NpmTarball& tarball, const Blob& content) {
  const auto strongest = [&]() -> std::pair<std::string, std::vector<std::string>> {
    for (const std::string algorithm : {"sha512", "sha384", "sha256", "sha1"}) {
      std::vector<std::string> stated;
      for (const std::string_view word : split(tarball.integrity, ' ')) {
        if (word.starts_with(algorithm + "-")) {
          stated.emplace_back(word.substr(0, word.find('?')).substr(algorithm.size() + 1));
        }
      }
      if (!stated.empty()) {
        return {algorithm, stated};
      }
    }
    return {"sha1", {base64Of(fromHex(lowerAscii(tarball.shasum)).value_or(""))}};
  };
  const auto [algorithm, stated] = strongest();
  const bool statesOne = !tarball.integrity.empty() || !tarball.shasum.empty();
  if (statesOne && !contains(stated, base64Of(hashOf(algorithm, content)))) {
    throw Error(
        ExitCode::Unverified,
        fmt::format("{} does not match the integrity that its npm registry states", displayUrl(tarball.url)),
        "nothing of it was used; tell the registry's owner");
  }
}

}  // namespace skills

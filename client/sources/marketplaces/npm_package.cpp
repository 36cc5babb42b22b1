#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "client/sources/marketplaces/marketplace_entry.hpp"
#include "client/sources/web/base64.hpp"
#include "client/sources/web/npm_config.hpp"
#include "registry-schema/version.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

struct NpmSpec {
  std::string name;
  /// A version, a range or a tag.
  std::string wanted;
};

/// "NAME", "NAME@WANTED", or an alias such as "OTHER@npm:NAME@WANTED".
NpmSpec npmSpecOf(const PluginLocation& location) {
  const auto parse = [](std::string_view text, std::string_view fallback) {
    const std::size_t at = text.find('@', 1);
    return NpmSpec{std::string(text.substr(0, at)),
                   std::string(trim(at == std::string_view::npos ? fallback : text.substr(at + 1)))};
  };
  constexpr std::string_view alias = "npm:";
  const NpmSpec spec = location.package.starts_with(alias)
                           ? parse(location.package.substr(alias.size()), location.packageRange)
                           : parse(location.package, location.packageRange);
  return spec.wanted.starts_with(alias) ? parse(spec.wanted.substr(alias.size()), "") : spec;
}

bool isNpmName(std::string_view name) {
  const bool hasScope = name.starts_with('@');
  const auto parts = split(name.substr(hasScope ? 1 : 0), '/');
  return parts.size() == (hasScope ? 2U : 1U) && std::ranges::none_of(parts, [](std::string_view part) {
           return part.empty() || part.starts_with('.') ||
                  part.find_first_of(": \\") != std::string_view::npos;
         });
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

/// The reason, or "" for a version that is in good standing.
std::string deprecationOf(const JsonReader& version) {
  const auto mark = version.find("deprecated");
  if (mark && mark->value().is_string()) {
    return mark->string();
  }
  return mark && mark->value() == true ? "no reason is given" : "";
}

/// A tag's version. In a range, npm avoids what is deprecated, and then prefers `latest` to the highest.
std::string chooseVersion(const JsonReader& package, const std::string& wanted) {
  const auto tags = package.find("dist-tags");
  const auto range = VersionRange::parse(wanted);
  if (!range) {
    return tags ? tags->stringOr(wanted) : "";
  }
  const std::string latest = tags ? tags->stringOr("latest") : "";
  std::optional<std::tuple<bool, bool, Version>> best;
  std::string chosen;
  for (const auto& [text, description] : package.membersAt("versions")) {
    const auto version = Version::parse(text);
    // Asked for any version, npm takes `latest` even if that is a pre-release.
    if (!version || !(range->matches(*version) || (text == latest && (wanted.empty() || wanted == "*")))) {
      continue;
    }
    const bool isSound = deprecationOf(description).empty();
    if (const std::tuple rank(isSound, isSound && text == latest, *version); !best || *best < rank) {
      best = rank;
      chosen = text;
    }
  }
  return chosen;
}

std::string fetchNpmDocument(const NpmPackage& package, SourceContext& context) {
  const NpmConfig config(context.environment);
  const std::string registry = config.registryOf(package);
  if (!isHttpUrl(registry)) {
    throw Error(ExitCode::Failed, fmt::format("no npm registry is known for {}", printableLine(package.name)),
                "install npm, or set NPM_CONFIG_REGISTRY to the registry's URL");
  }
  HttpRequest request{
      .url = registry + replaceAll(percentEncode(package.name), "%40", "@"),
      .headers = {{"Accept", "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*"}}};
  context.permit(displayUrl(request.url), Trust::Digest);
  const bool isSignedIn = config.authorise(request);
  HttpResponse response = context.http.get(request);
  if (response.failure && (response.status == 401 || response.status == 403)) {
    throw Error(
        ExitCode::Failed, response.failure->what(),
        isSignedIn
            ? "the login in your .npmrc was refused; set any variable that it names, or run `npm login`"
            : "sign in with `npm login`, which puts a token in ~/.npmrc");
  }
  if (response.failure && response.notFound()) {
    throw Error(response.failure->code(), response.failure->what(),
                "check the package's name and its registry; a private package needs `npm login`");
  }
  response.require();
  return std::move(response.body);
}

}  // namespace

NpmPackage npmPackageOf(const PluginLocation& location) {
  return {npmSpecOf(location).name, location.url};
}

NpmTarball findNpmTarball(const PluginLocation& location, SourceContext& context) {
  if (isHttpUrl(location.package)) {
    return {.url = location.package};
  }
  const auto [name, wanted] = npmSpecOf(location);
  if (!isNpmName(name)) {
    throw Error(ExitCode::Refused,
                fmt::format("`{}` is neither the name of an npm package nor the URL of a tarball",
                            printableLine(name)),
                "tell the marketplace's owner; a repository or a folder needs another kind of source");
  }
  const std::string shownName = "the npm package " + printableLine(name);
  if (context.options.offline) {
    throw Error(ExitCode::Failed, fmt::format("{} cannot be looked up offline", shownName),
                "run the command without --offline");
  }
  const JsonOrigin origin{shownName, ExitCode::Failed, "check which npm registry is in use"};
  const Json document = parseJson(fetchNpmDocument(npmPackageOf(location), context), origin);
  const JsonReader package(document, origin);
  const std::string chosen = chooseVersion(package, wanted);
  const auto version = package.find("versions") ? package.at("versions").find(chosen) : std::nullopt;
  if (!version) {
    throw Error(
        ExitCode::Refused,
        fmt::format("{} has no version `{}`", shownName, wanted.empty() ? "latest" : printableLine(wanted)),
        "tell the marketplace's owner");
  }
  if (const std::string reason = deprecationOf(*version); !reason.empty()) {
    context.reporter.warn(fmt::format("{} {} is deprecated: {}", shownName, printableLine(chosen),
                                      shorten(printableLine(reason), 300)));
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
    return {"sha1", {toBase64(fromHex(lowerAscii(tarball.shasum)).value_or(""))}};
  };
  const auto [algorithm, stated] = strongest();
  const bool statesOne = !tarball.integrity.empty() || !tarball.shasum.empty();
  if (statesOne && !contains(stated, toBase64(hashOf(algorithm, content)))) {
    throw Error(
        ExitCode::Unverified,
        fmt::format("{} does not match the integrity that its npm registry states", displayUrl(tarball.url)),
        "nothing of it was used; tell the registry's owner");
  }
}

}  // namespace skills

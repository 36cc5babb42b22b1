#include "client/sources/marketplace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "cache/git_remote.hpp"
#include "client/sources/web/downloader.hpp"
#include "registry-schema/version.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string absoluteIfLocal(const std::string& location, const Path& folder) {
  const bool isRelative =
      location == "." || location == ".." || location.starts_with("./") || location.starts_with("../");
  return isRelative ? Environment{.workingFolder = folder}.resolve(location).string() : location;
}

/// "owner/repo@REF", as Claude Code writes it. A marketplace has no use for a skill's name there.
void takeRefAfterAt(Source& source) {
  if (source.skills.empty()) {
    return;
  }
  if (!source.ref.empty() || !isGitRefName(source.skills.front())) {
    throw Error(
        ExitCode::Usage,
        fmt::format("`@{}` cannot be the ref of {}", printableLine(source.skills.front()), source.text()),
        "give one branch, tag or commit, as in owner/repo#main");
  }
  source.ref = std::exchange(source.skills, {}).front();
}

/// The address of a marketplace.json stands for the folder that its entries start from.
void leaveManifestFile(Source& source, Reporter& reporter) {
  std::string& path = source.kind->local ? source.location : source.subpath;
  for (const std::string_view place : marketplaceManifestPlaces()) {
    if (path == place || path.ends_with(fmt::format("/{}", place))) {
      path.resize(path.size() - std::min(path.size(), place.size() + 1));
      if (place != marketplaceManifestPlaces().front()) {
        reporter.note(
            fmt::format("If it also has a {}, that one is read.", marketplaceManifestPlaces().front()));
      }
      return;
    }
  }
}

void requireUsableLocation(const JsonReader& value, const Path& folder) {
  const std::string text = value.string();
  Source source;
  try {
    source = parseStoredSource(text, folder);
  } catch (const Error& error) {
    value.fail(std::string("cannot be used: ") + error.what());
  }
  if (source.kind == &marketplaceKind) {
    value.fail("must be a URL, owner/repo, or a folder such as ./shop");
  }
  if (!source.credentials.empty()) {
    value.fail("must hold no credential: use a token variable, .netrc or a git credential helper");
  }
}

template <typename Value>
void setOrErase(Json& object, const char* key, const Value& value) {
  if (value.empty()) {
    object.erase(key);
  } else {
    object[key] = value;
  }
}

}  // namespace

bool isMarketplaceName(std::string_view name) {
  constexpr std::size_t longest = 64;
  const auto isAllowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '_' || letter == '-';
  };
  return !name.empty() && name.size() <= longest && std::isalnum(static_cast<unsigned char>(name[0])) != 0 &&
         std::ranges::all_of(name, isAllowed) && name != "latest" && !VersionRange::parse(name);
}

bool isSameMarketplace(const MarketplaceSpec& left, const MarketplaceSpec& right) {
  return left.fingerprint == right.fingerprint && (left.isSigned() || left.source == right.source);
}

const KnownMarketplace& requireMarketplace(const std::vector<KnownMarketplace>& known,
                                           const std::string& name) {
  std::vector<std::string> names;
  for (const KnownMarketplace& marketplace : known) {
    if (marketplace.spec.name == name) {
      return marketplace;
    }
    names.push_back(marketplace.spec.name);
  }
  throw Error(ExitCode::Refused, "there is no marketplace `" + printableLine(name) + "`",
              didYouMean(name, names) +
                  "`skills marketplace list` shows yours, and `skills marketplace add SOURCE` adds one");
}

Trust trustOf(const MarketplaceSpec& spec) {
  return spec.isSigned() ? Trust::Signed : parseStoredSource(spec.source, "/").kind->trust;
}

std::string parseMarketplaceLocation(const std::string& text, const Environment& environment,
                                     Reporter& reporter) {
  Source source = parseSource(text, environment);
  if (source.kind == &marketplaceKind) {
    throw Error(ExitCode::Usage, fmt::format("`{}` does not say where a marketplace is", text),
                fmt::format("give a URL, owner/repo, or a folder such as ./{}", text));
  }
  if (!source.credentials.empty()) {
    reporter.warn(
        "the credentials in the URL are never stored, so they are not used; use --token-env, .netrc or a git "
        "credential helper");
  }
  takeRefAfterAt(source);
  leaveManifestFile(source, reporter);
  std::string location = source.text();
  while (source.kind == &webKind && location.ends_with('/') && location.find('?') == std::string::npos) {
    location.pop_back();
  }
  return location;
}

bool mayBeRegistry(const std::string& location) {
  const Source source = parseStoredSource(location, "/");
  if (location.ends_with(".json")) {
    return false;
  }
  return source.kind == &folderKind || source.text().starts_with("file://") ||
         (source.kind == &webKind && !namesArchiveOrMarkdown(location) &&
          location.find('?') == std::string::npos);
}

MarketplaceSpec readMarketplaceSpec(std::string name, const JsonReader& value, const Path& folder) {
  if (!isMarketplaceName(name) || name == starterMarketplace) {
    value.fail("has a name that a marketplace cannot have");
  }
  value.refuseMistypedKeys({"source", "fingerprint", "mirrors", "tokenEnv"});
  MarketplaceSpec spec{.name = std::move(name),
                       .source = absoluteIfLocal(value.at("source").string(), folder),
                       .tokenEnv = value.stringOr("tokenEnv")};
  requireUsableLocation(value.at("source"), folder);
  if (Source source = parseStoredSource(spec.source, folder); !source.skills.empty()) {
    takeRefAfterAt(source);
    spec.source = source.text();
  }
  if (const auto fingerprint = value.find("fingerprint")) {
    const auto digest = Digest::parse(fingerprint->string());
    if (!digest) {
      fingerprint->fail("must be the 64 hex digits of a SHA-256");
    }
    spec.fingerprint = digest->hex();
  }
  for (const JsonReader& mirror : value.elementsAt("mirrors")) {
    requireUsableLocation(mirror, folder);
    spec.mirrors.push_back(absoluteIfLocal(mirror.string(), folder));
  }
  return spec;
}

void writeMarketplaceSpec(const MarketplaceSpec& spec, Json& value) {
  value["source"] = spec.source;
  setOrErase(value, "fingerprint", spec.fingerprint);
  setOrErase(value, "mirrors", spec.mirrors);
  setOrErase(value, "tokenEnv", spec.tokenEnv);
}

}  // namespace skills

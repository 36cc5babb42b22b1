#include "registry-schema/plugins/marketplace_manifest.hpp"

#include <fmt/format.h>

#include <set>

#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

RelativePath pathOf(const JsonReader& value) {
  auto path = RelativePath::parse(trim(value.string()));
  if (!path) {
    value.fail("must be a relative path, written with `/` and without `..`");
  }
  return std::move(*path);
}

bool startsAtDot(std::string_view path) {
  return path == "." || path.starts_with("./");
}

PluginLocation localLocation(const JsonReader& value, const RelativePath& pluginRoot) {
  if (value.string().find("://") != std::string::npos) {
    value.fail(R"(is a URL; write it as {"source": "url", "url": ...})");
  }
  return {.path = startsAtDot(trim(value.string())) ? pathOf(value) : pluginRoot / pathOf(value)};
}

std::string hexAt(const JsonReader& source, std::string_view key,
                  std::initializer_list<std::size_t> lengths) {
  std::string hex = lowerAscii(trim(source.stringOr(key)));
  if (!hex.empty() && (!contains(lengths, hex.size()) || !fromHex(hex))) {
    source.at(key).fail(fmt::format("must be {} hex digits", *lengths.begin()));
  }
  return hex;
}

std::string wordAt(const JsonReader& source, std::string_view key) {
  std::string word(trim(source.at(key).string()));
  if (word.empty() || word.starts_with('-') || printableLine(word) != word) {
    source.at(key).fail("must be one line of text that does not start with `-`");
  }
  return word;
}

PluginLocation gitLocation(const JsonReader& source, std::string_view urlKey) {
  const std::string url = wordAt(source, urlKey);
  const RelativePath path = source.stringOr("path").empty() ? RelativePath() : pathOf(source.at("path"));
  if (startsAtDot(url)) {
    return {.path = pathOf(source.at(urlKey)) / path};
  }
  const bool isShorthand = url.find(':') == std::string::npos && split(url, '/').size() == 2 &&
                           !url.starts_with('/') && !url.starts_with("..");
  return {.kind = PluginLocation::Kind::Git,
          .path = path,
          .url = isShorthand
                     ? fmt::format("https://github.com/{}{}", url, url.ends_with(".git") ? "" : ".git")
                     : url,
          .ref = source.stringOr("ref").empty() ? std::string() : wordAt(source, "ref"),
          .commit = hexAt(source, "sha", {40, 64})};
}

PluginLocation readLocation(const JsonReader& source, const RelativePath& pluginRoot) {
  if (!source.value().is_object()) {
    return localLocation(source, pluginRoot);
  }
  const std::string kind = source.at("source").string();
  if (kind == "local") {
    return localLocation(source.at("path"), pluginRoot);
  }
  if (kind == "github" || kind == "url" || kind == "git-subdir" || kind == "git") {
    return gitLocation(source, kind == "github" ? "repo" : "url");
  }
  if (kind == "npm") {
    return {.kind = PluginLocation::Kind::Npm,
            .url = source.stringOr("registry"),
            .package = wordAt(source, "package"),
            .packageRange = source.stringOr("version")};
  }
  if (kind == "archive") {
    return {.kind = PluginLocation::Kind::Archive,
            .url = wordAt(source, "url"),
            .sha256 = hexAt(source, "sha256", {64})};
  }
  source.fail(kind == "command" ? "runs a command, and nothing from a source is ever executed"
                                : fmt::format("is of the unknown kind `{}`", printableLine(kind)));
}

/// Throws only for an entry without a usable name.
MarketplaceEntry readEntry(const JsonReader& object, const RelativePath& pluginRoot,
                           const std::string& fileName) {
  MarketplaceEntry entry{.manifest = {.name = printableLine(object.at("name").string())}};
  if (entry.manifest.name.empty()) {
    object.at("name").fail("is empty");
  }
  try {
    entry.manifest = readPluginKeys(object, fileName);
    entry.location = readLocation(object.at("source"), pluginRoot);
    entry.strict = object.booleanOr("strict", true);
    if (const auto policy = object.find("policy");
        policy && policy->stringOr("installation") == "NOT_AVAILABLE") {
      policy->fail("marks it as not available");
    }
  } catch (const Error& error) {
    entry.problem = error.what();
  }
  return entry;
}

void readEntries(const JsonReader& root, const std::string& fileName, MarketplaceManifest& marketplace) {
  if (!root.find("plugins")) {
    marketplace.warnings.push_back(fmt::format("{}: there is no `plugins` list", fileName));
  }
  std::set<std::string> names;
  for (const JsonReader& object : root.elementsAt("plugins")) {
    try {
      MarketplaceEntry entry = readEntry(object, marketplace.pluginRoot, fileName);
      if (!names.insert(entry.manifest.name).second) {
        object.fail(fmt::format("repeats the name `{}`", entry.manifest.name));
      }
      marketplace.entries.push_back(std::move(entry));
    } catch (const Error& error) {
      marketplace.warnings.push_back(fmt::format("{}; the entry was skipped", error.what()));
    }
  }
}

void readDetails(const JsonReader& root, MarketplaceManifest& marketplace) {
  const JsonReader metadata = root.find("metadata").value_or(root);
  marketplace.description = root.stringOr("description", metadata.stringOr("description"));
  if (const auto owner = root.find("owner")) {
    marketplace.owner = owner->value().is_object() ? owner->stringOr("name") : owner->string();
  }
  for (const auto& [oldName, newName] : root.membersAt("renames")) {
    marketplace.renames[oldName] = newName.value().is_null() ? std::string() : newName.string();
  }
  marketplace.allowedMarketplaces = root.stringsAt("allowCrossMarketplaceDependenciesOn");
  marketplace.version = root.stringOr("version", metadata.stringOr("version"));
}

}  // namespace

std::string nameAfterRenames(const MarketplaceManifest& marketplace, const std::string& name) {
  std::set<std::string> seen;
  for (std::string next = name; seen.insert(next).second;) {
    if (findIf(marketplace.entries,
               [&](const MarketplaceEntry& entry) { return entry.manifest.name == next; })) {
      return next;
    }
    next = marketplace.renames.contains(next) ? marketplace.renames.at(next) : next;
  }
  return name;
}

const std::vector<std::string_view>& marketplaceManifestPlaces() {
  static const std::vector<std::string_view> places{
      ".claude-plugin/marketplace.json", ".agents/plugins/marketplace.json",
      ".cursor-plugin/marketplace.json", ".github/plugin/marketplace.json",
      ".plugin/marketplace.json",        "marketplace.json"};
  return places;
}

MarketplaceManifest parseMarketplaceManifest(std::string_view bytes, const std::string& fileName) {
  const JsonOrigin origin{fileName};
  const Json document = parseEditedJson(bytes, origin);
  const JsonReader root(document, origin);
  MarketplaceManifest marketplace{.name = printableLine(root.stringOr("name"))};
  if (const auto metadata = root.find("metadata"); metadata && metadata->find("pluginRoot")) {
    marketplace.pluginRoot = pathOf(metadata->at("pluginRoot"));
  }
  try {
    readDetails(root, marketplace);
  } catch (const Error& error) {
    marketplace.warnings.emplace_back(error.what());
  }
  readEntries(root, fileName, marketplace);
  return marketplace;
}

std::optional<MarketplaceManifest> readMarketplace(SourceTree& tree, const RelativePath& root) {
  const auto file = findFirstFile(tree, root, marketplaceManifestPlaces());
  if (!file) {
    return std::nullopt;
  }
  return parseMarketplaceManifest(readManifestBytes(tree, *file), file->text());
}

}  // namespace skills

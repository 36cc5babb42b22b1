#include "registry-schema/plugins/plugin_document.hpp"

#include <algorithm>

#include "registry-schema/version.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

constexpr std::int64_t pluginDocumentFormat = 1;
constexpr std::size_t longestRegistryName = 128;

/// `parsed`, which came from `value`; fails with `expectation` if it is empty.
template <typename Value>
Value required(std::optional<Value> parsed, const JsonReader& value, std::string_view expectation) {
  if (!parsed) {
    value.fail(expectation);
  }
  return std::move(*parsed);
}

Digest readDigest(const JsonReader& value) {
  return required(Digest::parse(value.string()), value, "must be a SHA-256 digest");
}

PublishedSkill readPublishedSkill(const JsonReader& skill) {
  const JsonReader path = skill.at("path");
  return {skill.at("name").string(), skill.stringOr("description"),
          required(RelativePath::parse(path.string()), path, "must be a path inside the archive"),
          readDigest(skill.at("treeDigest"))};
}

Dependency readPublishedDependency(const JsonReader& dependency) {
  Dependency read{dependency.at("name").string(), dependency.stringOr("marketplace"),
                  dependency.stringOr("range")};
  required(VersionRange::parse(read.range), dependency, "must have a valid range");
  return read;
}

PluginListing readListing(const JsonReader& reader) {
  return {reader.at("name").string(),  reader.stringOr("description"), reader.stringsAt("keywords"),
          reader.stringOr("category"), reader.stringOr("license"),     reader.stringOr("author"),
          reader.stringOr("homepage")};
}

PublishedVersion readPublishedVersion(const JsonReader& entry) {
  PublishedVersion release;
  release.version = entry.at("version").string();
  release.date = required(parseTime(entry.at("date").string()), entry.at("date"), "must be a time");
  const JsonReader size = entry.at("archive").at("size");
  if (size.integer() <= 0) {
    size.fail("must be above zero");
  }
  release.archive = {readDigest(entry.at("archive").at("digest")),
                     static_cast<std::uint64_t>(size.integer())};
  for (const JsonReader& skill : entry.elementsAt("skills")) {
    release.skills.push_back(readPublishedSkill(skill));
  }
  for (const JsonReader& part : entry.elementsAt("parts")) {
    release.parts.push_back({part.at("name").string(), part.stringOr("description")});
  }
  for (const JsonReader& dependency : entry.elementsAt("dependencies")) {
    release.dependencies.push_back(readPublishedDependency(dependency));
  }
  for (const JsonReader& finding : entry.elementsAt("findings")) {
    release.findings.push_back({finding.at("id").string(), finding.at("level").string(),
                                finding.stringOr("skill"), finding.stringOr("file"),
                                finding.integerOr("line", 0), finding.stringOr("message")});
  }
  release.upstream = entry.stringOr("upstream");
  release.upstreamDigest = entry.stringOr("upstreamDigest");
  if (const auto listing = entry.find("listing")) {
    release.listing = readListing(*listing);
  }
  release.publisher = entry.stringOr("publisher");
  for (const JsonReader& review : entry.elementsAt("reviews")) {
    release.reviews.push_back({review.at("reviewer").string(), review.stringOr("note"),
                               required(parseTime(review.at("date").string()), review, "must have a time")});
  }
  release.yanked = entry.booleanOr("yanked", false);
  if (const auto revoked = entry.find("revoked")) {
    release.revoked = revoked->string();
  }
  return release;
}

void setUnlessEmpty(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) {
    object[key] = text;
  }
}

Json describe(const PluginListing& listing) {
  Json json = {{"name", listing.name}, {"description", listing.description}};
  if (!listing.keywords.empty()) {
    json["keywords"] = listing.keywords;
  }
  setUnlessEmpty(json, "category", listing.category);
  setUnlessEmpty(json, "license", listing.license);
  setUnlessEmpty(json, "author", listing.author);
  setUnlessEmpty(json, "homepage", listing.homepage);
  return json;
}

Json describe(const PublishedVersion& release) {
  Json entry = {{"version", release.version},
                {"date", formatTime(release.date)},
                {"archive", {{"digest", release.archive.digest.text()}, {"size", release.archive.size}}},
                {"skills", Json::array()}};
  for (const PublishedSkill& skill : release.skills) {
    entry["skills"].push_back({{"name", skill.name},
                               {"description", skill.description},
                               {"path", skill.path.text()},
                               {"treeDigest", skill.treeDigest.text()}});
  }
  for (const PublishedPart& part : release.parts) {
    entry["parts"].push_back({{"name", part.name}, {"description", part.description}});
  }
  for (const Dependency& dependency : release.dependencies) {
    Json described = {{"name", dependency.name}};
    setUnlessEmpty(described, "marketplace", dependency.marketplace);
    setUnlessEmpty(described, "range", dependency.range);
    entry["dependencies"].push_back(std::move(described));
  }
  for (const PublishedFinding& finding : release.findings) {
    entry["findings"].push_back({{"id", finding.id},
                                 {"level", finding.level},
                                 {"skill", finding.skill},
                                 {"file", finding.file},
                                 {"line", finding.line},
                                 {"message", finding.message}});
  }
  setUnlessEmpty(entry, "upstream", release.upstream);
  setUnlessEmpty(entry, "upstreamDigest", release.upstreamDigest);
  if (release.listing) {
    entry["listing"] = describe(*release.listing);
  }
  setUnlessEmpty(entry, "publisher", release.publisher);
  for (const auto& [reviewer, note, date] : release.reviews) {
    entry["reviews"].push_back({{"reviewer", reviewer}, {"note", note}, {"date", formatTime(date)}});
  }
  if (release.yanked) {
    entry["yanked"] = true;
  }
  if (release.revoked) {
    entry["revoked"] = *release.revoked;
  }
  return entry;
}

}  // namespace

const PublishedVersion* PluginDocument::find(std::string_view version) const {
  const auto wanted = Version::parse(version);
  return findIf(versions, [&](const PublishedVersion& release) {
    return wanted && Version::parse(release.version) == wanted;
  });
}

const PublishedVersion* PluginDocument::latest() const {
  const auto installable = [](const PublishedVersion& release) {
    return !release.yanked && !release.revoked;
  };
  const PublishedVersion* stable = findIf(versions, [&](const PublishedVersion& release) {
    const auto version = Version::parse(release.version);
    return installable(release) && version && !version->isPreRelease();
  });
  return stable != nullptr ? stable : findIf(versions, installable);
}

bool isRegistryName(std::string_view name) {
  const auto isAlphanumeric = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); };
  return !name.empty() && name.size() <= longestRegistryName && isAlphanumeric(name.front()) &&
         std::ranges::all_of(name,
                             [&](char c) { return isAlphanumeric(c) || c == '.' || c == '_' || c == '-'; });
}

PluginDocument parsePluginDocument(std::string_view json, std::string_view origin) {
  const JsonOrigin named{std::string(origin), ExitCode::Unverified, "tell the registry's owner"};
  const Json parsed = parseJson(json, named);
  const JsonReader reader(parsed, named);
  reader.requireFormatVersion(pluginDocumentFormat);

  PluginDocument document;
  document.listing = readListing(reader);
  if (const auto deprecated = reader.find("deprecated")) {
    document.deprecated = {deprecated->at("reason").string(), deprecated->stringOr("successor")};
  }
  if (const auto imported = reader.find("imported")) {
    document.imported = {imported->at("source").string(), imported->stringOr("fingerprint"),
                         imported->stringOr("plugin"), imported->booleanOr("all", false)};
  }
  if (!isRegistryName(document.listing.name)) {
    reader.at("name").fail("is not a plugin's name");
  }
  std::optional<Version> previous;
  for (const JsonReader& entry : reader.at("versions").elements()) {
    document.versions.push_back(readPublishedVersion(entry));
    Version version = required(Version::parse(document.versions.back().version), entry.at("version"),
                               "must be a semantic version");
    if (previous && version >= *previous) {
      entry.fail("must be older than the version before it");
    }
    previous = std::move(version);
  }
  return document;
}

std::string writePluginDocument(const PluginDocument& document) {
  Json json = {{"formatVersion", pluginDocumentFormat}};
  json.update(describe(document.listing));
  if (document.deprecated) {
    json["deprecated"]["reason"] = document.deprecated->reason;
    setUnlessEmpty(json["deprecated"], "successor", document.deprecated->successor);
  }
  if (const auto& imported = document.imported) {
    json["imported"] = {
        {"source", imported->source}, {"plugin", imported->plugin}, {"all", imported->takesAll}};
    setUnlessEmpty(json["imported"], "fingerprint", imported->fingerprint);
  }
  Json& versions = json["versions"] = Json::array();
  for (const PublishedVersion& release : document.versions) {
    versions.push_back(describe(release));
  }
  return compactJson(json);
}

}  // namespace skills

#include "client/sources/web/well_known.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/http/http.hpp"
#include "support/json/json.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::string_view secondVersion = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";
constexpr std::string_view snapshotStart = R"({"formatVersion":1,"wellKnownSkills":)";

SkillName readName(const JsonReader& entry) {
  const std::string text = entry.at("name").string();
  const auto name = SkillName::slug(text);
  if (!name || name->text() != text) {
    entry.at("name").fail("must be lower-case letters, digits and hyphens");
  }
  return *name;
}

std::string readUrl(const JsonReader& place, const std::string& indexUrl, const std::string& reference) {
  const auto url = resolveUrl(indexUrl, reference);
  if (!url) {
    place.fail("must lead to an http or https URL");
  }
  return *url;
}

Digest readDigest(const JsonReader& value) {
  const auto digest = Digest::parse(value.string());
  if (!digest) {
    value.fail("must be `sha256:` and 64 hex digits");
  }
  return *digest;
}

std::vector<IndexedFile> readListedFiles(const JsonReader& entry, const SkillName& name,
                                         const std::string& indexUrl) {
  std::vector<IndexedFile> files;
  for (const JsonReader& file : entry.at("files").elements()) {
    const auto path = RelativePath::parse(file.string());
    if (!path || path->empty()) {
      file.fail("must be a path inside the skill");
    }
    const std::string reference = replaceAll(percentEncode(path->text()), "%2F", "/");
    files.push_back({.path = *path, .url = readUrl(file, indexUrl, name.text() + "/" + reference)});
  }
  limits::enforce(limits::skillFiles, files.size(), name.text());
  if (!findIf(files,
              [](const IndexedFile& file) { return equalsIgnoringCase(file.path.text(), skillFileName); })) {
    entry.at("files").fail("must list SKILL.md");
  }
  std::ranges::sort(files, {}, &IndexedFile::path);
  return files;
}

IndexedFile readArtifact(const JsonReader& entry, const std::string& indexUrl) {
  const std::string type = entry.at("type").string();
  if (type != "skill-md" && type != "archive") {
    entry.at("type").fail("must be `skill-md` or `archive`");
  }
  return {.path = type == "archive" ? RelativePath() : RelativePath::require(skillFileName),
          .url = readUrl(entry.at("url"), indexUrl, entry.at("url").string()),
          .digest = readDigest(entry.at("digest"))};
}

}  // namespace

std::vector<std::string> wellKnownPlaces(const std::string& url) {
  const auto parts = Url::parse(url);
  if (!parts || isDirectDownload(*parts) || namesArchiveOrMarkdown(parts->path)) {
    return {};
  }
  if (parts->path.ends_with("/index.json")) {
    return {url};
  }
  std::string base = parts->origin() + parts->path;
  while (base.ends_with('/')) {
    base.pop_back();
  }
  if (base.ends_with("/.well-known/agent-skills") || base.ends_with("/.well-known/skills")) {
    return {base + "/index.json"};
  }
  return {base + "/.well-known/agent-skills/index.json", base + "/.well-known/skills/index.json"};
}

std::vector<IndexedSkill> parseWellKnownIndex(std::string_view bytes, const std::string& indexUrl,
                                              Reporter& reporter) {
  const JsonOrigin origin{displayUrl(indexUrl), ExitCode::Refused, "tell the site's owner"};
  const Json document = parseEditedJson(bytes, origin);
  const JsonReader index(document, origin);
  const std::string schema = index.stringOr("$schema");
  if (!schema.empty() && schema != secondVersion) {
    index.at("$schema").fail("names a version of the index other than 0.1 and 0.2");
  }
  std::vector<IndexedSkill> skills;
  std::set<SkillName> names;
  for (const JsonReader& entry : index.at("skills").elements()) {
    try {
      IndexedSkill skill{.name = readName(entry),
                         .description = printableLine(entry.stringOr("description"))};
      skill.files = schema.empty() ? readListedFiles(entry, skill.name, indexUrl)
                                   : std::vector{readArtifact(entry, indexUrl)};
      if (!names.insert(skill.name).second) {
        entry.at("name").fail("repeats an earlier entry's");
      }
      skills.push_back(std::move(skill));
    } catch (const Error& error) {
      reporter.warn(fmt::format("{}; that entry is left out", error.what()));
    }
  }
  return skills;
}

std::string writeIndexSnapshot(std::vector<IndexedSkill> skills) {
  std::ranges::sort(skills, {}, &IndexedSkill::name);
  Json entries = Json::array();
  for (const IndexedSkill& skill : skills) {
    Json files = Json::array();
    for (const IndexedFile& file : skill.files) {
      files.push_back(
          {{"path", file.path.text()}, {"url", file.url}, {"digest", file.digest.value_or(Digest()).text()}});
    }
    entries.push_back({{"name", skill.name.text()}, {"description", skill.description}, {"files", files}});
  }
  return fmt::format("{}{}}}", snapshotStart, compactJson(entries));
}

bool isIndexSnapshot(std::string_view firstBytes) {
  return firstBytes.starts_with(snapshotStart);
}

std::vector<IndexedSkill> readIndexSnapshot(std::string_view bytes) {
  const JsonOrigin origin{"a cached index", ExitCode::Failed, "run `skills cache clean`"};
  const Json document = parseJson(bytes, origin);
  std::vector<IndexedSkill> skills;
  for (const JsonReader& entry : JsonReader(document, origin).elementsAt("wellKnownSkills")) {
    IndexedSkill skill{.name = readName(entry), .description = entry.stringOr("description")};
    for (const JsonReader& file : entry.elementsAt("files")) {
      skill.files.push_back({.path = RelativePath::require(file.stringOr("path")),
                             .url = file.stringOr("url"),
                             .digest = readDigest(file.at("digest"))});
    }
    skills.push_back(std::move(skill));
  }
  return skills;
}

}  // namespace skills

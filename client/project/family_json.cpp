#include "client/project/family_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::int64_t provenanceVersion = 1;

// In the order of their enumerations.
constexpr std::array<std::string_view, 5> sourceKinds{"marketplace", "git", "folder", "file", "web"};
constexpr std::array<std::string_view, 4> trustLevels{"signed", "commit", "digest", "local"};

template <typename Enum, std::size_t Count>
Enum readChoice(const JsonReader& value, const std::array<std::string_view, Count>& names) {
  const auto found = std::find(names.begin(), names.end(), value.string());
  if (found == names.end()) {
    value.fail(fmt::format("must be one of {}", fmt::join(names, ", ")));
  }
  return static_cast<Enum>(found - names.begin());
}

template <typename Value>
void setUnlessEmpty(Json& object, const char* key, const Value& value) {
  if (!value.empty()) {
    object[key] = value;
  }
}

void setIfTrue(Json& object, const char* key, bool value) {
  if (value) {
    object[key] = true;
  }
}

Digest readDigest(const JsonReader& value) {
  const auto digest = Digest::parse(value.string());
  if (!digest) {
    value.fail("must be \"sha256:\" and 64 hex digits");
  }
  return *digest;
}

std::optional<Digest> readDigestAt(const JsonReader& object, std::string_view key) {
  const auto value = object.find(key);
  return value ? std::optional(readDigest(*value)) : std::nullopt;
}

RelativePath readPath(std::string_view text, const JsonReader& place) {
  const auto path = RelativePath::parse(text);
  if (!path) {
    place.fail(fmt::format("names the path \"{}\", which leaves its folder", printableLine(text)));
  }
  return *path;
}

std::vector<std::string> readAgents(const JsonReader& object, const Family& family) {
  return object.find("runtimes") ? object.stringsAt("runtimes") : family.agents;
}

Json sourceToJson(const Source& source, const fs::path& projectRoot) {
  Json json = Json::object();
  json["type"] = sourceKinds.at(static_cast<std::size_t>(source.kind));
  json["location"] = isLocal(source) ? portablePath(source.location, projectRoot) : source.location;
  setUnlessEmpty(json, "marketplace", source.marketplace);
  setUnlessEmpty(json, "range", source.range);
  setUnlessEmpty(json, "ref", source.ref);
  setUnlessEmpty(json, "subpath", source.subpath);
  return json;
}

Source readSource(const JsonReader& json, const fs::path& projectRoot) {
  Source source{.kind = readChoice<Source::Kind>(json.at("type"), sourceKinds),
                .location = json.at("location").string(),
                .marketplace = json.stringOr("marketplace"),
                .range = json.stringOr("range"),
                .ref = json.stringOr("ref"),
                .subpath = readPath(json.stringOr("subpath"), json).text()};
  if (isLocal(source) && !projectRoot.empty()) {
    if (fs::path(source.location).is_absolute()) {
      json.at("location").fail("is an absolute path, outside the project");
    }
    source.location = Environment{.workingFolder = projectRoot}.resolve(source.location).string();
  }
  return source;
}

Json skillToJson(const FamilySkill& skill, const Family& family) {
  Json json = Json::object();
  if (skill.name != skill.folder.text()) {
    json["name"] = skill.name;
  }
  json["path"] = skill.path.text();
  if (skill.digest) {
    json["digest"] = skill.digest->text();
  }
  if (skill.sourceDigest && skill.sourceDigest != skill.digest) {
    json["sourceDigest"] = skill.sourceDigest->text();
  }
  setUnlessEmpty(json, "mends", skill.mends);
  setIfTrue(json, "renamed", skill.renamed);
  setIfTrue(json, "manual", skill.manual);
  setUnlessEmpty(json, "computedHash", skill.peerHash);
  if (skill.agents != family.agents) {
    json["runtimes"] = skill.agents;
  }
  setUnlessEmpty(json, "disabled", skill.disabled);
  return json;
}

FamilySkill readSkill(const std::string& folder, const JsonReader& json, const Family& family) {
  const auto name = SkillName::parse(folder);
  if (!name) {
    json.fail("is not a folder's name: it could lead outside the skills folder");
  }
  const auto digest = readDigestAt(json, "digest");
  const auto sourceDigest = readDigestAt(json, "sourceDigest");
  return {.folder = *name,
          .name = json.stringOr("name", folder),
          .path = readPath(json.stringOr("path"), json),
          .sourceDigest = sourceDigest ? sourceDigest : digest,
          .digest = digest,
          .mends = json.stringsAt("mends"),
          .renamed = json.booleanOr("renamed", false),
          .manual = json.booleanOr("manual", false),
          .peerHash = json.stringOr("computedHash"),
          .agents = readAgents(json, family),
          .disabled = json.stringsAt("disabled")};
}

/// An object with its members in byte order, built in linear time.
Json sortedObject(std::vector<std::pair<std::string, Json>> members) {
  std::ranges::sort(members, {}, &std::pair<std::string, Json>::first);
  Json object = Json::object();
  auto& storage = object.get_ref<Json::object_t&>();
  storage.reserve(members.size());
  for (auto& [key, value] : members) {
    storage.emplace_back(std::move(key), std::move(value));
  }
  return object;
}

void writeContents(Json& json, const Family& family) {
  std::vector<std::pair<std::string, Json>> skills;
  skills.reserve(family.skills.size());
  for (const auto& skill : family.skills) {
    skills.emplace_back(skill.folder.text(), skillToJson(skill, family));
  }
  json["skills"] = sortedObject(std::move(skills));
  for (const auto& server : family.servers) {
    Json& entry = json["mcp"][server.name];
    entry["server"] = parseJson(server.definition, {.name = "the MCP server " + server.name});
    if (server.files) {
      entry["files"] = server.files->text();
    }
    entry["runtimes"] = server.agents;
  }
  for (const auto& prompt : family.prompts) {
    const char* group = prompt.kind == FamilyPrompt::Kind::Command ? "commands" : "subagents";
    json[group][prompt.file.text()] = prompt.digest.text();
  }
}

void readContents(const JsonReader& json, Family& family) {
  for (const auto& [folder, skill] : json.membersAt("skills")) {
    family.skills.push_back(readSkill(folder, skill, family));
  }
  for (const auto& [name, server] : json.membersAt("mcp")) {
    if (!SkillName::parse(name)) {
      server.fail("is not a server's name");
    }
    family.servers.push_back({.name = name,
                              .definition = compactJson(server.at("server").value()),
                              .files = readDigestAt(server, "files"),
                              .agents = readAgents(server, family)});
  }
  for (const auto& [group, kind] : {std::pair("commands", FamilyPrompt::Kind::Command),
                                    std::pair("subagents", FamilyPrompt::Kind::Subagent)}) {
    for (const auto& [file, digest] : json.membersAt(group)) {
      if (!file.ends_with(".md")) {
        digest.fail("is not a Markdown file");
      }
      family.prompts.push_back({kind, readPath(file, digest), readDigest(digest)});
    }
  }
}

Family readFamily(const std::string& id, const JsonReader& json, const fs::path& projectRoot) {
  Family family{.id = id,
                .name = json.at("name").string(),
                .source = readSource(json.at("source"), projectRoot),
                .plugin = json.stringOr("plugin"),
                .pin = {.version = json.stringOr("version"),
                        .commit = json.stringOr("commit"),
                        .digest = json.stringOr("digest"),
                        .resolved = json.stringOr("resolved")},
                .trust = readChoice<Trust>(json.at("trust"), trustLevels),
                .whole = json.booleanOr("whole", false),
                .direct = !json.booleanOr("dependency", false),
                .fullDepth = json.booleanOr("fullDepth", false),
                .agents = json.stringsAt("runtimes")};
  for (const auto& dependency : json.elementsAt("dependencies")) {
    family.dependencies.push_back(
        {dependency.at("name").string(), dependency.stringOr("marketplace"), dependency.stringOr("range")});
  }
  readContents(json, family);
  return family;
}

}  // namespace

Json familyToLockEntry(const Family& family, const fs::path& projectRoot) {
  Json json = Json::object();
  // Growing an ordered object copies its members, and the skills can be many.
  json.get_ref<Json::object_t&>().reserve(24);
  json["name"] = family.name;
  json["source"] = sourceToJson(family.source, projectRoot);
  setUnlessEmpty(json, "plugin", family.plugin);
  setUnlessEmpty(json, "version", family.pin.version);
  setUnlessEmpty(json, "commit", family.pin.commit);
  setUnlessEmpty(json, "digest", family.pin.digest);
  setUnlessEmpty(json, "resolved", family.pin.resolved);
  json["trust"] = trustLevels.at(static_cast<std::size_t>(family.trust));
  setIfTrue(json, "whole", family.whole);
  setIfTrue(json, "dependency", !family.direct);
  setIfTrue(json, "fullDepth", family.fullDepth);
  json["runtimes"] = family.agents;
  for (const auto& dependency : family.dependencies) {
    Json entry = {{"name", dependency.name}, {"marketplace", dependency.marketplace}};
    setUnlessEmpty(entry, "range", dependency.range);
    json["dependencies"].push_back(std::move(entry));
  }
  writeContents(json, family);
  return json;
}

Family familyFromLockEntry(const std::string& id, const JsonReader& entry, const fs::path& projectRoot) {
  Family family = readFamily(id, entry, projectRoot);
  for (const auto& [folder, skill] : entry.membersAt("skills")) {
    // Records may hold another tool's skill without a digest, but a lock must pin each.
    skill.at("digest");
  }
  // A reviewer reads the key, so it must not hide another source.
  if (const std::string actual = familyId(family.source, family.plugin, projectRoot); actual != id) {
    entry.fail(fmt::format("holds another source, {}", printableLine(actual)));
  }
  return family;
}

std::string familyToProvenance(const Family& family, const fs::path& projectRoot) {
  Json json = familyToLockEntry(family, projectRoot);
  json["formatVersion"] = provenanceVersion;
  setIfTrue(json, "copy", family.copy);
  setIfTrue(json, "link", family.link);
  setIfTrue(json, "synced", family.keeper == Family::Keeper::Sync);
  setIfTrue(json, "unpinned", family.keeper == Family::Keeper::OtherTool);
  setUnlessEmpty(json, "package", family.package);
  for (const auto& server : family.servers) {
    if (server.approved) {
      json["approved"].push_back(server.name);
    }
  }
  return compactJson(json);
}

Family familyFromProvenance(const std::string& id, std::string_view provenance, const fs::path& projectRoot) {
  const JsonOrigin origin{.name = "the record of " + id, .hint = "run `skills doctor`"};
  const Json document = parseJson(provenance, origin);
  const JsonReader json(document, origin);
  json.requireFormatVersion(provenanceVersion);
  Family family = readFamily(id, json, projectRoot);
  family.copy = json.booleanOr("copy", false);
  family.link = json.booleanOr("link", false);
  if (json.booleanOr("synced", false)) {
    family.keeper = Family::Keeper::Sync;
  } else if (json.booleanOr("unpinned", false)) {
    family.keeper = Family::Keeper::OtherTool;
  }
  family.package = json.stringOr("package");
  const auto approved = json.stringsAt("approved");
  for (auto& server : family.servers) {
    server.approved = contains(approved, server.name);
  }
  return family;
}

}  // namespace skills

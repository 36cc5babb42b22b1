#include "client/workspace/lock/lock.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>
#include <span>

#include "client/installer/merge/merge.hpp"
#include "client/parts/lock_values.hpp"
#include "client/parts/part_kind.hpp"
#include "client/sources/sources.hpp"
#include "client/workspace/lock/earlier_formats.hpp"
#include "client/workspace/lock/notes.hpp"
#include "client/workspace/manifest.hpp"
#include "support/collections.hpp"
#include "support/files/system_calls.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Of the lock and of a record.
constexpr std::int64_t newestFormat = 3;

// In the order of `Trust`.
constexpr std::array<std::string_view, 4> trustLevels{"signed", "commit", "digest", "local"};

Trust readTrust(const JsonReader& value) {
  const auto* found = std::ranges::find(trustLevels, value.string());
  if (found == trustLevels.end()) {
    value.fail(fmt::format("must be one of {}", fmt::join(trustLevels, ", ")));
  }
  return static_cast<Trust>(found - trustLevels.begin());
}

Json sourceToJson(const Source& source, const Path& projectRoot) {
  Json json = Json::object();
  json["type"] = source.kind->name;
  json["location"] = source.kind->local ? portablePath(source.location, projectRoot) : source.location;
  setUnlessEmpty(json, "marketplace", source.marketplace);
  setUnlessEmpty(json, "range", source.range);
  setUnlessEmpty(json, "ref", source.ref);
  setUnlessEmpty(json, "subpath", source.subpath);
  return json;
}

Source readSource(const JsonReader& json, const Path& projectRoot) {
  Source source{.kind = findSourceKind(json.at("type").string()),
                .location = json.at("location").string(),
                .marketplace = json.stringOr("marketplace"),
                .range = json.stringOr("range"),
                .ref = json.stringOr("ref"),
                .subpath = readPath(json.stringOr("subpath"), json).text()};
  if (source.kind == nullptr) {
    json.at("type").fail("is no kind of source that this version knows");
  }
  if (source.kind->local && !projectRoot.empty()) {
    if (Path(source.location).isAbsolute()) {
      json.at("location").fail("is an absolute path, outside the project");
    }
    source.location = Environment{.workingFolder = projectRoot}.resolve(source.location).string();
  }
  return source;
}

void writeParts(Json& json, const LockedPlugin& plugin) {
  json[skillParts().lockKey()] = Json::object();
  for (const PartKind* kind : partKinds()) {
    const std::span<const Part> parts = plugin.partsOf(kind->kind());
    if (parts.empty()) {
      continue;
    }
    // Setting a member by its key would search all earlier ones.
    auto& members = (json[kind->lockKey()] = Json::object()).get_ref<Json::object_t&>();
    members.reserve(parts.size());
    for (const Part& part : parts) {
      members.emplace_back(part.name, kind->toLock(plugin, part));
    }
  }
}

void readReviewMembers(const JsonReader& json, LockedPlugin& plugin) {
  if (const auto patch = json.find("patch")) {
    plugin.patch = {readPatchPath(patch->at("path")), readDigest(patch->at("digest"))};
  }
  if (const auto access = json.find("access")) {
    for (const auto& [kind, entries] : access->members()) {
      for (const JsonReader& entry : entries.elements()) {
        plugin.access[kind].insert(entry.string());
      }
    }
  }
}

LockedPlugin readInputs(const std::string& id, const JsonReader& json, const Path& projectRoot) {
  LockedPlugin plugin{.id = id,
                      .name = json.at("name").string(),
                      .source = readSource(json.at("source"), projectRoot),
                      .nameInSource = json.stringOr("plugin"),
                      .pin = {.version = json.stringOr("version"),
                              .commit = json.stringOr("commit"),
                              .digest = json.stringOr("digest"),
                              .resolved = json.stringOr("resolved")},
                      .trust = readTrust(json.at("trust")),
                      .whole = json.booleanOr("whole", false),
                      .except = json.stringsAt("except"),
                      .only = json.stringsAt("parts"),
                      .direct = !json.booleanOr("dependency", false),
                      .fullDepth = json.booleanOr("fullDepth", false),
                      .layout = readLayout(json),
                      .wantsHooks = json.booleanOr("wantsHooks", false),
                      .widensSubagents = json.booleanOr("widerSubagents", false),
                      .options = readOptions(json),
                      .agents = json.stringsAt("runtimes")};
  for (const auto& dependency : json.elementsAt("dependencies")) {
    plugin.dependencies.push_back(
        {dependency.at("name").string(), dependency.stringOr("marketplace"), dependency.stringOr("range")});
  }
  for (const PartKind* kind : partKinds()) {
    for (const auto& [name, part] : json.membersAt(kind->lockKey())) {
      plugin.parts.push_back(kind->fromLock(plugin, name, part));
    }
  }
  readReviewMembers(json, plugin);
  plugin.sortParts();
  if (plugin.partsOf(Part::Kind::Files).size() > 1) {
    json.at("files").fail("must hold one folder");
  }
  return plugin;
}

/// `mayLink` is false for a project's lock: a project holds real copies, whatever its lock says.
LockedPlugin readLockedPlugin(const std::string& id, const JsonReader& json, std::int64_t format,
                              const Path& projectRoot, bool mayLink) {
  const Json upgraded = format < newestFormat ? withSourceDigests(json) : Json();
  const JsonReader entry = format < newestFormat ? json.withValue(upgraded) : json;
  LockedPlugin plugin = readInputs(id, entry, projectRoot);
  plugin.copy = mayLink && json.booleanOr("copy", false);
  plugin.link = mayLink && json.booleanOr("link", false) && plugin.source.kind->linkable;
  readNotes(entry, plugin);
  if (format < newestFormat) {
    readEarlierNotes(json, static_cast<int>(format), plugin);
  }
  return plugin;
}

/// A plugin as an entry of the lock: nothing in it depends on the machine or the time.
Json pluginToLockEntry(const LockedPlugin& plugin, const Path& projectRoot) {
  Json json = Json::object();
  // Growing an ordered object copies its members, and the skills can be many.
  json.get_ref<Json::object_t&>().reserve(24);
  json["name"] = plugin.name;
  json["source"] = sourceToJson(plugin.source, projectRoot);
  setUnlessEmpty(json, "plugin", plugin.nameInSource);
  setUnlessEmpty(json, "version", plugin.pin.version);
  setUnlessEmpty(json, "commit", plugin.pin.commit);
  setUnlessEmpty(json, "digest", plugin.pin.digest);
  setUnlessEmpty(json, "resolved", plugin.pin.resolved);
  json["trust"] = trustLevels.at(static_cast<std::size_t>(plugin.trust));
  setIfTrue(json, "whole", plugin.whole);
  setUnlessEmpty(json, "except", plugin.whole ? plugin.except : std::vector<std::string>());
  setUnlessEmpty(json, "parts", plugin.only);
  setIfTrue(json, "widerSubagents", plugin.widensSubagents);
  if (!plugin.options.empty()) {
    json["options"] = plugin.options;
  }
  setIfTrue(json, "dependency", !plugin.direct);
  setIfTrue(json, "fullDepth", plugin.fullDepth);
  if (plugin.layout != PluginLayout::Unset) {
    json["layout"] = describe(plugin.layout);
  }
  setIfTrue(json, "wantsHooks", plugin.wantsHooks);
  json["runtimes"] = plugin.agents;
  for (const auto& dependency : plugin.dependencies) {
    Json entry = {{"name", dependency.name}, {"marketplace", dependency.marketplace}};
    setUnlessEmpty(entry, "range", dependency.range);
    json["dependencies"].push_back(std::move(entry));
  }
  if (plugin.patch) {
    json["patch"] = {{"path", plugin.patch->path.text()}, {"digest", plugin.patch->digest.text()}};
  }
  setUnlessEmpty(json, "access", plugin.access);
  writeParts(json, plugin);
  json["notes"] = notesToJson(plugin);
  return json;
}

/// Checks every value, since a lock arrives in cloned repositories.
LockedPlugin pluginFromLockEntry(const std::string& id, const JsonReader& entry, std::int64_t format,
                                 const ScopeFiles& files) {
  const Path& projectRoot = files.projectRoot();
  LockedPlugin plugin = readLockedPlugin(id, entry, format, projectRoot, files.areGlobal());
  for (const auto& [folder, skill] : entry.membersAt("skills")) {
    // Records may hold another tool's skill without a digest, but a lock must pin each.
    skill.at("digest");
  }
  // A reviewer reads the key, so it must not hide another source.
  if (const std::string actual = pluginId(plugin.source, plugin.nameInSource, projectRoot); actual != id) {
    entry.fail(fmt::format("holds another source, {}", printableLine(actual)));
  }
  return plugin;
}

/// Passes each member of an entry that can name the home folder through `convert`.
void convertSourceTexts(Json& entry, const std::function<std::string(const std::string&)>& convert) {
  for (const char* place : {"/name", "/source/location", "/resolved"}) {
    if (const Json::json_pointer member(place); entry.contains(member) && entry[member].is_string()) {
      entry[member] = convert(entry[member].get<std::string>());
    }
  }
}

std::vector<LockedPlugin> parsePlugins(std::string_view text, const ScopeFiles& files) {
  const JsonOrigin origin{
      .name = files.shown(lockFileName),
      .hint = files.areGlobal()
                  ? "correct it, or delete it: this machine's records then say what is installed"
                  : "bring it back with `git checkout skills.lock`, or delete it and run `skills install` to "
                    "resolve skills.json anew"};
  Json document = parseEditedJson(text, origin);
  const JsonReader lock(document, origin);
  lock.requireFormatVersion(newestFormat);
  std::vector<LockedPlugin> plugins;
  for (const auto& [key, entry] : lock.at("plugins").members()) {
    if (files.areGlobal()) {
      convertSourceTexts(document["plugins"][key],
                         [&](const std::string& each) { return files.withHome(each); });
    }
    plugins.push_back(
        pluginFromLockEntry(files.withHome(key), entry, lock.at("formatVersion").integer(), files));
  }
  return plugins;
}

}  // namespace

std::string pluginToProvenance(const LockedPlugin& plugin, const Path& projectRoot) {
  Json json = pluginToLockEntry(plugin, projectRoot);
  json["formatVersion"] = newestFormat;
  setIfTrue(json, "copy", plugin.copy);
  setIfTrue(json, "link", plugin.link);
  setIfTrue(json, "synced", plugin.owner == Owner::Sync);
  setIfTrue(json, "unpinned", plugin.owner == Owner::OtherTool);
  setUnlessEmpty(json, "package", plugin.package);
  writeOwnOutputs(json, plugin);
  setIfTrue(json, "global", plugin.owner == Owner::Global);
  setIfTrue(json, "personal", plugin.owner == Owner::Personal);
  return compactJson(json);
}

LockedPlugin pluginFromRecord(const Installation& record, const Scope& scope,
                              const Environment& environment) {
  const JsonOrigin origin{.name = "the record of " + record.id, .hint = "run `skills doctor`"};
  const Json document = parseJson(record.provenance, origin);
  const JsonReader json(document, origin);
  json.requireFormatVersion(newestFormat);
  const std::int64_t format = json.at("formatVersion").integer();
  LockedPlugin plugin = readLockedPlugin(record.id, json, format, scope.projectRoot(), true);
  if (json.booleanOr("synced", false)) {
    plugin.owner = Owner::Sync;
  } else if (json.booleanOr("unpinned", false)) {
    plugin.owner = Owner::OtherTool;
  } else if (json.booleanOr("global", false)) {
    plugin.owner = Owner::Global;
  } else if (json.booleanOr("personal", false)) {
    plugin.owner = Owner::Personal;
  }
  plugin.package = json.stringOr("package");
  if (format == newestFormat) {
    readOwnOutputs(json, plugin);
  } else if (plugin.owner != Owner::Global) {
    readEarlierRecord(json, record, scope, environment, plugin);
  } else {
    for (Part& part : plugin.parts) {
      part.manual =
          false;  // Those formats copied it from the global scope, and had only "off" for a project.
    }
  }
  return plugin;
}

Lock parseLock(std::string_view text, const ScopeFiles& files) {
  const auto sides = splitConflict(text);
  if (!sides) {
    return {parsePlugins(text, files)};
  }
  Lock lock{parsePlugins(sides->ours, files), true};
  append(lock.plugins, parsePlugins(sides->theirs, files));
  return lock;
}

std::string formatLock(std::vector<const LockedPlugin*> plugins, const ScopeFiles& files) {
  std::ranges::sort(plugins, {}, [&](const LockedPlugin* plugin) { return files.withoutHome(plugin->id); });
  Json document = {{"formatVersion", newestFormat}, {"plugins", Json::object()}};
  auto& entries = document["plugins"].get_ref<Json::object_t&>();
  entries.reserve(plugins.size());
  for (const LockedPlugin* plugin : plugins) {
    Json entry = pluginToLockEntry(*plugin, files.projectRoot());
    if (files.areGlobal()) {
      convertSourceTexts(entry, [&](const std::string& each) { return files.withoutHome(each); });
      setIfTrue(entry, "copy", plugin->copy);
      setIfTrue(entry, "link", plugin->link);
    }
    entries.emplace_back(files.withoutHome(plugin->id), std::move(entry));
  }
  return prettyJson(document);
}

}  // namespace skills

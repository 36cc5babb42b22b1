#include "client/workspace/manifest.hpp"

#include <fmt/format.h>

#include <map>

#include "client/installer/merge/merge.hpp"
#include "client/parts/lock_values.hpp"
#include "client/parts/part_kind.hpp"
#include "registry-schema/version.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::int64_t manifestVersion = 1;

/// Adds what only `theirs` has. Two different values in one place are for a person to choose between.
void unite(Json& ours, const Json& theirs, const std::string& place) {
  if (ours.is_object() && theirs.is_object()) {
    for (const auto& [key, value] : theirs.items()) {
      if (ours.contains(key)) {
        unite(ours[key], value, place.empty() ? key : fmt::format("{}.{}", place, key));
      } else {
        ours[key] = value;
      }
    }
  } else if (ours.is_array() && theirs.is_array()) {
    for (const Json& element : theirs) {
      if (!contains(ours, element)) {
        ours.push_back(element);
      }
    }
  } else if (ours != theirs) {
    throw Error(ExitCode::Refused,
                fmt::format("skills.json has a merge conflict: {} is {} on one side and {} on the other",
                            place, compactJson(ours), compactJson(theirs)),
                "keep one side in skills.json, then run `skills install`");
  }
}

/// A key that is passed over, or a null that counts as absent, would install or remove more than was meant.
void refuseTypos(const JsonReader& object, const std::vector<std::string>& known,
                 std::map<std::string, std::string> elsewhere) {
  for (const std::string& rule : policyRuleNames()) {
    elsewhere.emplace(rule, R"(under "policy")");
  }
  elsewhere.emplace("agents", R"(under the name "runtimes")");
  object.refuseMistypedKeys(known, elsewhere);
  for (const auto& [key, value] : object.members()) {
    if (value.value().is_null() && (key == "skills" || key == "plugins" || key == "policy")) {
      value.fail("is null; give it a value, or leave it out");
    }
  }
}

void readVersion(const JsonReader& value, Source& source) {
  const std::string text = value.string();
  if (source.kind->hasRefs) {
    source.ref = text == "*" ? "" : text;
  } else if (VersionRange::parse(text)) {
    source.range = text == "*" ? "" : text;
  } else {
    value.fail(R"(must be a version or a range, such as "1.2.3" or "^1.2")");
  }
}

Selection readEntry(const std::string& key, const JsonReader& value, const ScopeFiles& files) {
  Selection entry{.key = key, .hooks = false, .patch = RelativePath()};
  try {
    std::tie(entry.source, entry.nameInSource) = parsePluginId(files.withHome(key), files.folder());
  } catch (const Error& error) {
    throw Error(ExitCode::Failed, fmt::format("skills.json: {}", error.what()), error.hint());
  }
  if (!entry.source.credentials.empty()) {
    throw Error(ExitCode::Refused, fmt::format("skills.json: {} holds a credential", entry.source.text()),
                "take it out of the URL, and use git's credential helper or ~/.netrc");
  }
  if (entry.source.kind->local && !key.starts_with('.') && !files.areGlobal()) {
    value.fail("is an absolute path, outside the project; write it relative to skills.json");
  }
  entry.skills = std::exchange(entry.source.skills, {});
  entry.whole = entry.skills.empty() || contains(entry.skills, "*");
  if (value.value().is_string()) {
    readVersion(value, entry.source);
    return entry;
  }
  if (!value.value().is_object()) {
    value.fail(R"(must be a range such as "^1.2", or an object)");
  }
  refuseTypos(value,
              {"version", "ref", "skills", "parts", "except", "runtimes", "mcp", "as", "fullDepth", "layout",
               "hooks", "patch", "options", "widerSubagents"},
              {{"policy", "at the top of the file"},
               {"gitignore", "at the top of the file"},
               {"profiles", "at the top of the file"}});
  for (const char* name : {"version", "ref"}) {
    if (const auto version = value.find(name)) {
      readVersion(*version, entry.source);
    }
  }
  entry.only = value.stringsAt("parts");
  if (value.find("skills") || (!entry.only.empty() && entry.whole)) {
    entry.skills = value.stringsAt("skills");
    entry.whole = contains(entry.skills, "*");
  }
  if (entry.whole && !entry.only.empty()) {
    value.at("parts").fail(R"(chooses some parts, but "skills" asks for the whole plugin)");
  }
  entry.except = value.stringsAt("except");
  if (!entry.whole && !entry.except.empty()) {
    value.at("except").fail(R"(leaves skills out of all; take them out of "skills" instead)");
  }
  entry.agents = value.stringsAt("runtimes");
  entry.servers = value.stringsAt("mcp");
  entry.fullDepth = value.booleanOr("fullDepth", false);
  entry.layout = readLayout(value);
  entry.widensSubagents = value.booleanOr("widerSubagents", false);
  entry.options = readOptions(value);
  entry.hooks = value.booleanOr("hooks", false);
  if (const auto patch = value.find("patch")) {
    entry.patch = readPatchPath(*patch);
  }
  entry.copy = files.areGlobal() && value.booleanOr("copy", false);
  entry.link = files.areGlobal() && value.booleanOr("link", false) && entry.source.kind->linkable;
  for (const auto& [name, folder] : value.membersAt("as")) {
    entry.renames[name] = folder.string();
  }
  return entry;
}

ProfileLists readProfiles(const JsonReader& manifest) {
  ProfileLists lists{.defaults = manifest.stringsAt("defaultProfiles")};
  for (const auto& [name, words] : manifest.membersAt("profiles")) {
    if (const std::string objection = objectionToProfileName(name); !objection.empty()) {
      words.fail("has a name that " + objection);
    }
    lists.members[name] = mapped(words.elements(), &JsonReader::string);
  }
  for (const std::string& name : lists.defaults) {
    if (!lists.members.contains(name)) {
      manifest.at("defaultProfiles")
          .fail(printableLine(fmt::format(R"(names {}, which is not under "profiles")", name)));
    }
  }
  return lists;
}

MarketplaceSpec readListedMarketplace(const std::string& name, const JsonReader& value,
                                      const ScopeFiles& files, const JsonOrigin& origin) {
  if (value.find("tokenEnv")) {
    value.at("tokenEnv")
        .fail("names a credential, which only your own config may: use `skills marketplace add --token-env`");
  }
  Json spec = value.value();
  spec["source"] = files.withHome(value.at("source").string());
  spec["mirrors"] =
      mapped(value.stringsAt("mirrors"), [&](const std::string& each) { return files.withHome(each); });
  return readMarketplaceSpec(name, JsonReader(spec, origin, "marketplaces." + name), files.folder());
}

}  // namespace

RelativePath readPatchPath(const JsonReader& value) {
  RelativePath path = readPath(value.string(), value);
  if (!path.text().ends_with(".patch") || contains(split(lowerAscii(path.text()), '/'), ".git")) {
    value.fail("must name a file that ends in .patch, outside .git");
  }
  return path;
}

const Selection* Manifest::entryFor(const LockedPlugin& plugin) const {
  return findIf(entries_, [&](const Selection& entry) { return entry.describes(plugin); });
}

Manifest::Manifest(ScopeFiles files, std::optional<std::string> text)
    : files_(std::move(files)),
      text_(std::move(text)),
      document_(std::make_unique<Json>(Json{{"formatVersion", manifestVersion}})) {
  if (!text_) {
    return;
  }
  const JsonOrigin origin{.name = files_.shown(manifestFileName)};
  const auto sides = splitConflict(*text_);
  *document_ = parseEditedJson(sides ? sides->ours : *text_, origin);
  if (sides) {
    conflicted_ = true;
    unite(*document_, parseEditedJson(sides->theirs, origin), "");
  }
  const JsonReader manifest(*document_, origin);
  if (manifest.find("formatVersion")) {
    manifest.requireFormatVersion(manifestVersion);
  }
  refuseTypos(manifest,
              {"formatVersion", "plugins", "marketplaces", "runtimes", "gitignore", "policy", "profiles",
               "defaultProfiles"},
              {{"skills", "in a plugin's entry"}, {"mcp", "in a plugin's entry"}});
  defaultAgents_ = manifest.stringsAt("runtimes");
  profiles_ = readProfiles(manifest);
  if (const auto value = manifest.find("gitignore")) {
    ignoresFiles_ = value->boolean();
  }
  for (const auto& [name, value] : manifest.membersAt("marketplaces")) {
    marketplaces_.push_back(readListedMarketplace(name, value, files_, origin));
  }
  for (const auto& [key, value] : manifest.membersAt("plugins")) {
    Selection& entry = entries_.emplace_back(readEntry(key, value, files_));
    if (entry.whole) {
      entry.skills.clear();
    }
  }
}

Manifest::~Manifest() = default;

void Manifest::addRulesTo(Policy& policy) const {
  const JsonOrigin origin{.name = files_.shown(manifestFileName)};
  if (const auto rules = JsonReader(*document_, origin).find("policy")) {
    policy.add(*rules, origin.name);
  }
}

}  // namespace skills

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "client/parts/lock_values.hpp"
#include "client/parts/part_kind.hpp"
#include "client/sources/peer.hpp"
#include "client/workspace/other_tools/foreign_skill.hpp"
#include "client/workspace/other_tools/other_tools.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_name.hpp"
#include "support/json/json.hpp"
#include "support/time.hpp"

namespace skills {
namespace {

struct OwnedSkill {
  const LockedPlugin* plugin;
  const Part* skill;

  /// Whether the peer's entry would read the same.
  bool sameEntryAs(const OwnedSkill& other) const {
    return plugin->source.text() == other.plugin->source.text() && plugin->owner == other.plugin->owner &&
           plugin->pin.version == other.plugin->pin.version &&
           skill->publishedName == other.skill->publishedName && skill->path == other.skill->path &&
           skill->peerHash == other.skill->peerHash && skill->source == other.skill->source &&
           subagents() == other.subagents();
  }

  /// Eve's subagents, with "" for the root agent. Empty if there is only that.
  std::vector<std::string> subagents() const {
    std::vector<std::string> names;
    for (const std::string& agent : skill->agents) {
      if (agent == "eve" || agent.starts_with("eve:")) {
        names.push_back(agent == "eve" ? "" : agent.substr(4));
      }
    }
    return names == std::vector<std::string>{""} ? std::vector<std::string>() : names;
  }
};

void addSkills(const LockedPlugin& plugin, std::map<std::string, OwnedSkill>& byFolder) {
  for (const Part& skill : plugin.skills()) {
    // `npx skills` knows only skills that lie loose in this scope.
    if (plugin.owner != Owner::Global && plugin.owner != Owner::Personal &&
        (!plugin.isIntact() || !looseAgents(plugin, skill.agents).empty())) {
      byFolder.emplace(skill.name, OwnedSkill{&plugin, &skill});
    }
  }
}

std::string skillPathOf(const OwnedSkill& owned, const PeerSource& source) {
  const bool recorded = source.type != "local" && source.type != "well-known";
  return recorded ? (owned.skill->path / skillFileName).text() : std::string();
}

std::string textAt(const Json& entry, const char* key) {
  const auto member = entry.find(key);
  return member != entry.end() && member->is_string() ? member->get<std::string>() : std::string();
}

Json projectEntry(const OwnedSkill& owned, const PeerSource& source, const Json& old) {
  const LockedPlugin& plugin = *owned.plugin;
  const std::string oldHash = textAt(old, "computedHash");
  const std::string& hash = owned.skill->peerHash.empty() ? oldHash : owned.skill->peerHash;
  Json entry = {{"source", source.source}};
  setUnlessEmpty(entry, "sourceUrl", source.url);
  setUnlessEmpty(entry, "ref", plugin.source.ref);
  entry["sourceType"] = source.type;
  setUnlessEmpty(entry, "skillPath", skillPathOf(owned, source));
  if (source.type == "node_modules") {
    setUnlessEmpty(entry, "version", plugin.pin.version);
  }
  entry["computedHash"] = hash;
  if (hash == oldHash) {
    setUnlessEmpty(entry, "wellKnownDigest", textAt(old, "wellKnownDigest"));
  }
  if (plugin.owner == Owner::Sync && source.type != "node_modules") {
    entry["via"] = plugin.package;
  }
  if (!owned.subagents().empty()) {
    entry["subagents"] = owned.subagents();
  }
  return entry;
}

Json globalEntry(const OwnedSkill& owned, const PeerSource& source, const Json& old) {
  const bool isWellKnown = source.type == "well-known";
  Json entry = {{"source", source.source}, {"sourceType", source.type}, {"sourceUrl", source.url}};
  setUnlessEmpty(entry, "ref", owned.plugin->source.ref);
  setUnlessEmpty(entry, "skillPath", skillPathOf(owned, source));
  entry["skillFolderHash"] = isWellKnown ? "" : owned.skill->peerHash;
  if (isWellKnown) {
    entry["sourceBaseUrl"] = source.url;
  }
  setUnlessEmpty(entry, "pluginName", textAt(old, "pluginName"));
  const std::string now = replaceAll(formatTime(currentTime()), "Z", ".000Z");
  entry["installedAt"] = textAt(old, "installedAt").empty() ? now : textAt(old, "installedAt");
  entry["updatedAt"] = now;
  return entry;
}

/// The order of JavaScript's strings, in which a surrogate pair precedes U+E000 to U+FFFF.
std::u32string codeUnitKey(std::string_view text) {
  std::u32string key;
  for (std::size_t position = 0; position < text.size();) {
    const char32_t codePoint = nextCodePoint(text, position);
    key += codePoint >= 0xE000 && codePoint <= 0xFFFF ? codePoint + 0x110000 : codePoint;
  }
  return key;
}

/// A lock's entries, found by the folder that each stands for.
class LockEntries {
 public:
  LockEntries(const Json& skills, Path projectRoot) : projectRoot_(std::move(projectRoot)) {
    for (const auto& [key, entry] : skills.items()) {
      positions_.emplace(peerFolderOf(key), entries_.size());
      entries_.emplace_back(key, entry);
    }
  }

  /// Takes out the entries of this skill, and returns one of them or null.
  Json erase(const Part& skill) {
    Json old;
    const bool hasPeersName = SkillName::slug(skill.publishedName).has_value();
    auto [position, end] =
        positions_.equal_range(hasPeersName ? skill.name : peerFolderOf(skill.publishedName));
    for (; position != end; ++position) {
      auto& [key, entry] = entries_[position->second];
      if (!entry.is_null() && (hasPeersName || key == skill.publishedName)) {
        old = std::exchange(entry, nullptr);
      }
    }
    return old;
  }

  /// Nobody shares the global lock, so it gains no entry: those that it has are only kept true.
  void put(const OwnedSkill& owned) {
    const Json old = erase(*owned.skill);
    const PeerSource source = peerSourceOf(*owned.plugin, projectRoot_);
    const bool peerCanRestore =
        source.type != "marketplace" && source.type != "download" && !owned.skill->renamed;
    if (peerCanRestore && !projectRoot_.empty()) {
      entries_.emplace_back(owned.skill->publishedName, projectEntry(owned, source, old));
    } else if (peerCanRestore && !old.is_null()) {
      entries_.emplace_back(owned.skill->publishedName, globalEntry(owned, source, old));
    }
  }

  Json finish() {
    if (!projectRoot_.empty()) {
      std::ranges::stable_sort(entries_, {}, [](const auto& entry) { return codeUnitKey(entry.first); });
    }
    Json skills = Json::object();
    for (auto& [key, entry] : entries_) {
      if (!entry.is_null()) {
        skills[key] = std::move(entry);
      }
    }
    return skills;
  }

 private:
  Path projectRoot_;
  std::vector<std::pair<std::string, Json>> entries_;
  std::multimap<std::string, std::size_t> positions_;
};

}  // namespace

std::vector<Error> faultsOfPeerLock(const Scope& scope, const Environment& environment) {
  try {
    readPeerLock(scope, environment);
    return {};
  } catch (const Error& error) {
    return {{ExitCode::Failed, fmt::format("the skills of `npx skills` were left out: {}", error.what()),
             error.hint()}};
  }
}

std::vector<DocumentChange> peerLockChanges(const Scope& scope, const Environment& environment,
                                            const std::vector<LockedPlugin>& before,
                                            const std::vector<const LockedPlugin*>& after,
                                            Reporter& reporter) {
  const auto path = peerLockPath(scope, environment);
  Json lock;
  try {
    lock = readPeerLock(scope, environment);
  } catch (const Error&) {
    reporter.warn(fmt::format("{} is left as it is, so `npx skills` will not know of this change",
                              environment.display(path.value_or(Path()))));
  }
  if (!path || lock.is_null()) {
    return {};
  }
  const bool inProject = scope.isProject();
  LockEntries entries(lock["skills"], inProject ? scope.root : Path());
  std::map<std::string, OwnedSkill> old;
  for (const LockedPlugin& plugin : before) {
    addSkills(plugin, old);
  }
  std::map<std::string, OwnedSkill> wanted;
  for (const LockedPlugin* plugin : after) {
    addSkills(*plugin, wanted);
  }
  for (const auto& [folder, owned] : old) {
    if (!wanted.contains(folder)) {
      entries.erase(*owned.skill);
    }
  }
  for (const auto& [folder, owned] : wanted) {
    const auto previous = old.find(folder);
    // Without a digest, the files are still those that the other tool installed and described.
    const bool untouched = !owned.skill->source && !owned.plugin->link;
    if (previous == old.end() || !(untouched || owned.sameEntryAs(previous->second))) {
      entries.put(owned);
    }
  }
  Json skills = entries.finish();
  if (skills == lock["skills"]) {
    return {};
  }
  lock["skills"] = std::move(skills);
  std::string text = prettyJson(lock);
  text.resize(text.size() - (inProject ? 0 : 1));
  return {{*path, std::move(text)}};
}

}  // namespace skills

#include "client/follow/records.hpp"

#include <algorithm>
#include <functional>

#include "support/files/file_moves.hpp"
#include "support/files/files.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

constexpr std::int64_t followFormat = 1;
constexpr const char* followFileName = "follow.json";

/// Does nothing if there is no such file.
void readRecord(const Path& folder, const std::function<void(const JsonReader&)>& take) {
  if (const auto text = readFileIfExists(folder / followFileName)) {
    const JsonOrigin origin{.name = (folder / followFileName).string(),
                            .hint = "delete it, and run `skills follow` again"};
    const Json document = parseEditedJson(*text, origin);
    const JsonReader record(document, origin);
    record.requireFormatVersion(followFormat);
    take(record);
  }
}

bool isAbout(const MachineRecord::Clone& clone, const GitFolders& git) {
  return clone.gitFolder == git.common || clone.sign == lastingIdentityOf(git.common);
}

}  // namespace

std::optional<CloneRecord> CloneRecord::read(const GitFolders& git) {
  std::optional<CloneRecord> clone;
  readRecord(git.ours(), [&](const JsonReader& record) {
    clone = {record.stringsAt("projects")};
    for (const auto& [path, digest] : record.membersAt("hookFiles")) {
      clone->hookFiles[path] = digest.string();
    }
  });
  return clone;
}

void CloneRecord::write(const GitFolders& git) const {
  replaceFile(
      git.ours() / followFileName,
      prettyJson({{"formatVersion", followFormat}, {"projects", projects}, {"hookFiles", hookFiles}}));
}

void CloneRecord::remove(const GitFolders& git) {
  removeTree(git.ours() / followFileName);
  removeFolderIfEmpty(git.ours());
}

FileLock MachineRecord::lock(const Environment& environment) {
  return FileLock::acquire(environment.stateFolder() / "locks" / "follow", FileLock::Mode::Exclusive);
}

void MachineRecord::noteMove(const GitFolders& git, const Environment& environment) {
  const auto isHere = [&](const Clone& clone) { return clone.gitFolder == git.common; };
  if (const MachineRecord known = read(environment);
      known.has(git) && std::ranges::none_of(known.clones, isHere)) {
    const FileLock held = lock(environment);
    MachineRecord machine = read(environment);
    machine.remember(git);
    machine.write(environment);
  }
}

MachineRecord MachineRecord::read(const Environment& environment) {
  MachineRecord machine;
  readRecord(environment.stateFolder(), [&](const JsonReader& record) {
    machine.followsGlobal = record.booleanOr("global", false);
    for (const JsonReader& clone : record.elementsAt("clones")) {
      machine.clones.push_back({clone.at("gitFolder").string(), clone.stringOr("sign")});
    }
    for (const JsonReader& entry : record.elementsAt("entries")) {
      machine.entries.push_back(
          {entry.at("agent").string(),
           {.file = entry.at("file").string(),
            .syntax = entry.booleanOr("comments", false)     ? Setting::Syntax::JsonWithComments
                      : entry.booleanOr("positional", false) ? Setting::Syntax::PositionalJson
                                                             : Setting::Syntax::PlainJson,
            .shape = Setting::Shape::Element,
            .keys = entry.stringsAt("keys"),
            .value = entry.at("value").string()},
           entry.stringOr("note")});
    }
  });
  return machine;
}

void MachineRecord::write(const Environment& environment) const {
  const Path file = environment.stateFolder() / followFileName;
  if (clones.empty() && entries.empty() && !followsGlobal) {
    removeTree(file);
    return;
  }
  Json record{{"formatVersion", followFormat},
              {"clones", Json::array()},
              {"entries", Json::array()},
              {"global", followsGlobal}};
  for (const Clone& clone : clones) {
    record["clones"].push_back({{"gitFolder", clone.gitFolder.string()}, {"sign", clone.sign}});
  }
  for (const auto& [agent, setting, note] : entries) {
    record["entries"].push_back({{"agent", agent},
                                 {"file", setting.file.string()},
                                 {"comments", setting.syntax == Setting::Syntax::JsonWithComments},
                                 {"positional", setting.syntax == Setting::Syntax::PositionalJson},
                                 {"keys", setting.keys},
                                 {"value", setting.value},
                                 {"note", note}});
  }
  replaceFile(file, prettyJson(record), Durability::Synced);
}

bool MachineRecord::has(const GitFolders& git) const {
  return std::ranges::any_of(clones, [&](const Clone& clone) { return isAbout(clone, git); });
}

void MachineRecord::forget(const GitFolders& git) {
  std::erase_if(clones, [&](const Clone& clone) { return isAbout(clone, git); });
}

void MachineRecord::remember(const GitFolders& git) {
  forget(git);
  clones.push_back({git.common, lastingIdentityOf(git.common).value_or("")});
}

std::optional<CloneRecord> followedClone(const GitFolders& git, const Environment& environment) {
  std::optional<CloneRecord> clone = CloneRecord::read(git);
  return clone && MachineRecord::read(environment).has(git) ? clone : std::nullopt;
}

}  // namespace skills

#include "client/installer/records.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "support/files/file_lock.hpp"
#include "support/files/file_moves.hpp"
#include "support/sqlite.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

auto positionOf(auto& families, const std::string& id) {
  return std::ranges::lower_bound(families, id, {}, &FamilyState::id);
}

StoredRecords replaceDamagedRecords(const ScopeStorage& storage, Reporter& reporter) {
  // Another process may have mended them while this one waited for the lock.
  if (std::optional<StoredRecords> mended = readIfSound(storage.recordsFile())) {
    return *mended;
  }
  const fs::path setAside = storage.folder() / fmt::format("records.damaged-{}.db", randomHex(4));
  const std::string cause =
      fmt::format("the records of this scope are damaged, and were set aside as {}", setAside.string());
  const std::optional<StoredRecords> spare = readIfSound(storage.spareRecordsFile());
  if (!spare) {
    renamePath(storage.recordsFile(), setAside);
    removeTree(storage.spareRecordsFile());
    throw Error(ExitCode::Failed, cause,
                "no installed file was touched; `skills install` records a project again from its lock, and "
                "`skills add` records other skills again where they stand");
  }
  copyEntry(storage.recordsFile(), setAside);
  replaceFile(storage.recordsFile(), readFile(storage.spareRecordsFile()), Durability::Synced);
  reporter.warn(cause + "; their spare copy has taken their place");
  return *spare;
}

}  // namespace

const FamilyState* Records::find(const std::string& id) const {
  const auto position = positionOf(families, id);
  return position != families.end() && position->id == id ? &*position : nullptr;
}

void Records::put(const FamilyState& family) {
  FamilyState record{family.id, family.provenance, family.copy, {}, {}, family.settings};
  for (const SkillState& skill : family.skills) {
    record.skills.push_back({skill.folder, skill.digest, skill.agents, skill.parked, skill.liveFolder});
    sortAgents(record.skills.back().agents);
    sortAgents(record.skills.back().parked);
  }
  for (const AssetState& asset : family.assets) {
    record.assets.push_back({asset.label, asset.path, asset.isFolder, asset.digest});
  }
  const auto position = positionOf(families, family.id);
  if (find(family.id) != nullptr) {
    *position = std::move(record);
  } else {
    families.insert(position, std::move(record));
  }
}

void Records::erase(const std::string& id) {
  std::erase_if(destinations, [&](const auto& entry) { return entry.first.first == id; });
  if (find(id) != nullptr) {
    families.erase(positionOf(families, id));
  }
}

std::string settingIdentity(const Setting& setting) {
  return fmt::format("{}\n{}\n{}", setting.file.native(), join(setting.keys, "\n"),
                     setting.shape == Setting::Shape::Element ? setting.value : "");
}

StoredRecords loadRecords(const ScopeStorage& storage, bool locked, Reporter& reporter) {
  if (!statusOf(storage.recordsFile()).exists()) {
    // Where two files cannot be exchanged, a running transaction has the records away for a moment.
    return readIfSound(storage.spareRecordsFile()).value_or(StoredRecords());
  }
  if (std::optional<StoredRecords> stored = readIfSound(storage.recordsFile())) {
    return std::move(*stored);
  }
  std::optional<FileLock> lock;
  if (!locked) {
    lock.emplace(FileLock::acquire(storage.lockFile(), FileLock::Mode::Exclusive));
  }
  return replaceDamagedRecords(storage, reporter);
}

}  // namespace skills

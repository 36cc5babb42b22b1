#include "index/publishing/publication.hpp"

#include <algorithm>

#include "index/tuf/metadata_writer.hpp"
#include "support/json/json.hpp"

namespace skills {

Publication::Publication(const PublisherOptions& options)
    : options_(options),
      timestampLifetime_(options.timestampLifetime.value_or(layout::timestampLifetime({}))) {}

Publication::Publication(const PublisherOptions& options, FolderRegistry& present)
    : options_(options),
      timestamp_(present.trust().timestamp()),
      snapshot_(present.trust().snapshot()),
      timestampLifetime_(options.timestampLifetime.value_or(layout::timestampLifetime(timestamp_))) {
  if (!options.dryRun) {
    pruneSuperseded(options, present);
  }
}

std::chrono::seconds Publication::roleLifetime() const {
  // `refresh` renews a role in the second half of its life, so no role expires before the timestamp does.
  return 2 * std::max<std::chrono::seconds>(std::chrono::days(365), timestampLifetime_);
}

std::chrono::seconds Publication::rootLifetime() const {
  return std::max<std::chrono::seconds>(std::chrono::days(3650), roleLifetime());
}

tuf::FileFacts Publication::writeTarget(const std::string& target, std::string_view bytes) const {
  tuf::FileFacts facts = tuf::FileFacts::of(bytes);
  write(layout::targetPath(target, facts), bytes);
  return facts;
}

void Publication::supersedeTarget(const std::string& target, const tuf::FileFacts& facts) {
  if (const auto digest = facts.sha256()) {
    superseded_.targets.emplace_back(target, *digest);
  }
}

void Publication::writeRole(const std::string& role, tuf::Targets content, const SigningKeys& keys) {
  // Without hashes, the snapshot of a million plugins stays under 100 KB. The version and the signature bind.
  tuf::MetadataFile& listed = snapshot_.roles[role];
  if (listed.version > 0) {
    superseded_.roles.emplace_back(role, listed.version);
  }
  listed = {listed.version + 1};
  content.version = listed.version;
  content.expires = options_.now + roleLifetime();
  write(layout::metadataPath(role, content.version), tuf::signBody(tuf::bodyOf(content), keys));
}

void Publication::setPluginCount(std::uint64_t count) {
  snapshot_.custom = layout::snapshotCustom(count);
}

void Publication::writeSnapshot(const SigningKeys& keys) {
  if (snapshot_.version > 0 && !options_.dryRun) {
    superseded_.roles.emplace_back(tuf::snapshotRole, snapshot_.version);
    recordSuperseded(options_, snapshot_.version + 1, superseded_);
  }
  ++snapshot_.version;
  snapshot_.expires = options_.now + roleLifetime();
  const std::string bytes = tuf::signBody(tuf::bodyOf(snapshot_), keys);
  write(layout::metadataPath(tuf::snapshotRole, snapshot_.version), bytes);
  timestamp_.snapshot = {snapshot_.version, tuf::FileFacts::of(bytes)};
}

std::string Publication::signTimestamp(const SigningKeys& keys) {
  if (!options_.dryRun) {
    syncFilesystem(options_.folder);
  }
  ++timestamp_.version;
  timestamp_.expires = options_.now + timestampLifetime_;
  timestamp_.custom = layout::timestampCustom(timestampLifetime_);
  return tuf::signBody(tuf::bodyOf(timestamp_), keys);
}

void Publication::publish(const SigningKeys& timestampKeys) {
  write(layout::timestampFile, signTimestamp(timestampKeys), Durability::Synced);
}

void Publication::write(const std::string& path, std::string_view bytes, Durability durability) const {
  if (!options_.dryRun) {
    replaceFile(options_.folder / path, bytes, durability);
  }
}

}  // namespace skills

#include "index/publishing/superseded.hpp"

#include <fmt/format.h>

#include "support/json/json.hpp"

namespace skills {
namespace {

constexpr std::int64_t supersededFormat = 1;

Path listsFolder(const PublisherOptions& options) {
  return options.folder / publisherFolder / "superseded";
}

bool isInUse(const tuf::Trust& trust, const std::string& role, std::int64_t version) {
  if (role == tuf::snapshotRole) {
    return version >= trust.snapshot().version;
  }
  const auto listed = trust.snapshot().roles.find(role);
  return listed == trust.snapshot().roles.end() || version >= listed->second.version;
}

/// The list lies in the served folder, so it is not trusted to name what may go.
void pruneList(const JsonReader& list, const Path& folder, FolderRegistry& registry) {
  for (const auto& [role, version] : list.membersAt("roles")) {
    if (!isInUse(registry.trust(), role, version.integer())) {
      removeTree(folder / layout::metadataPath(role, version.integer()));
    }
  }
  for (const auto& [text, hash] : list.membersAt("targets")) {
    const std::string target = RelativePath::require(text).text();
    const auto digest = Digest::parse(hash.string());
    const auto present = registry.updater().findTarget(target);
    if (digest && (!present || present->sha256() != digest)) {
      removeTree(folder / layout::targetPath(target, {.hashes = {{"sha256", digest->hex()}}}));
    }
  }
}

}  // namespace

void recordSuperseded(const PublisherOptions& options, std::int64_t snapshotVersion,
                      const SupersededFiles& files) {
  Json list = {{"formatVersion", supersededFormat}, {"time", formatTime(options.now)}};
  Json::object_t roles;
  for (const auto& [role, version] : files.roles) {
    roles.emplace_back(role, version);
  }
  Json::object_t targets;
  for (const auto& [target, digest] : files.targets) {
    targets.emplace_back(target, digest.hex());
  }
  list["roles"] = std::move(roles);
  list["targets"] = std::move(targets);
  // The list of a publisher that was killed is replaced by the next one's, which makes the same version.
  replaceFile(listsFolder(options) / fmt::format("{:012}.json", snapshotVersion), compactJson(list));
}

void pruneSuperseded(const PublisherOptions& options, FolderRegistry& registry) {
  for (const FolderEntry& entry : listFolder(listsFolder(options))) {
    const Path file = listsFolder(options) / entry.name;
    const std::string bytes = readFile(file);
    // A crash can leave a temporary or an empty file.
    if (!entry.name.starts_with('.') && !bytes.empty()) {
      const JsonOrigin origin{file.string(), ExitCode::Failed,
                              "delete this file, which only lists what may be pruned"};
      const Json json = parseJson(bytes, origin);
      const JsonReader list(json, origin);
      list.requireFormatVersion(supersededFormat);
      if (parseTime(list.at("time").string()).value_or(Time()) + options.gracePeriod > options.now) {
        return;
      }
      pruneList(list, options.folder, registry);
    }
    removeTree(file);
  }
}

}  // namespace skills

#include "index/reading/trust_records.hpp"

#include <fmt/format.h>

#include <utility>

#include "index/file_bundle.hpp"
#include "index/tuf/metadata.hpp"
#include "support/collections.hpp"
#include "support/files/file_lock.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::int64_t revocationsFormat = 1;
constexpr const char* metadataFile = "metadata";
constexpr const char* checkedFile = "checked";
constexpr const char* digestEntry = "sha256";

FileLock lockRecords(const Path& folder) {
  return FileLock::acquire(folder / "lock", FileLock::Mode::Exclusive);
}

/// Tells damage on this disk from a key rotation, after which old signatures fail too.
std::string checksumOf(const TrustedMetadata& metadata) {
  return Digest::of(metadata.root + metadata.timestamp + metadata.snapshot).hex();
}

std::optional<TrustedMetadata> unpackMetadata(std::string_view bytes, const Path& file) {
  FileBundle files = unpackBundle(bytes, file.string()).value_or(FileBundle());
  TrustedMetadata metadata{std::string(files[tuf::rootRole]), std::string(files[tuf::timestampRole]),
                           std::string(files[tuf::snapshotRole])};
  return files[digestEntry] == checksumOf(metadata) ? std::optional(std::move(metadata)) : std::nullopt;
}

std::pair<std::int64_t, std::int64_t> versionsOf(const TrustedMetadata& metadata) {
  return {tuf::parseRoot(metadata.root).version,
          metadata.timestamp.empty() ? 0 : tuf::parseTimestamp(metadata.timestamp).version};
}

std::string writeRevocations(const std::vector<Revocation>& revocations) {
  Json list = Json::array();
  for (const Revocation& each : revocations) {
    list.push_back({{"version", each.version}, {"archive", each.archive.text()}, {"reason", each.reason}});
  }
  return prettyJson({{"formatVersion", revocationsFormat}, {"revoked", std::move(list)}});
}

/// Adds what the document revokes. True if any of that is new.
bool addRevocations(std::vector<Revocation>& known, const PluginDocument& document) {
  const std::size_t before = known.size();
  for (const PublishedVersion& release : document.versions) {
    if (release.revoked) {
      addOnce(known, {release.version, release.archive.digest, *release.revoked});
    }
  }
  return known.size() != before;
}

}  // namespace

TrustRecords::TrustRecords(const Environment& environment, const Digest& fingerprint)
    : folder_(environment.stateFolder() / "registries" / fingerprint.hex()) {}

std::optional<TrustedMetadata> TrustRecords::load(Reporter& reporter) const {
  const Path file = folder_ / metadataFile;
  const auto bytes = readFileIfExists(file);
  auto metadata = bytes ? unpackMetadata(*bytes, file) : std::nullopt;
  if (bytes && !metadata) {
    const FileLock lock = lockRecords(folder_);
    if (readFileIfExists(file) == bytes) {
      const Path aside = folder_ / fmt::format("{}.damaged-{}", metadataFile, randomHex(4));
      renamePath(file, aside);
      reporter.warn(
          fmt::format("a registry's trusted metadata was damaged, and is now in {}; starting again from "
                      "the pinned fingerprint",
                      aside.string()));
    }
  }
  return metadata;
}

void TrustRecords::save(const TrustedMetadata& metadata, const std::optional<TrustedMetadata>& loaded) const {
  const Path file = folder_ / metadataFile;
  const FileLock lock = lockRecords(folder_);
  const auto present = unpackMetadata(readFileIfExists(file).value_or(""), file);
  if (present && present != loaded && versionsOf(*present) >= versionsOf(metadata)) {
    return;
  }
  const std::string checksum = checksumOf(metadata);
  const FileBundle files{{tuf::rootRole, metadata.root},
                         {tuf::timestampRole, metadata.timestamp},
                         {tuf::snapshotRole, metadata.snapshot},
                         {digestEntry, checksum}};
  replaceFile(file, packBundle(files), Durability::Synced);
}

std::optional<Time> TrustRecords::lastChecked() const {
  return parseTime(trim(readFileIfExists(folder_ / checkedFile).value_or("")));
}

void TrustRecords::markChecked(Time now) const {
  replaceFile(folder_ / checkedFile, formatTime(now) + "\n");
}

std::vector<Revocation> TrustRecords::revocations(std::string_view plugin) const {
  std::vector<Revocation> known;
  const Path file = revocationsFile(plugin);
  const auto bytes = isRegistryName(plugin) ? readFileIfExists(file) : std::nullopt;
  if (!bytes) {
    return known;
  }
  const JsonOrigin origin{file.string(), ExitCode::Failed,
                          "delete this damaged file, then try again while the registry can be reached"};
  const Json json = parseJson(*bytes, origin);
  const JsonReader reader(json, origin);
  reader.requireFormatVersion(revocationsFormat);
  for (const JsonReader& entry : reader.at("revoked").elements()) {
    const auto archive = Digest::parse(entry.at("archive").string());
    if (!archive) {
      entry.fail("must name an archive's digest");
    }
    known.push_back({entry.at("version").string(), *archive, entry.at("reason").string()});
  }
  return known;
}

std::optional<std::string> TrustRecords::revocationOf(std::string_view plugin, std::string_view version,
                                                      const std::optional<Digest>& archive) const {
  for (const Revocation& known : revocations(plugin)) {
    if (known.version == version || known.archive == archive) {
      return known.reason;
    }
  }
  return std::nullopt;
}

void TrustRecords::mergeRevocations(PluginDocument& document) const {
  const std::string& plugin = document.listing.name;
  std::vector<Revocation> known = revocations(plugin);
  if (addRevocations(known, document)) {
    const FileLock lock = lockRecords(folder_);
    known = revocations(plugin);
    addRevocations(known, document);
    replaceFile(revocationsFile(plugin), writeRevocations(known), Durability::Synced);
  }
  for (PublishedVersion& release : document.versions) {
    const Revocation* earlier = findIf(known, [&](const Revocation& each) {
      return each.version == release.version || each.archive == release.archive.digest;
    });
    if (earlier != nullptr && !release.revoked) {
      release.revoked = earlier->reason;
    }
  }
}

std::optional<std::int64_t> TrustRecords::lastRevocationNs(const Environment& environment) {
  std::optional<std::int64_t> last;
  const Path folder = environment.stateFolder() / "registries";
  for (const FolderEntry& entry : listFolder(folder)) {
    last = std::max(last.value_or(0), statusOf(folder / entry.name / "revoked").modifyTimeNs);
  }
  return last;
}

Path TrustRecords::revocationsFile(std::string_view plugin) const {
  return folder_ / "revoked" / fmt::format("{}.json", plugin);
}

}  // namespace skills

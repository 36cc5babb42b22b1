#include "index/layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "index/catalog/shards.hpp"
#include "index/tuf/errors.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills::layout {
namespace {

constexpr std::int64_t formatVersion = 1;
/// A bin is then at most about 70 KB, and a million plugins take 2,048 of them.
constexpr std::uint64_t pluginsPerBin = 512;
constexpr std::chrono::seconds defaultTimestampLifetime = std::chrono::days(30);

template <typename Read>
auto readCustom(const tuf::Metadata& metadata, Read read) {
  const JsonOrigin origin{"the registry", ExitCode::Unverified, tuf::tamperingHint};
  const Json custom = parseJson(metadata.custom.empty() ? "{}" : metadata.custom, origin);
  return read(JsonReader(custom, origin));
}

std::int64_t customNumber(const tuf::Metadata& metadata, std::string_view key) {
  return readCustom(metadata, [&](const JsonReader& custom) {
    return std::max<std::int64_t>(custom.integerOr(key, 0), 0);
  });
}

}  // namespace

std::string pluginTarget(std::string_view name) {
  return fmt::format("{}/{}.json", pluginsRole, name);
}

std::string archivePath(const Digest& digest) {
  return fmt::format("archives/{}.tar.gz", digest.hex());
}

std::string metadataPath(std::string_view role, std::int64_t version) {
  return metadataFolder + tuf::versionedName(role, version);
}

std::string targetPath(std::string_view target, const tuf::FileFacts& facts) {
  return targetsFolder + tuf::hashedName(target, facts);
}

tuf::HashedBins binsFor(std::string_view role, std::uint64_t pluginCount) {
  tuf::HashedBins bins{std::string(role)};
  if (role == catalogRole) {
    bins.bits = std::max(1U, shardBitsFor(pluginCount) / 2);
    return bins;
  }
  while (bins.count() * pluginsPerBin < pluginCount && bins.count() < binsOfRole.value) {
    ++bins.bits;
  }
  return bins;
}

std::string registryName(const tuf::Root& root) {
  return readCustom(root, [](const JsonReader& custom) {
    if (!custom.find("name")) {
      throw tuf::unverified("this TUF repository is not a registry of skills: its root gives it no name");
    }
    custom.requireFormatVersion(formatVersion);
    std::string name = custom.at("name").string();
    if (!isRegistryName(name)) {
      custom.at("name").fail("is not a registry's name");
    }
    return name;
  });
}

std::string rootCustom(std::string_view name) {
  return compactJson({{"formatVersion", formatVersion}, {"name", name}});
}

std::chrono::seconds timestampLifetime(const tuf::Timestamp& timestamp) {
  const std::int64_t seconds = customNumber(timestamp, "lifetimeSeconds");
  return seconds > 0 ? std::chrono::seconds(seconds) : defaultTimestampLifetime;
}

std::string timestampCustom(std::chrono::seconds lifetime) {
  return compactJson({{"lifetimeSeconds", lifetime.count()}});
}

std::uint64_t pluginCount(const tuf::Snapshot& snapshot) {
  return customNumber(snapshot, "plugins");
}

std::string snapshotCustom(std::uint64_t pluginCount) {
  return compactJson({{"plugins", pluginCount}});
}

const tuf::Signers& signersOf(tuf::Updater& updater, const std::string& role) {
  const tuf::Delegation* delegation = findIf(updater.topTargets().delegations,
                                             [&](const tuf::Delegation& each) { return each.role == role; });
  if (delegation == nullptr) {
    throw tuf::unverified(fmt::format("the targets metadata does not delegate to {}", role));
  }
  return delegation->signers;
}

const tuf::HashedBins& binsOf(tuf::Updater& updater, const std::string& role) {
  const std::optional<tuf::HashedBins>& bins = updater.role(role, signersOf(updater, role)).bins;
  if (!bins) {
    throw tuf::unverified(fmt::format("the {} metadata has no hashed bins", role));
  }
  limits::enforce(binsOfRole, bins->count(), role);
  return *bins;
}

void visitBin(const tuf::Targets& bin, const tuf::HashedBins& bins, std::uint64_t index,
              const TargetVisitor& visit) {
  for (const auto& [target, facts] : bin.files) {
    if (bins.indexOf(target) == index) {
      visit(target, facts);
    }
  }
}

tuf::RemoteRequest targetRequest(const tuf::Updater& updater, const std::string& target,
                                 const tuf::FileFacts& facts, const limits::Limit& limit) {
  tuf::RemoteRequest request = updater.targetRequest(target, facts);
  limits::enforce(limit, request.maxBytes, printableLine(target));
  request.path.insert(0, targetsFolder);
  return request;
}

PluginDocument checkedDocument(const std::string& target, const tuf::FileFacts& facts,
                               std::string_view bytes) {
  tuf::checkTarget(target, facts, bytes);
  PluginDocument document = parsePluginDocument(bytes, printableLine(target));
  if (pluginTarget(document.listing.name) != target) {
    throw tuf::unverified(
        fmt::format("{} describes another plugin, {}", printableLine(target), document.listing.name));
  }
  return document;
}

void checkArchive(const Blob& content, const ArchiveReference& reference, std::string_view label) {
  if (content.digest() != reference.digest || (reference.size != 0 && content.size() != reference.size)) {
    throw archiveMismatch(label);
  }
}

Error archiveMismatch(std::string_view label) {
  return tuf::unverified(fmt::format("the archive of {} does not match its signed digest", label));
}

}  // namespace skills::layout

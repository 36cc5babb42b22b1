#include "index/registry_client.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "cache/archive.hpp"
#include "index/catalog/search_index.hpp"
#include "index/layout.hpp"
#include "index/reading/archive_fetcher.hpp"
#include "index/reading/metadata_session.hpp"
#include "index/tuf/errors.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// The bins that the registry's size suggests. Asking for them along with the roles that really name them
/// saves two round trips; a wrong guess only loses that.
tuf::HashedBins expectedBins(const tuf::Updater& updater, const std::string& role) {
  return layout::binsFor(role, layout::pluginCount(updater.trust().snapshot()));
}

std::vector<ShardListing> listShards(tuf::Updater& updater) {
  std::vector<std::string> roles{tuf::targetsRole, layout::catalogRole};
  const tuf::HashedBins expected = expectedBins(updater, layout::catalogRole);
  for (std::uint64_t index = 0; index < expected.count(); ++index) {
    roles.push_back(expected.roleAt(index));
  }
  updater.prefetchRoles(roles);

  std::vector<ShardListing> shards;
  const tuf::HashedBins& bins = layout::binsOf(updater, layout::catalogRole);
  const auto addShard = [&](const std::string& target, const tuf::FileFacts& facts) {
    const auto id = ShardId::parse(target);
    const auto digest = facts.sha256();
    if (!id || !digest) {
      throw tuf::unverified(fmt::format("{} is no shard of the catalogue", printableLine(target)));
    }
    shards.push_back({*id, *digest, facts.length.value_or(0)});
  };
  for (std::uint64_t index = 0; index < bins.count(); ++index) {
    layout::visitBin(updater.readRole(bins.roleAt(index), bins.signers), bins, index, addShard);
  }
  return shards;
}

tuf::FileFacts factsOf(const ShardListing& shard) {
  return {shard.size, {{"sha256", shard.digest.hex()}}};
}

}  // namespace

struct RegistryClient::State {
  State(RegistryAddress where, const RegistryContext& shared)
      : address(std::move(where)),
        context(shared),
        mirrors(address, context),
        metadata(address, context, mirrors),
        archives(mirrors, address.embedded.empty() ? &context.store : nullptr) {}

  /// Names the registry in a failure and, if it could not be asked, says how old this machine's copy is.
  Error explain(const Error& failure, bool copyMayServe) const {
    Error named = failure.within("marketplace " + address.name);
    const auto checked = metadata.records() != nullptr ? metadata.records()->lastChecked() : std::nullopt;
    if (!copyMayServe || failure.code() != ExitCode::Failed || !checked) {
      return named;
    }
    const std::string age = formatDuration(std::max(context.now - *checked, std::chrono::seconds(0)));
    return {ExitCode::Failed, fmt::format("{} (this machine's copy is {} old)", named.what(), age),
            mirrors.offline() ? failure.hint() : failure.hint() + "; or use that copy, with --offline"};
  }

  tuf::Updater& updater() {
    try {
      return metadata.updater();
    } catch (const Error& failure) {
      throw explain(failure, true);
    }
  }

  void attempt(const std::function<void()>& work) {
    try {
      mirrors.attempt(work);
    } catch (const Error& failure) {
      throw explain(failure, false);
    }
  }

  void keep(const std::string& name, PluginDocument document) {
    if (const TrustRecords* records = metadata.records()) {
      records->mergeRevocations(document);
    }
    documents[name] = std::move(document);
  }

  void fetchDocuments(tuf::Updater& updater, const std::set<std::string>& names);
  std::vector<std::string> fetchShards(const tuf::Updater& updater, const std::vector<ShardListing>& shards);

  const RegistryAddress address;
  const RegistryContext context;
  Mirrors mirrors;
  MetadataSession metadata;
  ArchiveFetcher archives;
  std::map<std::string, std::optional<PluginDocument>> documents;
};

void RegistryClient::State::fetchDocuments(tuf::Updater& updater, const std::set<std::string>& names) {
  std::vector<std::string> roles{tuf::targetsRole, layout::pluginsRole};
  const tuf::HashedBins expected = expectedBins(updater, layout::pluginsRole);
  for (const std::string& name : names) {
    roles.push_back(expected.roleOf(layout::pluginTarget(name)));
  }
  updater.prefetchRoles(roles);

  std::vector<std::pair<std::string, tuf::FileFacts>> lacking;
  std::vector<tuf::RemoteRequest> requests;
  for (const std::string& name : names) {
    const std::string target = layout::pluginTarget(name);
    const auto facts = updater.findTarget(target);
    if (!facts) {
      documents[name] = std::nullopt;
    } else if (const auto copy = metadata.cached(target); copy && facts->matches(*copy)) {
      keep(name, layout::checkedDocument(target, *facts, *copy));
    } else {
      lacking.emplace_back(name, *facts);
      requests.push_back(layout::targetRequest(updater, target, *facts, layout::documentBytes));
    }
  }
  if (requests.empty()) {
    return;
  }
  std::vector<tuf::RemoteFile> files = mirrors.fetchAll(requests);
  for (std::size_t position = 0; position < files.size(); ++position) {
    const auto& [name, facts] = lacking[position];
    const std::string target = layout::pluginTarget(name);
    const std::string bytes = files[position].take();
    keep(name, layout::checkedDocument(target, facts, bytes));
    metadata.cache(target, bytes);
  }
}

std::vector<std::string> RegistryClient::State::fetchShards(const tuf::Updater& updater,
                                                            const std::vector<ShardListing>& shards) {
  std::vector<tuf::RemoteRequest> requests;
  requests.reserve(shards.size());
  for (const ShardListing& shard : shards) {
    requests.push_back(layout::targetRequest(updater, shard.id.path(), factsOf(shard), shardBytes));
  }
  std::vector<std::string> contents;
  for (tuf::RemoteFile& file : mirrors.fetchAll(requests)) {
    const ShardListing& shard = shards[contents.size()];
    tuf::checkTarget(shard.id.path(), factsOf(shard), contents.emplace_back(file.take()));
  }
  return contents;
}

RegistryRoot parseRegistryRoot(std::string bytes, std::string_view origin) {
  try {
    const tuf::Trust trust(bytes, Time());
    return {layout::registryName(trust.root()), Digest::of(bytes), std::move(bytes)};
  } catch (const Error& failure) {
    throw failure.within(origin);
  }
}

std::optional<RegistryRoot> fetchRegistryRoot(const RegistryAddress& address,
                                              const RegistryContext& context) {
  Mirrors mirrors(address, context);
  std::optional<RegistryRoot> root;
  mirrors.attempt([&] {
    tuf::RemoteFile file = mirrors.fetch({layout::firstRoot, tuf::maxRootBytes});
    // Some hosts answer any path with a web page.
    if (!file.missing && !trim(file.bytes).starts_with('<')) {
      root = parseRegistryRoot(file.take(), layout::firstRoot);
    }
  });
  return root;
}

void pinRegistryRoot(const RegistryRoot& root, const Environment& environment) {
  TrustRecords(environment, root.fingerprint).save({root.bytes}, std::nullopt);
}

RegistryClient::RegistryClient(RegistryAddress address, const RegistryContext& context)
    : state_(std::make_unique<State>(std::move(address), context)) {}

RegistryClient::~RegistryClient() = default;

void RegistryClient::refresh() {
  state_->updater();
}

std::optional<Time> RegistryClient::lastChecked() const {
  const TrustRecords* records = state_->metadata.records();
  return records != nullptr ? records->lastChecked() : state_->context.now;
}

void RegistryClient::prefetchPlugins(const std::vector<std::string>& names) {
  std::set<std::string> unknown;
  for (const std::string& name : names) {
    if (isRegistryName(name) && !state_->documents.contains(name)) {
      unknown.insert(name);
    }
  }
  if (!unknown.empty()) {
    tuf::Updater& updater = state_->updater();
    state_->attempt([&] { state_->fetchDocuments(updater, unknown); });
  }
}

const PluginDocument* RegistryClient::plugin(const std::string& name) {
  prefetchPlugins({name});
  const std::optional<PluginDocument>& document = state_->documents[name];
  return document ? &*document : nullptr;
}

std::optional<std::string> RegistryClient::knownRevocation(const std::string& name, std::string_view version,
                                                           const std::optional<Digest>& archive) const {
  const TrustRecords* records = state_->metadata.records();
  return records == nullptr ? std::nullopt : records->revocationOf(name, version, archive);
}

void RegistryClient::prefetchArchives(const std::vector<WantedArchive>& archives) {
  state_->attempt([&] { state_->archives.fetch(archives); });
}

std::shared_ptr<SourceTree> RegistryClient::openArchive(const WantedArchive& archive) {
  Blob content;
  state_->attempt([&] { content = state_->archives.take(archive); });
  return unpackArchive(content, state_->context.spool, archive.label);
}

bool RegistryClient::isSmall() {
  constexpr std::uint64_t fewPlugins = 2000;
  return layout::pluginCount(state_->updater().trust().snapshot()) <= fewPlugins;
}

void RegistryClient::updateCatalog(SearchIndex& index) {
  tuf::Updater& updater = state_->updater();
  const std::string revision = Digest::of(updater.trust().snapshot().bytes).hex();
  if (index.revision() == revision) {
    return;
  }
  std::vector<ShardListing> shards;
  state_->attempt([&] { shards = listShards(updater); });
  const ShardFetcher fetch = [&](const std::vector<ShardListing>& wanted) {
    std::vector<std::string> contents;
    state_->attempt([&] { contents = state_->fetchShards(updater, wanted); });
    return contents;
  };
  index.importShards(shards, fetch, revision, state_->context.reporter);
}

}  // namespace skills

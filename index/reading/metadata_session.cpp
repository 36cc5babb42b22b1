#include "index/reading/metadata_session.hpp"

#include <fmt/format.h>

#include "cache/store.hpp"
#include "index/layout.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::int64_t rootsToSearch = 256;

std::string cachePathOf(const std::string& role) {
  return fmt::format("roles/{}.json", percentEncode(role));
}

}  // namespace

MetadataSession::MetadataSession(const RegistryAddress& address, const RegistryContext& context,
                                 Mirrors& mirrors)
    : address_(address), context_(context), mirrors_(mirrors) {
  if (address.embedded.empty()) {
    records_.emplace(context.environment, address.fingerprint);
  }
}

tuf::Updater& MetadataSession::updater() {
  if (!updater_ && !failure_) {
    try {
      refresh();
    } catch (const Error& failure) {
      updater_.reset();
      failure_ = failure;
    }
  }
  if (!updater_) {
    throw Error(failure_.value());
  }
  return *updater_;
}

void MetadataSession::refresh() {
  // Read before the first request: what another process stores later would make our reply look rolled back.
  recorded_ = records_ ? records_->load(context_.reporter) : std::nullopt;
  working_ = recorded_.value_or(TrustedMetadata());
  mirrors_.attempt([&] { refreshFromOneMirror(); });
  persist();
  if (records_ && !mirrors_.offline()) {
    records_->markChecked(context_.now);
  }
}

void MetadataSession::refreshFromOneMirror() {
  if (working_.root.empty()) {
    working_.root = fetchPinnedRoot();
  }
  const TrustedMetadata before = working_;
  try {
    tuf::Updater& updater = updater_.emplace(working_.root, mirrors_, static_cast<tuf::MetadataStore&>(*this),
                                             tuf::UpdaterOptions{context_.now, layout::metadataFolder, true});
    if (!mirrors_.offline()) {
      updater.refresh();
    } else if (!updater.restore()) {
      throw Error(ExitCode::Failed, "this machine has no copy of it",
                  "run the command once without --offline");
    }
    // Refuses a registry of a newer format.
    layout::registryName(updater.trust().root());
  } catch (const Error&) {
    // The old copy must still serve, so a timestamp is kept only with its snapshot. A new root always is.
    working_.timestamp = before.timestamp;
    working_.snapshot = before.snapshot;
    if (working_.root != before.root) {
      persist();
    }
    throw;
  }
}

void MetadataSession::persist() {
  if (records_ && working_ != recorded_) {
    records_->save(working_, recorded_);
    recorded_ = working_;
  }
}

std::string MetadataSession::fetchPinnedRoot() {
  std::string first = mirrors_.fetch({layout::firstRoot, tuf::maxRootBytes}).take();
  const Digest offered = Digest::of(first);
  if (!records_ || offered == address_.fingerprint) {
    return first;
  }
  // Whoever pinned it may have been handed a later root.
  for (std::int64_t version = 2; version <= rootsToSearch; ++version) {
    tuf::RemoteFile later = mirrors_.fetch({layout::metadataPath(tuf::rootRole, version), tuf::maxRootBytes});
    if (later.failure) {
      break;
    }
    if (Digest::of(later.bytes) == address_.fingerprint) {
      return later.take();
    }
  }
  throw Error(
      ExitCode::Unverified,
      fmt::format("its root has the fingerprint {}, not the pinned {}", offered.hex(),
                  address_.fingerprint.hex()),
      "check the address, and ask the registry's owner for the fingerprint over a channel that you trust");
}

std::string* MetadataSession::topLevel(const std::string& role) {
  if (role == tuf::rootRole) {
    return &working_.root;
  }
  if (role == tuf::timestampRole) {
    return &working_.timestamp;
  }
  return role == tuf::snapshotRole ? &working_.snapshot : nullptr;
}

std::optional<std::string> MetadataSession::load(const std::string& role) {
  const std::string* kept = topLevel(role);
  if (kept == nullptr) {
    return cached(cachePathOf(role));
  }
  return kept->empty() ? std::nullopt : std::optional(*kept);
}

void MetadataSession::save(const std::string& role, const std::string& bytes) {
  if (std::string* kept = topLevel(role)) {
    *kept = bytes;
  } else {
    cache(cachePathOf(role), bytes);
  }
}

std::optional<std::string> MetadataSession::cached(const std::string& path) {
  return records_ ? readFileIfExists(cacheFolder() / path) : std::nullopt;
}

void MetadataSession::cache(const std::string& path, const std::string& bytes) {
  if (records_) {
    replaceFile(cacheFolder() / path, bytes);
  }
}

const Path& MetadataSession::cacheFolder() {
  if (cacheFolder_.empty()) {
    cacheFolder_ = context_.store.useFolder("marketplaces/signed-" + address_.fingerprint.hex().substr(0, 32),
                                            "the signed index of " + address_.name);
  }
  return cacheFolder_;
}

}  // namespace skills

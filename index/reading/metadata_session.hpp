#pragma once

#include <optional>
#include <string>

#include "index/reading/mirrors.hpp"
#include "index/reading/trust_records.hpp"
#include "index/tuf/updater.hpp"

namespace skills {

/// One command's verified view of a registry's metadata. Root, timestamp and snapshot are kept in the state
/// folder, the other roles and the plugins' documents in the cache, and nothing of an embedded registry
/// anywhere.
class MetadataSession final : private tuf::MetadataStore {
 public:
  /// The three must outlive the session.
  MetadataSession(const RegistryAddress& address, const RegistryContext& context, Mirrors& mirrors);

  /// Refreshes on the first call. If that fails, every call fails alike.
  tuf::Updater& updater();
  /// Null for an embedded registry.
  const TrustRecords* records() const { return records_ ? &*records_ : nullptr; }

  /// `path` is a safe one. What comes back is not checked.
  std::optional<std::string> cached(const std::string& path);
  void cache(const std::string& path, const std::string& bytes);

 private:
  std::optional<std::string> load(const std::string& role) override;
  void save(const std::string& role, const std::string& bytes) override;
  std::string* topLevel(const std::string& role);
  const Path& cacheFolder();

  void refresh();
  void refreshFromOneMirror();
  void persist();
  std::string fetchPinnedRoot();

  const RegistryAddress& address_;
  const RegistryContext& context_;
  Mirrors& mirrors_;
  std::optional<TrustRecords> records_;
  Path cacheFolder_;
  std::optional<TrustedMetadata> recorded_;
  TrustedMetadata working_;
  std::optional<tuf::Updater> updater_;
  std::optional<Error> failure_;
};

}  // namespace skills

#pragma once

#include <string>
#include <string_view>

#include "index/publishing/key_folder.hpp"
#include "index/publishing/superseded.hpp"

namespace skills {

/// One step of a registry, from its present timestamp to the next. Every file but the timestamp gets a name
/// that nothing refers to yet, so readers see no change until `publish`, and a publisher that dies harms
/// nobody.
class Publication {
 public:
  /// Of a new registry. `options` must outlive the publication.
  explicit Publication(const PublisherOptions& options);
  /// On top of `present`, which is pruned first.
  Publication(const PublisherOptions& options, FolderRegistry& present);

  /// How long each kind of role lasts from now on.
  std::chrono::seconds timestampLifetime() const { return timestampLifetime_; }
  std::chrono::seconds roleLifetime() const;
  std::chrono::seconds rootLifetime() const;

  tuf::FileFacts writeTarget(const std::string& target, std::string_view bytes) const;
  void supersedeTarget(const std::string& target, const tuf::FileFacts& facts);
  /// Gives `content` its next version and a new expiry.
  void writeRole(const std::string& role, tuf::Targets content, const SigningKeys& keys);
  void setPluginCount(std::uint64_t count);
  void writeSnapshot(const SigningKeys& keys);

  /// Makes all that was written durable, and returns the timestamp that will make it visible.
  std::string signTimestamp(const SigningKeys& keys);
  void publish(const SigningKeys& timestampKeys);

  /// `path` is from the registry's folder.
  void write(const std::string& path, std::string_view bytes,
             Durability durability = Durability::Unsynced) const;

 private:
  const PublisherOptions& options_;
  tuf::Timestamp timestamp_;
  tuf::Snapshot snapshot_;
  std::chrono::seconds timestampLifetime_;
  SupersededFiles superseded_;
};

}  // namespace skills

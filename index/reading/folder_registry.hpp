#pragma once

#include <memory>
#include <optional>
#include <string>

#include "index/layout.hpp"

namespace skills {

/// Throws `Refused` if `folder` holds no registry.
std::string readFirstRoot(const Path& folder);

class HttpClient;

/// A registry's whole folder, here or on a server, verified from its first root on, as it stood when this was
/// made.
class FolderRegistry {
 public:
  /// These two throw `Unverified` if `expected` is not its fingerprint.
  FolderRegistry(const Path& folder, Time now, const std::optional<Digest>& expected = {});
  FolderRegistry(std::shared_ptr<HttpClient> http, const std::string& url, std::string token, Time now,
                 const std::optional<Digest>& expected);

  /// Passes the archive's bytes to `sink`, and then throws unless they are the signed ones.
  void readArchive(const ArchiveReference& archive, std::string_view label, const ChunkSink& sink);

  const Digest& fingerprint() const { return fingerprint_; }
  tuf::Updater& updater() { return *updater_; }
  const tuf::Trust& trust() const { return updater_->trust(); }

  std::optional<PluginDocument> plugin(const std::string& name);
  PluginDocument readDocument(const std::string& target, const tuf::FileFacts& facts);
  std::string readTarget(const std::string& target, const tuf::FileFacts& facts, const limits::Limit& limit);
  /// Visits all that the bins of `role` sign, one bin at a time. Returns the earliest expiry on the way.
  Time visitTargets(const std::string& role, const layout::TargetVisitor& visit);

 private:
  void start(std::string root, Time now, const std::optional<Digest>& expected);

  Digest fingerprint_;
  std::shared_ptr<HttpClient> http_;
  std::unique_ptr<tuf::Remote> remote_;
  tuf::MetadataStore nothingKept_;
  std::unique_ptr<tuf::Updater> updater_;
};

}  // namespace skills

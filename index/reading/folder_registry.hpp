#pragma once

#include <memory>
#include <optional>
#include <string>

#include "index/layout.hpp"

namespace skills {

/// Throws `Refused` if `folder` holds no registry.
std::string readFirstRoot(const Path& folder);

/// A registry in a folder, verified from its first root on, as it stood when this was made.
class FolderRegistry {
 public:
  FolderRegistry(const Path& folder, Time now);

  const Digest& fingerprint() const { return fingerprint_; }
  tuf::Updater& updater() { return *updater_; }
  const tuf::Trust& trust() const { return updater_->trust(); }

  std::optional<PluginDocument> plugin(const std::string& name);
  PluginDocument readDocument(const std::string& target, const tuf::FileFacts& facts);
  std::string readTarget(const std::string& target, const tuf::FileFacts& facts, const limits::Limit& limit);
  /// Visits all that the bins of `role` sign, one bin at a time. Returns the earliest expiry on the way.
  Time visitTargets(const std::string& role, const layout::TargetVisitor& visit);

 private:
  Digest fingerprint_;
  std::unique_ptr<tuf::Remote> remote_;
  tuf::MetadataStore nothingKept_;
  std::unique_ptr<tuf::Updater> updater_;
};

}  // namespace skills

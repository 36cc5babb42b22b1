#include "index/reading/folder_registry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "index/reading/remotes.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A file that a server lacks may yet arrive; one that the registry's own folder lacks is damage.
class OwnFolder final : public tuf::Remote {
 public:
  explicit OwnFolder(const Path& folder) : files_(folderRemote(folder)) {}

  std::vector<tuf::RemoteFile> fetchAll(const std::vector<tuf::RemoteRequest>& requests) override {
    std::vector<tuf::RemoteFile> answers = files_->fetchAll(requests);
    for (tuf::RemoteFile& answer : answers) {
      if (answer.missing && answer.failure) {
        answer.failure =
            Error(ExitCode::Unverified, answer.failure->what(), "restore it from a backup or a mirror");
      }
    }
    return answers;
  }

 private:
  std::unique_ptr<tuf::Remote> files_;
};

}  // namespace

std::string readFirstRoot(const Path& folder) {
  auto bytes = readFileIfExists(folder / layout::firstRoot, tuf::maxRootBytes);
  if (!bytes) {
    throw Error(
        ExitCode::Refused,
        fmt::format("{} is not a registry: it has no {}", folder.string(), layout::firstRoot),
        fmt::format("check the path, or make one with `skills registry init {} --name NAME --keys KEYDIR`",
                    shellQuote(folder.string())));
  }
  return std::move(*bytes);
}

FolderRegistry::FolderRegistry(const Path& folder, Time now) : remote_(std::make_unique<OwnFolder>(folder)) {
  std::string root = readFirstRoot(folder);
  fingerprint_ = Digest::of(root);
  updater_ = std::make_unique<tuf::Updater>(std::move(root), *remote_, nothingKept_,
                                            tuf::UpdaterOptions{now, layout::metadataFolder});
  updater_->refresh();
  // Refuses a registry of a newer format.
  layout::registryName(trust().root());
}

std::optional<PluginDocument> FolderRegistry::plugin(const std::string& name) {
  const std::string target = layout::pluginTarget(name);
  const auto facts = isRegistryName(name) ? updater_->findTarget(target) : std::nullopt;
  return facts ? std::optional(readDocument(target, *facts)) : std::nullopt;
}

PluginDocument FolderRegistry::readDocument(const std::string& target, const tuf::FileFacts& facts) {
  const tuf::RemoteRequest request = layout::targetRequest(*updater_, target, facts, layout::documentBytes);
  return layout::checkedDocument(target, facts, remote_->fetch(request).take());
}

std::string FolderRegistry::readTarget(const std::string& target, const tuf::FileFacts& facts,
                                       const limits::Limit& limit) {
  std::string bytes = remote_->fetch(layout::targetRequest(*updater_, target, facts, limit)).take();
  tuf::checkTarget(target, facts, bytes);
  return bytes;
}

Time FolderRegistry::visitTargets(const std::string& role, const layout::TargetVisitor& visit) {
  const tuf::HashedBins& bins = layout::binsOf(*updater_, role);
  Time earliest = updater_->role(role, layout::signersOf(*updater_, role)).expires;
  for (std::uint64_t index = 0; index < bins.count(); ++index) {
    const tuf::Targets bin = updater_->readRole(bins.roleAt(index), bins.signers);
    earliest = std::min(earliest, bin.expires);
    layout::visitBin(bin, bins, index, visit);
  }
  return earliest;
}

}  // namespace skills

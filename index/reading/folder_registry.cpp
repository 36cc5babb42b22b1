#include "index/reading/folder_registry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "index/reading/remotes.hpp"
#include "support/http/http.hpp"
#include "support/http/url.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A file that a server lacks may yet arrive; one that the registry's own folder lacks is damage.
class OwnFolder final : public tuf::Remote {
 public:
  explicit OwnFolder(std::unique_ptr<tuf::Remote> files) : files_(std::move(files)) {}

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

FolderRegistry::FolderRegistry(const Path& folder, Time now, const std::optional<Digest>& expected)
    : remote_(std::make_unique<OwnFolder>(folderRemote(folder))) {
  start(readFirstRoot(folder), now, expected);
}

FolderRegistry::FolderRegistry(std::shared_ptr<HttpClient> http, const std::string& url, std::string token,
                               Time now, const std::optional<Digest>& expected)
    : http_(std::move(http)),
      remote_(std::make_unique<OwnFolder>(httpRemote(*http_, url, std::move(token)))) {
  tuf::RemoteFile root = remote_->fetch({layout::firstRoot, tuf::maxRootBytes});
  if (root.missing) {
    throw Error(ExitCode::Refused,
                fmt::format("{} serves no registry: it has no {}", displayUrl(url), layout::firstRoot),
                "check the address; a private one needs --token-env");
  }
  start(root.take(), now, expected);
}

void FolderRegistry::readArchive(const ArchiveReference& archive, std::string_view label,
                                 const ChunkSink& sink) {
  Hasher hasher;
  const ChunkSink take = [&](std::string_view chunk) {
    hasher.update(chunk);
    sink(chunk);
  };
  const std::string path = layout::archivePath(archive.digest);
  tuf::RemoteFile file = remote_->fetch({path, archive.size, take});
  if (file.missing) {
    throw Error(ExitCode::Unverified, fmt::format("the archive of {} is missing: {}", label, path),
                "restore it from a backup or a mirror");
  }
  if (file.failure && file.failure->code() != ExitCode::Unverified) {
    throw Error(*file.failure);
  }
  if (file.failure || hasher.finish() != archive.digest) {
    throw layout::archiveMismatch(label);
  }
}

void FolderRegistry::start(std::string root, Time now, const std::optional<Digest>& expected) {
  fingerprint_ = Digest::of(root);
  if (expected && *expected != fingerprint_) {
    throw Error(ExitCode::Unverified,
                fmt::format("the registry's fingerprint is {}, not {}", fingerprint_.hex(), expected->hex()),
                "this is another registry, or its first root was replaced: restore it from a backup");
  }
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

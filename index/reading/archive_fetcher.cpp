#include "index/reading/archive_fetcher.hpp"

#include <set>

#include "cache/store.hpp"
#include "index/layout.hpp"

namespace skills {
namespace {

/// Each download holds files open, and so does each archive that is kept ready.
constexpr std::size_t archivesAtOnce = 64;

tuf::RemoteRequest requestFor(const ArchiveReference& archive) {
  return {.path = layout::archivePath(archive.digest),
          .maxBytes = archive.size != 0 ? archive.size : limits::archiveBytes.value,
          .expectedBytes = archive.size};
}

}  // namespace

void ArchiveFetcher::fetch(const std::vector<WantedArchive>& archives) {
  std::set<Digest> seen;
  std::vector<WantedArchive> lacking;
  for (const WantedArchive& archive : archives) {
    const Digest& digest = archive.reference.digest;
    limits::enforce(limits::archiveBytes, archive.reference.size, archive.label);
    if (store_ == nullptr || ready_.contains(digest) || !seen.insert(digest).second) {
      continue;
    }
    if (auto stored = store_->find(digest); !stored) {
      lacking.push_back(archive);
    } else if (ready_.size() < archivesAtOnce) {
      ready_.emplace(digest, std::move(*stored));
    }
    if (lacking.size() == archivesAtOnce) {
      download(lacking);
      lacking.clear();
    }
  }
  download(lacking);
}

Blob ArchiveFetcher::take(const WantedArchive& archive) {
  const Digest& digest = archive.reference.digest;
  Blob content;
  if (store_ == nullptr) {
    content = Blob(remote_.fetch(requestFor(archive.reference)).take());
  } else {
    if (!ready_.contains(digest)) {
      // What did not fit waits in the store; make room for it.
      if (ready_.size() == archivesAtOnce) {
        ready_.erase(ready_.begin());
      }
      fetch({archive});
    }
    content = std::move(ready_.extract(digest).mapped());
  }
  layout::checkArchive(content, archive.reference, archive.label);
  return content;
}

void ArchiveFetcher::download(const std::vector<WantedArchive>& archives, bool mayRestart) {
  if (archives.empty()) {
    return;
  }
  std::vector<PartialObject> partials;
  partials.reserve(archives.size());
  std::vector<tuf::RemoteRequest> requests;
  for (const WantedArchive& archive : archives) {
    PartialObject& partial = partials.emplace_back(store_->begin(archive.reference.digest));
    tuf::RemoteRequest& request = requests.emplace_back(requestFor(archive.reference));
    if (partial.size() >= request.maxBytes) {
      partial.restart();
    }
    request.resumeFrom = partial.size();
    request.onData = [&partial](std::string_view chunk) { partial.write(chunk); };
  }

  std::vector<tuf::RemoteFile> files = remote_.fetchAll(requests);
  std::optional<Error> failure;
  std::vector<WantedArchive> again;
  for (std::size_t position = 0; position < archives.size(); ++position) {
    const WantedArchive& archive = archives[position];
    if (files[position].failure) {
      failure = files[position].failure->within(archive.label);
    } else if (auto content = store_->finish(partials[position], archive.label)) {
      if (ready_.size() < archivesAtOnce) {
        ready_.emplace(archive.reference.digest, std::move(*content));
      }
    } else if (requests[position].resumeFrom > 0 && mayRestart) {
      // The fault may lie in the part that an earlier download left.
      again.push_back(archive);
    } else {
      failure = layout::archiveMismatch(archive.label);
    }
  }
  if (failure) {
    throw Error(*failure);
  }
  partials.clear();
  download(again, false);
}

}  // namespace skills

#include "index/reading/remotes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "index/file_bundle.hpp"
#include "index/tuf/errors.hpp"
#include "support/files/relative_path.hpp"
#include "support/http/http.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using tuf::RemoteFile;
using tuf::RemoteRequest;

/// A remote that answers one request after another.
class LocalRemote : public tuf::Remote {
 public:
  std::vector<RemoteFile> fetchAll(const std::vector<RemoteRequest>& requests) final {
    std::vector<RemoteFile> files;
    for (const RemoteRequest& request : requests) {
      RemoteFile& file = files.emplace_back();
      const ChunkSink collect = [&](std::string_view chunk) { file.bytes += chunk; };
      try {
        const RelativePath path = RelativePath::require(percentDecode(request.path));
        if (!read(path, request, request.onData ? request.onData : collect)) {
          file.missing = true;
          file.failure = Error(ExitCode::Failed, fmt::format("{} is missing", describe(path)),
                               "check that the registry is there, and was copied whole");
        }
      } catch (const Error& failure) {
        file.failure = failure;
      }
    }
    return files;
  }

 protected:
  /// False if there is no such file.
  virtual bool read(const RelativePath& path, const RemoteRequest& request, const ChunkSink& sink) = 0;
  virtual std::string describe(const RelativePath& path) const { return path.text(); }

  void requireSize(const RelativePath& path, std::uint64_t size, const RemoteRequest& request) const {
    if (size > request.maxBytes) {
      throw tuf::unverified(fmt::format("{} is larger than the {} that it may be", describe(path),
                                        formatBytes(request.maxBytes)));
    }
  }
};

class FolderRemote final : public LocalRemote {
 public:
  explicit FolderRemote(Path folder) : folder_(std::move(folder)) {}

 private:
  bool read(const RelativePath& path, const RemoteRequest& request, const ChunkSink& sink) override {
    if (!statusOfTarget(folder_ / path.text()).exists()) {
      return false;
    }
    const File file = File::openToRead(folder_ / path.text());
    const std::uint64_t size = file.status().size;
    requireSize(path, size, request);
    file.read(request.resumeFrom, size - std::min(size, request.resumeFrom), sink);
    return true;
  }

  std::string describe(const RelativePath& path) const override { return (folder_ / path.text()).string(); }

  Path folder_;
};

class BundleRemote final : public LocalRemote {
 public:
  explicit BundleRemote(std::string_view bundle)
      : files_(unpackBundle(bundle, "the built-in registry").value_or(FileBundle())) {}

 private:
  bool read(const RelativePath& path, const RemoteRequest& request, const ChunkSink& sink) override {
    const auto found = files_.find(path.text());
    if (found == files_.end()) {
      return false;
    }
    const std::string_view content = found->second;
    requireSize(path, content.size(), request);
    sink(content.substr(std::min<std::uint64_t>(content.size(), request.resumeFrom)));
    return true;
  }

  FileBundle files_;
};

class OfflineRemote final : public LocalRemote {
  bool read(const RelativePath& /*path*/, const RemoteRequest& /*request*/,
            const ChunkSink& /*sink*/) override {
    throw Error(ExitCode::Failed, "what this needs is not in the cache", "run it once without --offline");
  }
};

class HttpRemote final : public tuf::Remote {
 public:
  HttpRemote(HttpClient& http, std::string url, std::string token)
      : http_(http), url_(std::move(url)), token_(std::move(token)) {
    if (!url_.ends_with('/')) {
      url_ += '/';
    }
  }

  std::vector<RemoteFile> fetchAll(const std::vector<RemoteRequest>& requests) override {
    std::vector<HttpRequest> transfers;
    transfers.reserve(requests.size());
    for (const RemoteRequest& request : requests) {
      transfers.push_back({.url = url_ + request.path,
                           .maxBytes = request.maxBytes,
                           .bearerToken = token_,
                           .onData = request.onData,
                           .resumeFrom = request.resumeFrom,
                           .expectedBytes = request.expectedBytes,
                           .refusesPages = true});
    }
    const bool large = std::ranges::any_of(requests, [](const RemoteRequest& each) { return !!each.onData; });
    std::vector<RemoteFile> files;
    for (HttpResponse& response : http_.getAll(transfers, large ? "Downloading" : "")) {
      // Object stores say "forbidden" of a missing file, unless they may list their contents.
      const bool missing = response.notFound() || response.status == 403;
      files.push_back({std::move(response.body), std::move(response.failure), missing});
    }
    return files;
  }

 private:
  HttpClient& http_;
  std::string url_;
  std::string token_;
};

}  // namespace

std::unique_ptr<tuf::Remote> folderRemote(Path folder) {
  return std::make_unique<FolderRemote>(std::move(folder));
}

std::unique_ptr<tuf::Remote> bundleRemote(std::string_view bundle) {
  return std::make_unique<BundleRemote>(bundle);
}

std::unique_ptr<tuf::Remote> httpRemote(HttpClient& http, std::string url, std::string token) {
  return std::make_unique<HttpRemote>(http, std::move(url), std::move(token));
}

std::unique_ptr<tuf::Remote> offlineRemote() {
  return std::make_unique<OfflineRemote>();
}

}  // namespace skills

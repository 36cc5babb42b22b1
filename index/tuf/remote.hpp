#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/error.hpp"
#include "support/files/files.hpp"

namespace skills::tuf {

struct RemoteRequest {
  std::string path;  ///< As in a URL: percent-encoded.
  std::uint64_t maxBytes = 0;
  /// For a large file: takes the bytes from `resumeFrom` on, in place of `RemoteFile::bytes`.
  ChunkSink onData;
  std::uint64_t resumeFrom = 0;
  std::uint64_t expectedBytes = 0;  ///< For progress. 0 if unknown.
};

struct RemoteFile {
  std::string bytes;
  std::optional<Error> failure;
  /// The failure is that there is no such file.
  bool missing = false;

  /// The bytes, or throws the failure.
  std::string take() {
    if (failure) {
      throw Error(*failure);
    }
    return std::move(bytes);
  }
};

/// Where a repository's files come from. Nothing that it says is trusted.
class Remote {
 public:
  virtual ~Remote() = default;

  /// Answers in the order of the requests, which it may run side by side.
  virtual std::vector<RemoteFile> fetchAll(const std::vector<RemoteRequest>& requests) = 0;
  RemoteFile fetch(RemoteRequest request) { return std::move(fetchAll({std::move(request)}).front()); }
};

}  // namespace skills::tuf

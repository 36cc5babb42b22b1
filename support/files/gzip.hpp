#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "support/files/blob.hpp"
#include "support/limits.hpp"

struct z_stream_s;

namespace skills {

bool isGzip(std::string_view firstBytes);

/// Compresses with no name, date or system in the header, so that the same input gives the same output.
class GzipWriter {
 public:
  explicit GzipWriter(ChunkSink sink);
  GzipWriter(const GzipWriter&) = delete;
  GzipWriter& operator=(const GzipWriter&) = delete;
  ~GzipWriter();

  void write(std::string_view data);
  void finish();

 private:
  struct State;
  void compress(std::string_view data, int flush);
  ChunkSink sink_;
  std::unique_ptr<State> state_;
};

/// Throws `Unverified` errors that name `subject`: for damage, checksum included, and past `limit`.
class GzipReader {
 public:
  GzipReader(Blob compressed, const limits::Limit& limit, std::string subject);
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader();

  /// The next piece, valid until the next call. Empty at the end.
  std::string_view next();

 private:
  bool refill();

  Blob compressed_;
  limits::Limit limit_;
  std::string subject_;
  std::unique_ptr<z_stream_s> stream_;
  std::string input_;
  std::string output_;
  std::uint64_t consumed_ = 0;
  std::uint64_t produced_ = 0;
  bool betweenMembers_ = false;
};

/// Passes on all that a `GzipReader` gives.
void gunzip(const Blob& compressed, const limits::Limit& limit, std::string subject, const ChunkSink& sink);

}  // namespace skills

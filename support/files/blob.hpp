#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "support/digest.hpp"
#include "support/files/files.hpp"

namespace skills {

/// Immutable bytes with their digest, held in memory or in part of an open file. Cheap to copy.
class Blob {
 public:
  Blob();
  explicit Blob(std::string bytes);
  /// The caller vouches that this part of `file` has `digest`, and that it never changes.
  Blob(std::shared_ptr<const File> file, std::uint64_t offset, std::uint64_t size, const Digest& digest);

  const Digest& digest() const { return digest_; }
  std::uint64_t size() const { return size_; }
  void stream(const ChunkSink& sink) const;
  /// Streams `length` bytes from `offset`, or fewer if the blob ends first.
  void read(std::uint64_t offset, std::uint64_t length, const ChunkSink& sink) const;
  /// Everything at once: check `size()` first where it could be large.
  std::string bytes() const;

 private:
  std::shared_ptr<const std::string> memory_;
  std::shared_ptr<const File> file_;
  std::uint64_t offset_ = 0;
  std::uint64_t size_ = 0;
  Digest digest_;
};

/// Makes blobs, reading and hashing each input once. The first few megabytes stay in memory and the rest go
/// to one unnamed file, so memory use does not grow with a plugin's size. Blobs may outlive their spool.
/// For one thread at a time.
class Spool {
 public:
  /// `overflowFolder` is only created if it is needed.
  explicit Spool(Path overflowFolder);

  /// Takes bytes that are pushed to it. Only one writer of a spool may be open at a time.
  class Writer {
   public:
    explicit Writer(Spool& spool) : spool_(spool) {}
    void write(std::string_view chunk);
    Blob finish();

   private:
    Spool& spool_;
    Hasher hasher_;
    std::string pending_;
    std::uint64_t size_ = 0;
    std::optional<std::uint64_t> overflowOffset_;
  };

  Blob addFile(const Path& path);
  /// An empty one for another thread.
  Spool sibling() const { return Spool(overflowFolder_); }

 private:
  Path overflowFolder_;
  std::shared_ptr<File> overflow_;
  std::uint64_t overflowSize_ = 0;
  std::uint64_t memoryUsed_ = 0;
};

}  // namespace skills

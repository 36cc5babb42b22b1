#include "support/files/blob.hpp"

#include <algorithm>
#include <utility>

#include "support/error.hpp"

namespace skills {
namespace {

constexpr std::uint64_t memoryBudget = 8 << 20;

}  // namespace

Blob::Blob() : digest_(Digest::of({})) {}

Blob::Blob(std::string bytes)
    : memory_(std::make_shared<const std::string>(std::move(bytes))),
      size_(memory_->size()),
      digest_(Digest::of(*memory_)) {}

Blob::Blob(std::shared_ptr<const File> file, std::uint64_t offset, std::uint64_t size, const Digest& digest)
    : file_(std::move(file)), offset_(offset), size_(size), digest_(digest) {}

void Blob::stream(const ChunkSink& sink) const {
  read(0, size_, sink);
}

void Blob::read(std::uint64_t offset, std::uint64_t length, const ChunkSink& sink) const {
  length = offset < size_ ? std::min(length, size_ - offset) : 0;
  if (length == 0) {
    return;
  }
  if (memory_) {
    sink(std::string_view(*memory_).substr(offset, length));
    return;
  }
  std::uint64_t delivered = 0;
  file_->read(offset_ + offset, length, [&](std::string_view chunk) {
    delivered += chunk.size();
    sink(chunk);
  });
  if (delivered != length) {
    throw Error(ExitCode::Failed, file_->path().string() + " was cut short while it was in use", "try again");
  }
}

std::string Blob::bytes() const {
  std::string all;
  all.reserve(size_);
  stream([&](std::string_view chunk) { all += chunk; });
  return all;
}

Spool::Spool(Path overflowFolder) : overflowFolder_(std::move(overflowFolder)) {}

void Spool::Writer::write(std::string_view chunk) {
  size_ += chunk.size();
  if (!overflowOffset_ && spool_.memoryUsed_ + size_ <= memoryBudget) {
    pending_ += chunk;
    return;
  }
  const auto spill = [this](std::string_view bytes) {
    hasher_.update(bytes);
    spool_.overflow_->write(bytes);
    spool_.overflowSize_ += bytes.size();
  };
  if (!overflowOffset_) {
    if (!spool_.overflow_) {
      createFolders(spool_.overflowFolder_);
      spool_.overflow_ = std::make_shared<File>(File::createUnnamed(spool_.overflowFolder_));
    }
    overflowOffset_ = spool_.overflowSize_;
    spill(std::exchange(pending_, {}));
  }
  spill(chunk);
}

Blob Spool::Writer::finish() {
  if (overflowOffset_) {
    return {spool_.overflow_, *overflowOffset_, size_, hasher_.finish()};
  }
  spool_.memoryUsed_ += size_;
  pending_.shrink_to_fit();
  return Blob(std::move(pending_));
}

Blob Spool::addFile(const Path& path) {
  Writer writer(*this);
  File::openToRead(path).readAll([&](std::string_view chunk) { writer.write(chunk); });
  return writer.finish();
}

}  // namespace skills

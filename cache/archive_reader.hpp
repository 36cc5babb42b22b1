#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "support/files/blob.hpp"

namespace skills {

enum class ArchiveFormat { Zip, Tar, TarGzip };
std::optional<ArchiveFormat> archiveFormatOf(const Blob& content);

/// An entry as the archive states it: nothing here is checked.
struct ArchiveEntry {
  enum class Kind { File, Folder, Link, HardLink, Special };
  std::string path;
  Kind kind = Kind::File;
  std::string target;
  std::uint64_t size = 0;
  bool executable = false;
};

/// Steps through an archive with libarchive, which is loaded when this is made.
class ArchiveReader {
 public:
  ArchiveReader(const Blob& archive, std::string_view name);
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;
  ~ArchiveReader();

  std::optional<ArchiveEntry> next();
  /// The current entry's bytes, however many it claimed to have.
  void readContent(const ChunkSink& sink);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace skills

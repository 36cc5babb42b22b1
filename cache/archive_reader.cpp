#include "cache/archive_reader.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <new>

#include "support/files/gzip.hpp"
#include "support/limits.hpp"
#include "support/platform.hpp"
#include "support/process/library_function.hpp"
#include "support/text/text.hpp"
#include "support/text/utf8_locale.hpp"

namespace skills {
namespace {

constexpr std::size_t readBytes = 64 * 1024;
/// libarchive holds a zip's whole directory, and a tar entry's extended headers, in memory.
constexpr limits::Limit headerBytes{"size of an archive's headers", 16ULL << 20, true};
constexpr limits::Limit tarBytes{limits::unpackedBytes.name,
                                 limits::unpackedBytes.value + limits::archiveEntries.value * 4096, true};

std::string textOf(const char* text) {
  return text == nullptr ? "" : text;
}

}  // namespace

class LibArchive {
  Library<linksLibarchive> library_{"libarchive"};

 public:
  SKILLS_LIBRARY_FUNCTION(create, archive_read_new);
  SKILLS_LIBRARY_FUNCTION(release, archive_read_free);
  SKILLS_LIBRARY_FUNCTION(supportTar, archive_read_support_format_tar);
  SKILLS_LIBRARY_FUNCTION(supportZip, archive_read_support_format_zip_seekable);
  SKILLS_LIBRARY_FUNCTION(setSeekCallback, archive_read_set_seek_callback);
  SKILLS_LIBRARY_FUNCTION(format, archive_format);
  SKILLS_LIBRARY_FUNCTION(setOptions, archive_read_set_options);
  SKILLS_LIBRARY_FUNCTION(open, archive_read_open);
  SKILLS_LIBRARY_FUNCTION(nextHeader, archive_read_next_header);
  SKILLS_LIBRARY_FUNCTION(readData, archive_read_data);
  SKILLS_LIBRARY_FUNCTION(errorString, archive_error_string);
  SKILLS_LIBRARY_FUNCTION(pathname, archive_entry_pathname);
  SKILLS_LIBRARY_FUNCTION(mode, archive_entry_mode);
  SKILLS_LIBRARY_FUNCTION(size, archive_entry_size);
  SKILLS_LIBRARY_FUNCTION(symlink, archive_entry_symlink);
  SKILLS_LIBRARY_FUNCTION(hardlink, archive_entry_hardlink);
};

std::optional<ArchiveFormat> archiveFormatOf(const Blob& content) {
  constexpr std::size_t tarMagicOffset = 257;
  std::string head;
  content.read(0, 512, [&](std::string_view chunk) { head += chunk; });
  if (isGzip(head)) {
    return ArchiveFormat::TarGzip;
  }
  if (head.starts_with("PK\3\4") || head.starts_with("PK\5\6")) {
    return ArchiveFormat::Zip;
  }
  // A text may have "ustar" at that place, but it has no NUL.
  if (head.find("ustar", tarMagicOffset) == tarMagicOffset && head.find('\0') != std::string::npos) {
    return ArchiveFormat::Tar;
  }
  return std::nullopt;
}

class ArchiveReader::Implementation {
 public:
  Implementation(const Blob& content, std::string_view name)
      : content_(content), name_(name), handle_(library_.create(), library_.release) {
    if (!handle_) {
      throw std::bad_alloc();
    }
    const auto format = archiveFormatOf(content);
    if (!format) {
      throw Error(ExitCode::Unverified, fmt::format("{} is not a zip, tar or tar.gz archive", name),
                  "check its address");
    }
    // No filter of libarchive is enabled: they skip gzip's checksum, nest, and may start another program.
    if (format == ArchiveFormat::TarGzip) {
      gzip_.emplace(content, tarBytes, name_);
    }
    if (format == ArchiveFormat::Zip) {
      // Modes and links are only in the directory at a zip's end.
      check(library_.supportZip(handle_.get()));
      check(library_.setSeekCallback(handle_.get(), seekCallback));
    } else {
      check(library_.supportTar(handle_.get()));
    }
    if (platform.hasWindowsPaths) {
      // There, a name that states no encoding would be read in a DOS code page. The option for tar leaves its
      // bytes alone.
      check(library_.setOptions(handle_.get(),
                                format == ArchiveFormat::Zip ? "hdrcharset=UTF-8" : "compat-2x"));
    }
    check(library_.open(handle_.get(), this, nullptr, readCallback, nullptr));
  }

  std::optional<ArchiveEntry> next() {
    archive_entry* header = nullptr;
    headerBytesRead_ = 0;
    const int result = library_.nextHeader(handle_.get(), &header);
    headerBytesRead_.reset();
    if (result == ARCHIVE_EOF && !thrown_) {
      // The checksum comes last.
      while (gzip_ && !gzip_->next().empty()) {
      }
      return std::nullopt;
    }
    check(result);
    return describe(header);
  }

  void readContent(const ChunkSink& sink) {
    while (const la_ssize_t size = library_.readData(handle_.get(), output_.data(), output_.size())) {
      check(static_cast<int>(std::min<la_ssize_t>(size, ARCHIVE_OK)));
      sink({output_.data(), static_cast<std::size_t>(size)});
    }
  }

 private:
  /// A name must give the same digest on every system. That of a plain tar entry is never converted.
  std::string nameOf(const char* name) const {
    const int format = library_.format(handle_.get());
    const bool isConverted = format == ARCHIVE_FORMAT_ZIP || format == ARCHIVE_FORMAT_TAR_PAX_INTERCHANGE;
    return platform.decomposesArchiveNames && isConverted ? composed(textOf(name)) : textOf(name);
  }

  ArchiveEntry describe(archive_entry* header) const {
    using enum ArchiveEntry::Kind;
    const auto mode = library_.mode(header);
    ArchiveEntry entry{.path = nameOf(library_.pathname(header)),
                       .size = static_cast<std::uint64_t>(library_.size(header)),
                       .executable = (mode & 0100U) != 0};
    if (const char* original = library_.hardlink(header)) {
      entry.kind = HardLink;
      entry.target = nameOf(original);
    } else if ((mode & AE_IFMT) == AE_IFLNK) {
      entry.kind = Link;
      entry.target = nameOf(library_.symlink(header));
    } else if ((mode & AE_IFMT) != AE_IFREG) {
      entry.kind = (mode & AE_IFMT) == AE_IFDIR ? Folder : Special;
    }
    return entry;
  }

  /// Warnings count as failures: a wrong checksum and a name that cannot be read are only warnings to
  /// libarchive.
  void check(int result) const {
    if (thrown_) {
      std::rethrow_exception(thrown_);
    }
    if (result != ARCHIVE_OK) {
      const std::string reason = printableLine(textOf(library_.errorString(handle_.get())));
      throw Error(ExitCode::Unverified,
                  fmt::format("{} cannot be unpacked: {}", name_, reason.empty() ? "it is damaged" : reason),
                  "fetch it again; if it stays so, tell its publisher");
    }
  }

  std::string_view pull() {
    std::string_view piece;
    if (gzip_) {
      piece = gzip_->next();
    } else {
      input_.clear();
      content_.read(position_, readBytes, [&](std::string_view chunk) { input_ += chunk; });
      position_ += input_.size();
      piece = input_;
    }
    if (headerBytesRead_) {
      limits::enforce(headerBytes, *headerBytesRead_ += piece.size(), name_);
    }
    return piece;
  }

  static la_ssize_t readCallback(archive* /*handle*/, void* self, const void** buffer) {
    auto& reader = *static_cast<Implementation*>(self);
    // No exception may unwind through libarchive.
    try {
      const std::string_view piece = reader.pull();
      *buffer = piece.data();
      return static_cast<la_ssize_t>(piece.size());
    } catch (...) {
      reader.thrown_ = std::current_exception();
      return -1;
    }
  }

  static la_int64_t seekCallback(archive* /*handle*/, void* self, la_int64_t offset, int whence) {
    auto& reader = *static_cast<Implementation*>(self);
    const auto size = static_cast<la_int64_t>(reader.content_.size());
    const auto base =
        whence == SEEK_SET ? 0 : (whence == SEEK_END ? size : static_cast<la_int64_t>(reader.position_));
    if (offset < -base || offset > size - base) {
      return ARCHIVE_FATAL;
    }
    reader.position_ = static_cast<std::uint64_t>(base + offset);
    return base + offset;
  }

  // libarchive converts names to the locale's encoding, and loses those that do not fit it.
  ScopedUtf8Locale locale_;
  LibArchive library_;
  Blob content_;
  std::string name_;
  std::optional<GzipReader> gzip_;
  std::uint64_t position_ = 0;
  std::optional<std::uint64_t> headerBytesRead_;
  std::string input_;
  std::string output_ = std::string(readBytes, '\0');
  std::exception_ptr thrown_;
  std::unique_ptr<archive, decltype(&::archive_read_free)> handle_;
};

ArchiveReader::ArchiveReader(const Blob& archive, std::string_view name)
    : implementation_(std::make_unique<Implementation>(archive, name)) {}

ArchiveReader::~ArchiveReader() = default;

std::optional<ArchiveEntry> ArchiveReader::next() {
  return implementation_->next();
}

void ArchiveReader::readContent(const ChunkSink& sink) {
  implementation_->readContent(sink);
}

}  // namespace skills

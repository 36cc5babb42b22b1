#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>

#include "cache/archive.hpp"
#include "cache/archive_reader.hpp"
#include "support/files/tree_views.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Error unsafeEntry(std::string_view archive, std::string_view path, std::string_view problem) {
  return {ExitCode::Unverified,
          fmt::format("{} is unsafe: `{}` {}", archive, shorten(printableLine(path), 200), problem),
          "nothing of it was used; ask its publisher to correct that entry"};
}

[[noreturn]] void refuse(std::string_view archive, std::string_view path, std::string_view problem) {
  throw unsafeEntry(archive, path, problem);
}

constexpr const char* linkLeaves = "is a link that leaves the archive";

std::string collisionWith(std::string_view other) {
  return fmt::format("collides with `{}` on a disk that ignores case", printableLine(other));
}

/// Gives each path one meaning on every disk, and keeps their number and length within the limits.
class PathClaims {
 public:
  PathClaims(std::string_view archive, NameClashes clashes) : archive_(archive), clashes_(clashes) {}

  void claim(const RelativePath& path, bool isFolder) {
    limits::enforce(limits::pathBytes, path.text().size(), archive_);
    limits::enforce(limits::pathDepth, path.depth(), archive_);
    const auto parts = split(path.text(), '/');
    std::size_t parent = 0;
    for (std::size_t level = 0; level < parts.size(); ++level) {
      const bool folder = isFolder || level + 1 < parts.size();
      const std::string_view name = parts[level];
      auto key = fmt::format("{}/{}", parent, clashes_ == NameClashes::Refuse ? caseBlindName(name) : name);
      const auto [place, isNew] =
          claims_.try_emplace(std::move(key), Claim{claims_.size() + 1, std::string(name), folder});
      const Claim& first = place->second;
      if (first.name != name) {
        refuse(archive_, path.text(), collisionWith(first.name));
      }
      if (!isNew && !(first.isFolder && folder)) {
        refuse(archive_, path.text(),
               level + 1 < parts.size() ? "lies below a file or a link" : "is there twice");
      }
      parent = first.number;
    }
    limits::enforce(limits::archiveEntries, claims_.size(), archive_);
  }

 private:
  struct Claim {
    std::size_t number;
    std::string name;
    bool isFolder;
  };
  std::string_view archive_;
  NameClashes clashes_;
  std::unordered_map<std::string, Claim> claims_;
};

/// An archive that may hold more than is wanted of it. A fault in its names counts where it is installed.
class DownloadedArchive : public TreeView {
 public:
  DownloadedArchive(FileTree files, std::map<RelativePath, std::string> links, std::string_view name,
                    std::shared_ptr<SourceTree> withFinderData)
      : TreeView(openMemoryTree(std::move(files), std::move(links))),
        name_(name),
        withFinderData_(std::move(withFinderData)) {}

  void requireSafe(const RelativePath& folder) override {
    std::map<std::string, std::string> seen;
    for (const SourceEntry& entry : list(folder)) {
      const RelativePath path = folder / entry.name;
      if (const auto [first, isNew] = seen.emplace(caseBlindName(entry.name), entry.name); !isNew) {
        throw UnsafeFiles(unsafeEntry(name_, path.text(), collisionWith(first->second)));
      }
      if (entry.kind == SourceEntry::Kind::Link && !folder.resolve(linkTarget(path))) {
        throw UnsafeFiles(unsafeEntry(name_, path.text(), linkLeaves));
      }
    }
  }

  std::shared_ptr<SourceTree> asFirstRead() override { return withFinderData_; }

 private:
  std::string name_;
  std::shared_ptr<SourceTree> withFinderData_;
};

struct Contents {
  FileTree files;
  std::map<RelativePath, std::string> links;
};

class Unpacker {
 public:
  Unpacker(const Blob& archive, Spool& spool, std::string_view name, NameClashes clashes)
      : reader_(archive, name), spool_(spool), name_(name), claims_(name, clashes) {
    limits::enforce(limits::archiveBytes, archive.size(), name);
  }

  Contents run() {
    std::uint64_t count = 0;
    while (const auto entry = reader_.next()) {
      limits::enforce(limits::archiveEntries, ++count, name_);
      add(*entry);
    }
    return std::move(contents_);
  }

 private:
  void add(const ArchiveEntry& entry) {
    using enum ArchiveEntry::Kind;
    const auto path = RelativePath::parse(entry.path);
    if (!path || (path->empty() && entry.kind != Folder) || hasDriveLetter(entry.path)) {
      refuse(name_, entry.path, "is absolute, leaves the archive, or holds a character that no path may");
    }
    if (path->empty()) {
      return;
    }
    claims_.claim(*path, entry.kind == Folder);
    if (entry.kind == File) {
      contents_.files.emplace(*path, TreeFile{readContent(entry), entry.executable});
    } else if (entry.kind == HardLink) {
      contents_.files.emplace(*path, originalOf(entry));
    } else if (entry.kind == Link) {
      limits::enforce(limits::pathBytes, entry.target.size(), name_);
      contents_.links.emplace(*path, entry.target);
    } else if (entry.kind == Special) {
      refuse(name_, entry.path, "is a device, a pipe or a socket");
    }
  }

  static bool hasDriveLetter(std::string_view path) { return path.size() >= 3 && path.substr(1, 2) == ":/"; }

  void requireRoomFor(std::uint64_t fileSize) const {
    limits::enforce(limits::fileBytes, fileSize, name_);
    limits::enforce(limits::unpackedBytes, unpacked_ + fileSize, name_);
  }

  Blob readContent(const ArchiveEntry& entry) {
    // The stated size allows a quick refusal, but it may be a lie.
    requireRoomFor(entry.size);
    Spool::Writer writer(spool_);
    std::uint64_t size = 0;
    reader_.readContent([&](std::string_view chunk) {
      requireRoomFor(size += chunk.size());
      writer.write(chunk);
    });
    unpacked_ += size;
    return writer.finish();
  }

  TreeFile originalOf(const ArchiveEntry& hardLink) {
    const auto target = RelativePath::parse(hardLink.target);
    const auto original = target ? contents_.files.find(*target) : contents_.files.end();
    if (original == contents_.files.end()) {
      refuse(name_, hardLink.path, "is a hard link to a file that is not in the archive");
    }
    requireRoomFor(original->second.content.size());
    unpacked_ += original->second.content.size();
    return original->second;
  }

  ArchiveReader reader_;
  Spool& spool_;
  std::string_view name_;
  PathClaims claims_;
  Contents contents_;
  std::uint64_t unpacked_ = 0;
};

void stripTopFolder(Contents& contents) {
  const auto isFinderData = [](const auto& item) { return item.first.text().starts_with("__MACOSX/"); };
  std::erase_if(contents.files, isFinderData);
  std::erase_if(contents.links, isFinderData);
  if (contents.files.empty()) {
    return;
  }
  const auto top = RelativePath::require(split(contents.files.begin()->first.text(), '/').front());
  const auto isBelowTop = [&](const auto& item) { return item.first != top && item.first.isWithin(top); };
  if (!std::ranges::all_of(contents.files, isBelowTop) || !std::ranges::all_of(contents.links, isBelowTop)) {
    return;
  }
  Contents stripped{.files = subtree(contents.files, top)};
  for (auto& [path, target] : contents.links) {
    stripped.links.emplace(path.relativeTo(top), std::move(target));
  }
  contents = std::move(stripped);
}

}  // namespace

bool looksLikeArchive(const Blob& content) {
  return archiveFormatOf(content).has_value();
}

std::shared_ptr<SourceTree> unpackArchive(const Blob& archive, Spool& spool, std::string_view name) {
  Contents contents = Unpacker(archive, spool, name, NameClashes::Refuse).run();
  for (const auto& [path, target] : contents.links) {
    if (!path.parent().resolve(target)) {
      refuse(name, path.text(), linkLeaves);
    }
  }
  return openMemoryTree(std::move(contents.files), std::move(contents.links));
}

std::shared_ptr<SourceTree> unpackDownload(const Blob& archive, Spool& spool, std::string_view name) {
  Contents contents = Unpacker(archive, spool, name, NameClashes::Allow).run();
  const auto isFinderData = [](const auto& file) { return file.first.fileName().starts_with("._"); };
  std::shared_ptr<SourceTree> withFinderData;
  if (std::ranges::any_of(contents.files, isFinderData)) {
    Contents all = contents;
    stripTopFolder(all);
    withFinderData = openMemoryTree(std::move(all.files), std::move(all.links));
    std::erase_if(contents.files, isFinderData);
  }
  stripTopFolder(contents);
  return std::make_shared<DownloadedArchive>(std::move(contents.files), std::move(contents.links), name,
                                             std::move(withFinderData));
}

FileTree unpackFiles(const Blob& archive, Spool& spool, std::string_view name, NameClashes clashes) {
  Contents contents = Unpacker(archive, spool, name, clashes).run();
  if (!contents.links.empty()) {
    refuse(name, contents.links.begin()->first.text(), "is a link");
  }
  return std::move(contents.files);
}

void requireUnpackable(const FileTree& files, std::string_view name) {
  PathClaims claims(name, NameClashes::Refuse);
  for (const auto& [path, file] : files) {
    claims.claim(path, false);
    limits::enforce(limits::fileBytes, file.content.size(), name);
  }
  limits::enforce(limits::unpackedBytes, treeSize(files), name);
}

}  // namespace skills

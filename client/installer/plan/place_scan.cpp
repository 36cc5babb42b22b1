#include "client/installer/plan/place_scan.hpp"

#include <fmt/format.h>

#include <chrono>
#include <functional>

#include "registry-schema/skill_files.hpp"
#include "support/files/file_moves.hpp"
#include "support/platform.hpp"

namespace skills {
namespace {

/// File times advance in ticks, so a file this fresh could change again and keep its time.
constexpr std::chrono::milliseconds settlingTime{20};

/// A folder that the walk enters has no status.
using EntryVisitor = std::function<void(const std::string& name, const Path& path, const FileStatus&)>;

constexpr std::string_view pythonPackages = "__pypackages__";

class Walk {
 public:
  explicit Walk(EntryVisitor visit) : visit_(std::move(visit)) {}

  /// Returns the stamp.
  Digest run(const Path& path, const FileStatus& status) {
    if (status.kind == FileKind::Folder) {
      descend(path, "");
    } else if (status.exists()) {
      addToStamp("", path, status);
      visit_(path.fileName(), path, status);
    }
    stamp_ += static_cast<char>(status.kind);
    return Digest::of(stamp_);
  }

 private:
  void addToStamp(const std::string& name, const Path& path, const FileStatus& status) {
    stamp_ += status.kind == FileKind::Link
                  ? fmt::format("{}/>{}", name, readLink(path))
                  : fmt::format("{}/{}/{}/{}", name, status.mode, status.size, status.modifyTimeNs);
    stamp_ += '\0';
  }

  void descend(const Path& folder, const std::string& prefix) {
    for (const FolderEntry& entry : listFolder(folder)) {
      const Path path = folder / entry.name;
      const std::string name = prefix + entry.name;
      if (entry.kind != FileKind::Folder || entry.name == ".git" || !RelativePath::parse(entry.name)) {
        const FileStatus status = statusOf(path);
        addToStamp(name, path, status);
        visit_(name, path, status);
      } else if (entry.name == pythonPackages) {
        visit_(name, path, statusOf(path));
      } else if (entry.name != "__pycache__") {
        visit_(name, path, {});
        descend(path, name + '/');
      }
    }
  }

  EntryVisitor visit_;
  std::string stamp_;
};

/// Also true for what stands in the way of a shipped file.
bool isShipped(const std::optional<RelativePath>& path, const std::set<RelativePath>& shipped) {
  if (!path) {
    return false;
  }
  for (auto next = shipped.lower_bound(*path);
       next != shipped.end() && next->text().starts_with(path->text()); ++next) {
    if (next->isWithin(*path)) {
      return true;
    }
  }
  for (RelativePath folder = path->parent(); !folder.empty(); folder = folder.parent()) {
    if (shipped.contains(folder)) {
      return true;
    }
  }
  return false;
}

/// Returns whether the entry is local.
bool noteIfLocal(PlaceScan& scan, const std::string& name, const Path& entry, const FileStatus& status,
                 const std::set<RelativePath>* shipped) {
  if (scan.locals.empty() || !name.starts_with(scan.locals.back().name + '/')) {
    if (entry.fileName() != pythonPackages &&
        (shipped == nullptr || isShipped(RelativePath::parse(name), *shipped))) {
      return false;
    }
    scan.locals.push_back({name, !status.exists() || status.kind == FileKind::Folder});
  }
  if (status.kind == FileKind::File && (status.mode & 0004U) == 0) {
    // One that cannot be read could not be handed on either, which must fail its own plugin alone.
    File::openToRead(entry);
  }
  scan.locals.back().files += status.exists() && !isStrayFile(entry.fileName()) ? 1 : 0;
  return true;
}

void noteIfPrivate(PlaceScan& scan, const std::string& name, const FileStatus& status) {
  if ((status.kind == FileKind::File || status.kind == FileKind::Folder) && isPrivateMode(status.mode)) {
    scan.modes[name] = status.mode;
  }
}

Digest hashFile(const Path& path) {
  Hasher hasher;
  File::openToRead(path).readAll([&](std::string_view chunk) { hasher.update(chunk); });
  return hasher.finish();
}

}  // namespace

ScannedFile ScannedFile::of(const FileStatus& status, const Digest& digest) {
  return {digest, status.mode, status.size, status.changeTimeNs, status.inode};
}

ScannedFile ScannedFile::meantToRun(bool runs) const {
  ScannedFile file = *this;
  file.mode ^= countsAsExecutable(executable(), [&] { return runs; }) == executable() ? 0U : 0111U;
  return file;
}

void PlaceScan::sumUp() {
  TreeHasher hasher;
  for (const auto& [relative, file] : files) {
    hasher.add(relative, file.executable(), file.digest);
  }
  digest = hasher.finish();
}

bool PlaceScan::isPrivate(const RelativePath& file) const {
  for (RelativePath entry = file; !entry.empty(); entry = entry.parent()) {
    if (modes.contains(entry.text())) {
      return true;
    }
  }
  return modes.contains("");
}

PlaceScan scanPlace(const Path& path, StatCache& cache, const std::set<RelativePath>* shipped) {
  const FileStatus top = statusOf(path);
  PlaceScan scan{.path = path, .kind = top.kind, .knowsLocals = shipped != nullptr};
  const std::chrono::nanoseconds settled = std::chrono::system_clock::now().time_since_epoch() - settlingTime;
  const auto visit = [&](const std::string& name, const Path& entry, const FileStatus& status) {
    if (top.kind == FileKind::Folder) {
      if (noteIfLocal(scan, name, entry, status, shipped)) {
        return;
      }
      noteIfPrivate(scan, name, status.exists() ? status : statusOf(entry));
    }
    if (!status.exists()) {
      return;
    }
    const std::optional<RelativePath> relative = RelativePath::parse(name);
    if (status.kind != FileKind::File || !relative) {
      scan.otherEntries.push_back(name);
      return;
    }
    ScannedFiles& known = cache[path.string()];
    const auto cached = known.find(*relative);
    const bool ran = cached != known.end() && cached->second.executable();
    if (cached != known.end() &&
        cached->second == ScannedFile::of(status, cached->second.digest).meantToRun(ran)) {
      scan.files.insert(*cached);
      return;
    }
    const ScannedFile file = ScannedFile::of(status, hashFile(entry)).meantToRun(ran);
    scan.files.emplace(*relative, file);
    if (status.changeTimeNs < settled.count()) {
      known.insert_or_assign(*relative, file);
    }
  };
  noteIfPrivate(scan, "", top);
  try {
    scan.stamp = Walk(visit).run(path, top);
  } catch (const Error& error) {
    scan.failure = error;
    return scan;
  }
  scan.sumUp();
  return scan;
}

FileTree readScannedFiles(const PlaceScan& scan, Spool& spool) {
  FileTree files;
  for (const auto& [relative, file] : scan.files) {
    const Path path = scan.kind == FileKind::Folder ? scan.path / relative.text() : scan.path;
    files.emplace_hint(files.end(), relative, TreeFile{spool.addFile(path), file.executable()});
  }
  return files;
}

Digest stampOf(const Path& path) {
  return Walk([](const std::string&, const Path&, const FileStatus&) {}).run(path, statusOf(path));
}

Occupant occupantOf(const PlaceScan& scan) {
  return {.kind = scan.kind,
          .stamp = scan.stamp,
          .linkTarget = scan.kind == FileKind::Link ? readLink(scan.path) : std::string(),
          .modes = scan.modes};
}

}  // namespace skills

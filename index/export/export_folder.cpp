#include "index/export/export_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "index/site/site_folder.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/platform.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr int exportFormatVersion = 1;
constexpr const char* exportRecordName = ".skills-export.json";

/// The record may have come through a repository, so it is not taken at its word.
bool isExportPath(const RelativePath& path) {
  return (path.text().starts_with("plugins/") && path.depth() > 2) ||
         path.text().starts_with(".well-known/agent-skills/") ||
         path.text() == ".claude-plugin/marketplace.json";
}

bool isOnDisk(const Path& path, const TreeFile& file) {
  return holdsBytes(path, file.content.bytes()) &&
         countsAsExecutable(statusOf(path).executable(), [&] { return file.executable; }) == file.executable;
}

}  // namespace

ExportFolder::ExportFolder(Path folder, std::string registry)
    : folder_(std::move(folder)), registry_(std::move(registry)) {
  requireFolderOrNothing(folder_);
  const auto bytes = readFileIfExists(folder_ / exportRecordName);
  if (!bytes) {
    return;
  }
  const JsonOrigin origin{folder_ / exportRecordName, ExitCode::Refused,
                          "restore that file, or give --out a new folder"};
  const Json document = parseJson(*bytes, origin);
  const JsonReader reader(document, origin);
  reader.requireFormatVersion(exportFormatVersion);
  if (const std::string owner = reader.at("registry").string(); owner != registry_) {
    throw Error(ExitCode::Refused,
                fmt::format("{} holds the export of the registry {}", folder_.string(), printableLine(owner)),
                "give --out another folder");
  }
  for (const JsonReader& entry : reader.at("files").elements()) {
    const auto path = RelativePath::parse(entry.string());
    if (!path || !isExportPath(*path)) {
      entry.fail("is no path that an export has");
    }
    recorded_.insert(*path);
  }
}

void ExportFolder::requireRoomFor(const RelativePath& path) const {
  const auto isOurs = [&](const Path& file) {
    const auto inside = RelativePath::parse(file.relativeTo(folder_).string());
    return inside && recorded_.contains(*inside);
  };
  for (RelativePath place = path; !place.empty(); place = place.parent()) {
    const Path full = folder_ / place.text();
    const FileKind kind = statusOf(full).kind;
    const bool isFree = kind == FileKind::Folder
                            ? place != path || std::ranges::all_of(filesBelow(full), isOurs)
                            : kind == FileKind::Missing || (kind == FileKind::File && isOurs(full));
    if (!isFree) {
      throw Error(ExitCode::Refused,
                  fmt::format("{} exists, and is not part of an export that skills wrote", full.string()),
                  "move it away, or give --out another folder");
    }
  }
}

bool ExportFolder::liesBehindLink(const RelativePath& path) const {
  return !path.empty() &&
         (statusOf(folder_ / path.text()).kind == FileKind::Link || liesBehindLink(path.parent()));
}

void ExportFolder::remove(const RelativePath& path) const {
  removeTree(folder_ / path.text());
  RelativePath parent = path.parent();
  while (!parent.empty() && removeFolderIfEmpty(folder_ / parent.text())) {
    parent = parent.parent();
  }
}

void ExportFolder::record(const std::set<RelativePath>& paths) const {
  const std::string text = prettyJson({{"formatVersion", exportFormatVersion},
                                       {"registry", registry_},
                                       {"files", mapped(paths, &RelativePath::text)}});
  if (!holdsBytes(folder_ / exportRecordName, text)) {
    replaceFile(folder_ / exportRecordName, text);
  }
}

/// Agents load all that is in a plugin's folder, even that of a revoked one.
void ExportFolder::warnOfStrangers(const FileTree& files, Reporter& reporter) const {
  std::vector<std::string> strangers;
  for (const Path& file : filesBelow(folder_ / "plugins")) {
    const auto path = RelativePath::parse(file.relativeTo(folder_).string());
    if (path && isExportPath(*path) && !files.contains(*path) && !recorded_.contains(*path)) {
      strangers.push_back(path->text());
    }
  }
  if (!strangers.empty()) {
    reporter.warn("these files are from no release, but agents install them with the plugin; delete them: " +
                  foldedList(strangers, 5));
  }
}

void ExportFolder::replaceWith(const FileTree& files, bool dryRun, ExportSummary& summary,
                               Reporter& reporter) {
  requireStorableNames(files, folder_);
  std::set<RelativePath> current;
  std::vector<RelativePath> changed;
  for (const auto& [path, file] : files) {
    requireRoomFor(path);
    current.insert(path);
    if (!isOnDisk(folder_ / path.text(), file)) {
      changed.push_back(path);
    }
  }
  const auto stale = filtered(recorded_, [&](const RelativePath& path) {
    return !current.contains(path) && statusOf(folder_ / path.text()).kind == FileKind::File &&
           !liesBehindLink(path);
  });
  warnOfStrangers(files, reporter);
  summary.filesWritten = changed.size();
  summary.filesRemoved = stale.size();
  if (dryRun) {
    return;
  }
  // Recorded first, so that the next run can finish one that was cut short.
  std::set<RelativePath> both = current;
  both.insert(stale.begin(), stale.end());
  record(both);
  for (const RelativePath& path : stale) {
    remove(path);
  }
  // The two listings go last, so that neither names what is not there yet.
  std::ranges::stable_partition(changed, [](const RelativePath& path) {
    return !path.text().starts_with('.') || path.text().ends_with(".gz");
  });
  for (const RelativePath& path : changed) {
    const TreeFile& file = files.at(path);
    replaceFile(folder_ / path.text(), file.content.bytes(), Durability::Unsynced,
                file.executable ? 0777 : 0666);
  }
  record(current);
}

}  // namespace skills

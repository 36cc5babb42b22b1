#include "index/site/site_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/json/json.hpp"

namespace skills {
namespace {

constexpr int siteFormatVersion = 1;
constexpr const char* siteMarkerName = ".skills-site.json";

}  // namespace

void requireOutsideRegistryFiles(const Path& output, const Path& registry, std::string_view what) {
  for (const char* part : {"metadata", "targets", "archives"}) {
    if (isWithin(realPath(output), realPath(registry) / part)) {
      throw Error(ExitCode::Refused,
                  fmt::format("the {} cannot go in the registry's own {} folder", what, part),
                  "give --out the registry's folder itself, or a new folder");
    }
  }
}

void requireFolderOrNothing(const Path& output) {
  if (const FileKind kind = statusOfTarget(output).kind;
      kind != FileKind::Missing && kind != FileKind::Folder) {
    throw Error(ExitCode::Refused, fmt::format("{} is not a folder", output.string()),
                "give --out a new or empty folder");
  }
}

bool holdsBytes(const Path& file, std::string_view content) {
  const FileStatus status = statusOf(file);
  return status.kind == FileKind::File && status.size == content.size() &&
         readFile(file, status.size) == content;
}

SiteFolder::SiteFolder(Path folder, bool dryRun) : folder_(std::move(folder)), dryRun_(dryRun) {
  requireFolderOrNothing(folder_);
  if (const auto marker = readFileIfExists(folder_ / siteMarkerName)) {
    const JsonOrigin origin{.name = folder_ / siteMarkerName};
    JsonReader(parseJson(*marker, origin), origin).requireFormatVersion(siteFormatVersion);
    return;
  }
  for (const char* name : {"index.html", "all.html", "assets", "plugins"}) {
    // An export has folders in plugins/, where the site has only pages.
    const bool isTaken =
        name == std::string_view("plugins") && kindIfReachable(folder_ / name) == FileKind::Folder
            ? std::ranges::any_of(listFolder(folder_ / name),
                                  [](const FolderEntry& entry) { return entry.kind != FileKind::Folder; })
            : statusOf(folder_ / name).exists();
    if (isTaken) {
      throw Error(
          ExitCode::Refused,
          fmt::format("{} exists, and is not part of a site that skills wrote", (folder_ / name).string()),
          "move it away, or give --out another folder");
    }
  }
  write(siteMarkerName, prettyJson({{"formatVersion", siteFormatVersion}}));
}

void SiteFolder::write(const std::string& path, std::string_view content) {
  current_.insert(path);
  if (holdsBytes(folder_ / path, content)) {
    return;
  }
  ++written_;
  if (!dryRun_) {
    replaceFile(folder_ / path, content);
  }
}

void SiteFolder::removeStalePages() {
  for (const auto& entry : listFolder(folder_ / "plugins")) {
    const std::string path = "plugins/" + entry.name;
    if (entry.kind == FileKind::File && path.ends_with(".html") && !current_.contains(path)) {
      ++removed_;
      if (!dryRun_) {
        removeTree(folder_ / path);
      }
    }
  }
}

}  // namespace skills

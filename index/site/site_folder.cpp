#include "index/site/site_folder.hpp"

#include <fmt/format.h>

#include <utility>

#include "support/json/json.hpp"

namespace skills {
namespace {

constexpr int siteFormatVersion = 1;
constexpr const char* siteMarkerName = ".skills-site.json";

}  // namespace

SiteFolder::SiteFolder(Path folder, bool dryRun) : folder_(std::move(folder)), dryRun_(dryRun) {
  if (const FileKind kind = statusOfTarget(folder_).kind;
      kind != FileKind::Missing && kind != FileKind::Folder) {
    throw Error(ExitCode::Refused, fmt::format("{} is not a folder", folder_.string()),
                "give --out a new or empty folder");
  }
  if (const auto marker = readFileIfExists(folder_ / siteMarkerName)) {
    const JsonOrigin origin{.name = folder_ / siteMarkerName};
    JsonReader(parseJson(*marker, origin), origin).requireFormatVersion(siteFormatVersion);
    return;
  }
  for (const char* name : {"index.html", "all.html", "assets", "plugins"}) {
    if (statusOf(folder_ / name).exists()) {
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
  const FileStatus status = statusOf(folder_ / path);
  if (status.kind == FileKind::File && status.size == content.size() &&
      readFile(folder_ / path, status.size) == content) {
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

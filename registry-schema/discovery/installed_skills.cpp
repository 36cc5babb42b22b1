#include "registry-schema/discovery/installed_skills.hpp"

#include <fmt/format.h>

#include "registry-schema/discovery/skill_places.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::string_view ourManifestName = "skills.json";
constexpr std::string_view ourLockName = "skills.lock";
constexpr std::string_view peersLockName = "skills-lock.json";

std::string comparableName(std::string_view name) {
  return lowerAscii(replaceAll(replaceAll(name, "_", "-"), " ", "-"));
}

}  // namespace

std::vector<RelativePath> InstalledSkills::lockFiles(SourceTree& tree, const RelativePath& root) {
  std::vector<RelativePath> files;
  for (const std::string_view name : {ourLockName, peersLockName}) {
    if (const SourceEntry* entry = tree.find(root / name);
        entry != nullptr && entry->kind == SourceEntry::Kind::File) {
      files.push_back(root / name);
    }
  }
  return files;
}

InstalledSkills::InstalledSkills(SourceTree& tree, const RelativePath& root) : root_(root) {
  for (const RelativePath& file : lockFiles(tree, root)) {
    try {
      const JsonOrigin origin{file.text()};
      const Json lock = parseEditedJson(readManifestBytes(tree, file), origin);
      if (file.fileName() == ourLockName) {
        readOurLock(JsonReader(lock, origin));
      } else {
        readPeersLock(JsonReader(lock, origin));
      }
    } catch (const Error& error) {
      rethrowIfUnread(error);
      warnings_.push_back(fmt::format("{}; skills that the source only uses may be listed", error.what()));
    }
  }
}

void InstalledSkills::readOurLock(const JsonReader& lock) {
  for (const auto& [id, plugin] : lock.at("plugins").members()) {
    const auto source = plugin.find("source");
    const auto inside = source && source->stringOr("type") == "folder"
                            ? RelativePath::parse(source->stringOr("location"))
                            : std::nullopt;
    for (const auto& [folder, skill] : plugin.membersAt("skills")) {
      ours_[folder] = inside ? root_ / *inside / skill.stringOr("path") : root_;
    }
  }
  hasOurLock_ = true;
}

void InstalledSkills::readPeersLock(const JsonReader& lock) {
  for (const auto& [name, entry] : lock.membersAt("skills")) {
    peers_.insert(comparableName(name));
  }
}

bool InstalledSkills::isOurCopy(const RelativePath& folder) const {
  const auto installed = ours_.find(folder.fileName());
  if (installed == ours_.end() || installed->second == folder || folder == root_ || !folder.isWithin(root_)) {
    return false;
  }
  const RelativePath container = folder.relativeTo(root_).parent();
  return container.text().starts_with('.') && container.fileName() == "skills";
}

bool InstalledSkills::includes(const RelativePath& folder, std::string_view name) const {
  if (ours_.contains(folder.fileName())) {
    return isOurCopy(folder);
  }
  return isInAgentFolder(folder) &&
         (peers_.contains(comparableName(name)) || peers_.contains(comparableName(folder.fileName())));
}

bool InstalledSkills::wasWrittenByUs(const RelativePath& path) const {
  const std::string_view name = path.fileName();
  const bool isDocument = name == ourManifestName || name == ourLockName || name == peersLockName;
  return hasOurLock_ && (isDocument ? path.parent() == root_ : isOurCopy(path));
}

}  // namespace skills

#include "client/reconcile/resolve/moves.hpp"

#include <algorithm>
#include <utility>

#include "registry-schema/discovery/skill_places.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

/// Empty if the folder is gone, or policy bars it.
std::optional<Package> openIfPossible(Sources& sources, const Release& release) {
  try {
    return sources.open(release);
  } catch (const Error& error) {
    if (error.code() != ExitCode::Refused) {
      throw;
    }
    return std::nullopt;
  }
}

/// The folder that holds the installed skills as `from` once did. Empty unless their names leave no doubt.
std::optional<RelativePath> newFolderOf(const Package& repository, const LockedPlugin& installed,
                                        const RelativePath& from) {
  const Discovery found =
      discoverPackageSkills(repository, {.wanted = mapped(installed.skills(), &Part::publishedName)});
  const auto isDoubt = [](const std::string& warning) {
    return warning.find("by its path") != std::string::npos;
  };
  std::optional<RelativePath> common;
  for (const FoundSkill& skill : found.skills) {
    const Part* old = findIf(installed.parts, [&](const Part& part) {
      return part.isSkill() && part.publishedName == skill.name;
    });
    if (old == nullptr || !old->path.isWithin(from)) {
      continue;
    }
    RelativePath folder = skill.path;
    for (std::size_t levels = old->path.depth() - from.depth(); levels > 0 && !folder.empty(); --levels) {
      folder = folder.parent();
    }
    while (common && !common->isWithin(folder)) {
      folder = folder.parent();
    }
    common = folder;
  }
  return std::ranges::any_of(found.warnings, isDoubt) ? std::nullopt : common;
}

}  // namespace

bool followRename(Session& session, Selection& selection) {
  Source& source = selection.source;
  if (!source.kind->hasVersions || source.marketplace.empty()) {
    return false;
  }
  const std::string name = session.sources().currentName(source);
  return std::exchange(source.location, name) != name;
}

bool followMove(Session& session, const LockedPlugin& installed, Selection& selection) {
  Sources& sources = session.sources();
  if (!selection.nameInSource.empty()) {
    const Package package = sources.open(sources.releases(selection.source).front());
    const auto marketplace = readMarketplace(*package.tree, package.base);
    const std::string name =
        marketplace ? nameAfterRenames(*marketplace, selection.nameInSource) : selection.nameInSource;
    return std::exchange(selection.nameInSource, name) != name;
  }
  if (selection.source.subpath.empty() || installed.skills().empty()) {
    return false;
  }
  Release release = sources.releases(selection.source).front();
  if (const auto package = openIfPossible(sources, release);
      package && !allSkillFolders(*package->tree, package->base).empty()) {
    return false;
  }
  release.source.subpath.clear();
  const auto repository = openIfPossible(sources, release);
  const auto folder =
      repository ? newFolderOf(*repository, installed, RelativePath::require(selection.source.subpath))
                 : std::nullopt;
  if (folder) {
    selection.source.subpath = folder->text();
  }
  return folder && folder->text() != installed.source.subpath;
}

}  // namespace skills

#include <fmt/format.h>

#include "client/audit/audit.hpp"
#include "client/parts/files.hpp"
#include "registry-schema/frontmatter/frontmatter_text.hpp"
#include "registry-schema/skill_files.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Why the target cannot be installed, or "".
std::string obstacleTo(const OutsideReference& reference, const PartReading& reading, const Part& part) {
  const RelativePath base = reading.manifest ? reading.manifest->root : RelativePath();
  if (reading.scope.kind == Scope::Kind::Directory) {
    return "--dir has no place for it";
  }
  if (reading.plugin.link && part.isSkill()) {
    return "a link cannot say where it is";
  }
  if (!reference.needed.isWithin(base)) {
    return "it is no part of the plugin";
  }
  if (reading.plugin.isIntact()) {
    const RelativePath inside = reference.target.relativeTo(base);
    const auto holdsIt = [&](const auto& file) { return file.first.isWithin(inside); };
    return std::ranges::any_of(reading.split.quiet, holdsIt) ||
                   std::ranges::any_of(reading.split.running, holdsIt)
               ? ""
               : "the installed plugin leaves it out";
  }
  SourceTree& tree = *reading.package.tree;
  if (reading.sharedPaths.contains(reference.needed) || resolveLinks(tree, reference.needed).isFile()) {
    return "";
  }
  const auto failure = collectFolders(tree, {reference.needed}).front().failure;
  if (failure) {
    rethrowIfUnread(*failure);
  }
  return failure ? failure->what() : "";
}

}  // namespace

std::optional<RelativePath> pluginRootOf(const PartReading& reading, const RelativePath& folder) {
  if (reading.manifest && folder.isWithin(reading.manifest->root)) {
    return reading.manifest->root;
  }
  for (RelativePath root = folder;; root = root.parent()) {
    if (reading.package.tree->find(root / claudeManifestPath) != nullptr) {
      return root;
    }
    if (root.empty()) {
      return std::nullopt;
    }
  }
}

void followOutsidePaths(PartReading& reading, Part& part, const FileTree& files, const RelativePath& folder,
                        const std::set<std::string>& neighbours) {
  const std::string owner = part.isSkill() ? part.name : kindOf(part).lockKey();

  for (const OutsideReference& reference :
       findOutsideReferences({files, folder, part.isSkill(), pluginRootOf(reading, folder), neighbours},
                             *reading.package.tree)) {
    if (reference.isBare && reading.scope.isProject() &&
        statusOf(reading.scope.root / reference.mention).exists()) {
      continue;
    }
    addOnce(reading.losses, std::string("paths into the plugin"));
    if (const std::string obstacle = obstacleTo(reference, reading, part); !obstacle.empty()) {
      part.outside[reference.mention] = "";
      reading.warnings.push_back(fmt::format("{}/{} refers to `{}`, which is not installed: {}", owner,
                                             reference.place, reference.mention, obstacle));
      continue;
    }
    const RelativePath inside =
        reference.target.relativeTo(reading.manifest ? reading.manifest->root : RelativePath());
    part.outside[reference.mention] =
        (reading.scope.isGlobal() ? "~/" : "") +
        (RelativePath::require(sharedFolderOf(filesNameOf(reading))) / inside).text();
    reading.sharedPaths.insert(reference.needed);
  }
}

TreeFile withPathsExplained(const TreeFile& file, const Part& part) {
  std::vector<std::string> phrases;
  bool fromHome = false;
  for (const auto& [mention, place] : part.outside) {
    if (!place.empty()) {
      phrases.push_back(fmt::format("`{}` is at `{}`", mention, place));
      fromHome = place.starts_with('~');
    }
  }
  if (phrases.empty()) {
    return file;
  }
  std::string text = decodeDocument(file.content.bytes()).utf8;
  const auto parts = splitAtFences(text);
  // Without frontmatter, the first line is the description.
  const std::size_t position =
      parts && !parts->closing.empty() ? text.size() - parts->body.size() : text.size();
  text.insert(position, fmt::format("\n> As installed{}: {}.\n", fromHome ? "" : ", from the project's root",
                                    join(phrases, "; ")));
  return {Blob(std::move(text)), file.executable};
}

}  // namespace skills

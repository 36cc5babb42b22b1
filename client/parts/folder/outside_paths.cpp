#include <fmt/format.h>

#include <algorithm>

#include "client/audit/audit.hpp"
#include "client/parts/folder/files.hpp"
#include "client/parts/part_kind.hpp"
#include "registry-schema/frontmatter/frontmatter_text.hpp"
#include "registry-schema/plugins/marketplace_manifest.hpp"
#include "registry-schema/skill_files.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A plugin that a marketplace lists needs no manifest.
const std::vector<RelativePath>& listedRootsOf(const PartLoading& loading) {
  if (!loading.listedRoots) {
    loading.listedRoots.emplace();
    try {
      const MarketplaceManifest marketplace =
          readMarketplace(*loading.package.tree, loading.package.base).value_or(MarketplaceManifest());
      for (const MarketplaceEntry& entry : marketplace.entries) {
        if (entry.location.kind == PluginLocation::Kind::Local && entry.problem.empty() &&
            !entry.location.path.empty()) {
          loading.listedRoots->push_back(loading.package.base / entry.location.path);
        }
      }
    } catch (const Error& error) {
      rethrowIfUnread(error);  // Discovery has warned of any other fault.
    }
  }
  return *loading.listedRoots;
}

/// Why the target cannot be installed, or "".
std::string obstacleTo(const OutsideReference& reference, const PartLoading& loading, const Part& part) {
  const RelativePath base = loading.manifest ? loading.manifest->root : RelativePath();
  if (loading.scope.kind == Scope::Kind::Directory) {
    return "--dir has no place for it";
  }
  if (loading.plugin.link && part.isSkill()) {
    return "a link cannot say where it is";
  }
  if (!reference.needed.isWithin(base)) {
    return "it is no part of the plugin";
  }
  if (loading.plugin.isIntact()) {
    const RelativePath inside = reference.target.relativeTo(base);
    const auto holdsIt = [&](const auto& file) { return file.first.isWithin(inside); };
    return std::ranges::any_of(loading.files.split.quiet, holdsIt) ||
                   std::ranges::any_of(loading.files.split.running, holdsIt)
               ? ""
               : "the installed plugin leaves it out";
  }
  SourceTree& tree = *loading.package.tree;
  if (loading.sharedPaths.contains(reference.needed) || resolveLinks(tree, reference.needed).isFile()) {
    return "";
  }
  const auto failure = collectFolders(tree, {reference.needed}).front().failure;
  if (failure) {
    rethrowIfUnread(*failure);
  }
  return failure ? failure->what() : "";
}

}  // namespace

std::optional<RelativePath> pluginRootOf(const PartLoading& loading, const RelativePath& folder) {
  if (loading.manifest && folder.isWithin(loading.manifest->root) &&
      (loading.package.plugin || loading.plugin.isIntact())) {
    return loading.manifest->root;
  }
  for (RelativePath root = folder;; root = root.parent()) {
    if (loading.package.tree->find(root / claudeManifestPath) != nullptr ||
        (loading.manifest && root == loading.manifest->root) ||
        (!root.empty() && contains(listedRootsOf(loading), root))) {
      return root;
    }
    if (root.empty()) {
      return std::nullopt;
    }
  }
}

std::vector<OutsidePath> followOutsidePaths(PartLoading& loading, const Part& part, const FileTree& files,
                                            const RelativePath& folder,
                                            const std::set<std::string>& neighbours,
                                            const RelativePath& ownFolder) {
  const Part* taken = loading.plugin.files();
  std::vector<OutsidePath> paths;
  if (loading.isLocked && taken == nullptr) {
    return paths;
  }
  std::vector<OutsideReference> references = findOutsideReferences(
      {files, folder, part.isSkill(), pluginRootOf(loading, folder), neighbours}, *loading.package.tree);
  if (!ownFolder.empty()) {
    references.push_back({std::string(files.begin()->first.fileName()),
                          std::string(ownFolder.fileName()) + "/", ownFolder, ownFolder});
  }
  for (const OutsideReference& reference : references) {
    if (reference.isBare && loading.scope.isProject() &&
        statusOf(loading.scope.root / reference.mention).exists()) {
      continue;
    }
    loading.hasOutsidePaths = true;
    const auto holdsIt = [&](const RelativePath& path) { return reference.needed.isWithin(path); };
    if (const std::string obstacle = obstacleTo(reference, loading, part); !obstacle.empty()) {
      paths.push_back({reference.mention});
      addOnce(loading.warnings,
              fmt::format("{}/{} refers to `{}`, which is not installed: {}", kindOf(part).folderLabel(part),
                          reference.place, reference.mention, obstacle));
    } else if (!loading.isLocked || loading.plugin.isIntact() || std::ranges::any_of(taken->paths, holdsIt)) {
      const RelativePath base = loading.manifest ? loading.manifest->root : RelativePath();
      paths.push_back(
          {reference.mention, reference.target.relativeTo(base), reference.needed.relativeTo(base)});
      loading.sharedPaths.insert(reference.needed);
    }
  }
  std::ranges::sort(paths, {}, &OutsidePath::mention);
  return paths;
}

TreeFile withPathsExplained(Renderer& renderer, const Part& part, const TreeFile& file) {
  const bool fromHome = renderer.scope.isGlobal();
  PartOutput& output = renderer.outputOf(part);
  std::vector<std::string> phrases;
  for (const OutsidePath& path : renderer.publishedOf(part).outside) {
    if (path.target) {
      addOnce(phrases, fmt::format("`{}` is at `{}{}`", path.mention, fromHome ? "~/" : "",
                                   (RelativePath::require(renderer.sharedFolder()) / *path.target).text()));
    } else {
      addOnce(output.deadReferences, path.mention);
    }
  }
  if (phrases.empty()) {
    return file;
  }
  output.usesSharedFolder = true;
  renderer.result.explanations[part.key()] = phrases;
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

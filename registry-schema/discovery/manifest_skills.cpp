#include "registry-schema/discovery/manifest_skills.hpp"

#include <fmt/format.h>

#include <set>

#include "registry-schema/discovery/skill_places.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"

namespace skills {
namespace {

std::set<RelativePath> ancestorsOf(const std::vector<RelativePath>& folders) {
  std::set<RelativePath> ancestors;
  for (RelativePath folder : folders) {
    while (ancestors.insert(folder).second && !folder.empty()) {
      folder = folder.parent();
    }
  }
  return ancestors;
}

class ManifestWalk {
 public:
  ManifestWalk(SourceTree& tree, const RelativePath& base) : tree_(tree), base_(base) {}

  ManifestSkills run(const std::set<RelativePath>& holders) {
    despiteFaults([&] {
      if (const auto marketplace = readMarketplace(tree_, base_)) {
        append(result_.warnings, marketplace->warnings);
        for (const MarketplaceEntry& entry : marketplace->entries) {
          despiteFaults([&] { addEntry(entry, marketplace->pluginRoot, holders); });
        }
      }
    });
    despiteFaults([&] {
      if (const auto plugin = readPlugin(tree_, base_)) {
        addPeersGuesses(base_, plugin->manifest);
        addPlugin(*plugin);
      }
    });
    return std::move(result_);
  }

 private:
  template <typename Step>
  void despiteFaults(Step step) {
    try {
      step();
    } catch (const Error& error) {
      rethrowIfUnread(error);
      addOnce(result_.warnings,
              fmt::format("{}; it is not read, so only skills in the usual places are found", error.what()));
    }
  }

  void addEntry(const MarketplaceEntry& entry, const RelativePath& pluginRoot,
                const std::set<RelativePath>& holders) {
    const RelativePath root = base_ / entry.location.path;
    const bool isLocal = entry.location.kind == PluginLocation::Kind::Local &&
                         (holders.contains(root) || !liesInSubmodule(tree_, root));
    if (isLocal) {
      addPeersGuesses(root, entry.manifest);
      // The peer puts `pluginRoot` before "./" paths too.
      addPeersGuesses(base_ / pluginRoot / entry.location.path, entry.manifest);
    }
    if (!entry.problem.empty()) {
      throw Error(ExitCode::Refused, entry.problem);
    }
    if (isLocal && holders.contains(root)) {
      addPlugin(pluginOfEntry(tree_, root, entry));
    }
  }

  /// The peer takes every neighbour of a listed skill.
  void addPeersGuesses(const RelativePath& root, const PluginManifest& manifest) {
    std::vector<RelativePath> containers;
    for (const RelativePath& path : manifest.skills) {
      if (!path.empty()) {
        containers.push_back((root / path).parent());
      }
    }
    containers.push_back(root / "skills");
    for (const RelativePath& container : containers) {
      if (guessed_.insert(container).second) {
        append(result_.folders, skillFoldersIn(tree_, container, 1));
      }
    }
  }

  void addPlugin(const Plugin& plugin) {
    const PluginSkillFolders listed = pluginSkillFolders(tree_, plugin);
    for (const RelativePath& folder : listed.folders) {
      result_.folders.push_back(folder);
      result_.plugins.emplace(folder, plugin.manifest.name);
    }
    for (const auto* warnings : {&plugin.manifest.warnings, &listed.warnings}) {
      for (const std::string& warning : *warnings) {
        addOnce(result_.warnings, warning);
      }
    }
  }

  SourceTree& tree_;
  const RelativePath& base_;
  std::set<RelativePath> guessed_;
  ManifestSkills result_;
};

}  // namespace

ManifestSkills readManifestSkills(SourceTree& tree, const RelativePath& base,
                                  const std::vector<RelativePath>& skillFolders) {
  return ManifestWalk(tree, base).run(ancestorsOf(skillFolders));
}

std::vector<RelativePath> manifestsAbove(SourceTree& tree, const RelativePath& base,
                                         const std::vector<RelativePath>& skillFolders) {
  std::vector<RelativePath> files;
  std::set<RelativePath> roots;
  if (auto marketplace = findFirstFile(tree, base, marketplaceManifestPlaces())) {
    files.push_back(std::move(*marketplace));
    roots = ancestorsOf(skillFolders);
  }
  roots.insert(base);
  for (const RelativePath& root : roots) {
    if (auto manifest = findFirstFile(tree, root, pluginManifestPlaces())) {
      files.push_back(std::move(*manifest));
    }
  }
  return files;
}

}  // namespace skills

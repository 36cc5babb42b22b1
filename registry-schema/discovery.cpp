#include "registry-schema/discovery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_places.hpp"
#include "registry-schema/skill_selection.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/json.hpp"

namespace skills {
namespace {

using Folders = std::vector<RelativePath>;

/// Up to this many SKILL.md files cost less to fetch than a second request would.
constexpr std::size_t fewSkills = 64;

SkillCandidates readAll(SkillReader& reader, const Folders& folders) {
  SkillCandidates candidates;
  std::set<RelativePath> seen;
  for (const RelativePath& folder : folders) {
    if (seen.insert(folder).second) {
      candidates.push_back(&reader.read(folder));
    }
  }
  return candidates;
}

/// Those of `all` that were not looked at, and are no part of a skill below `base`.
Folders foldersPassedOver(SourceTree& tree, Folders all, const Folders& lookedAt, const RelativePath& base) {
  const std::set<RelativePath> seen(lookedAt.begin(), lookedAt.end());
  std::erase_if(all, [&](RelativePath folder) {
    const SourceEntry* file = findSkillFile(tree, folder);
    if (file->name != skillFileName || file->kind != SourceEntry::Kind::File) {
      return true;
    }
    while (!seen.contains(folder) && folder.depth() > base.depth() + 1) {
      folder = folder.parent();
    }
    return seen.contains(folder);
  });
  return all;
}

class SkillSearch {
 public:
  SkillSearch(SourceTree& tree, RelativePath base, const DiscoveryOptions& options)
      : tree_(tree), base_(std::move(base)), options_(options), reader_(tree, options.rootName) {}

  Discovery run() {
    const Folders all = allSkillFolders(tree_, base_);
    Folders ordered = usualSkillFolders(tree_, base_);
    const std::size_t usualCount = ordered.size();
    append(ordered, all);
    const Folders fetched = fetchWhatIsNeeded(ordered, all.size());
    readManifests(fetched);
    ordered.insert(ordered.begin() + static_cast<std::ptrdiff_t>(usualCount), manifestFolders_.begin(),
                   manifestFolders_.end());

    Folders usual;
    if (wantsEverySkill(options_)) {
      usual = {ordered.begin(), ordered.end() - static_cast<std::ptrdiff_t>(all.size())};
      widenOrNarrow(usual, all);
    } else {
      const std::set<RelativePath> shortlist(fetched.begin(), fetched.end());
      std::erase_if(ordered, [&](const RelativePath& folder) { return !shortlist.contains(folder); });
    }
    const SkillCandidates searchable =
        namedSkills(options_).empty() ? SkillCandidates() : readAll(reader_, ordered);
    Discovery discovery = selectSkills(ownSkills(usual), searchable, base_, options_);
    if (wantsEverySkill(options_)) {
      discovery.deeper = foldersPassedOver(tree_, all, usual, base_);
    }
    for (FoundSkill& skill : discovery.skills) {
      skill.plugin = pluginNames_[skill.path];
    }
    append(discovery.warnings, warnings_);
    return discovery;
  }

 private:
  /// In a large tree, skills that were named by their folders spare us every other SKILL.md.
  Folders fetchWhatIsNeeded(const Folders& folders, std::size_t skillCount) {
    if (!wantsEverySkill(options_) && skillCount > fewSkills) {
      Folders named = foldersNamed(folders, base_, options_.wanted);
      reader_.prefetch(named, manifestsAbove(named));
      if (settlesAll(readAll(reader_, named), base_, options_.wanted)) {
        return named;
      }
    }
    reader_.prefetch(folders, manifestsAbove(folders));
    return folders;
  }

  static std::set<RelativePath> ancestorsOf(const Folders& folders) {
    std::set<RelativePath> ancestors;
    for (RelativePath folder : folders) {
      while (ancestors.insert(folder).second && !folder.empty()) {
        folder = folder.parent();
      }
    }
    return ancestors;
  }

  Folders manifestsAbove(const Folders& folders) {
    Folders files;
    const auto add = [&](const RelativePath& folder, const std::vector<std::string_view>& places) {
      const auto file = findFirstFile(tree_, folder, places);
      if (file) {
        files.push_back(*file);
      }
      return file.has_value();
    };
    add(base_, pluginManifestPlaces());
    if (std::ranges::any_of(folders, isInAgentFolder)) {
      add({}, {"skills-lock.json"});
    }
    if (add(base_, marketplaceManifestPlaces())) {
      for (const RelativePath& folder : ancestorsOf(folders)) {
        add(folder, pluginManifestPlaces());
      }
    }
    return files;
  }

  template <typename Step>
  void despiteFaults(Step step) {
    try {
      step();
    } catch (const Error& error) {
      addOnce(warnings_, fmt::format("{}; skills that only this file lists may be missed", error.what()));
    }
  }

  /// Only plugins that hold one of `folders` matter, so the others' manifests are never fetched.
  void readManifests(const Folders& folders) {
    const std::set<RelativePath> holders = ancestorsOf(folders);
    std::optional<MarketplaceManifest> marketplace;
    despiteFaults([&] { marketplace = readMarketplace(tree_, base_); });
    if (marketplace) {
      for (const MarketplaceEntry& entry : marketplace->entries) {
        const RelativePath root = base_ / entry.location.path;
        if (entry.location.kind != PluginLocation::Kind::Local) {
          continue;
        }
        addPeersGuesses(root, entry.manifest);
        if (!marketplace->pluginRoot.empty()) {
          // The peer puts `pluginRoot` before "./" paths too.
          addPeersGuesses(base_ / marketplace->pluginRoot / entry.location.path, entry.manifest);
        }
        if (entry.problem.empty() && holders.contains(root)) {
          despiteFaults([&] { addPlugin(pluginOfEntry(tree_, root, entry)); });
        }
      }
    }
    despiteFaults([&] {
      if (const auto plugin = readPlugin(tree_, base_)) {
        addPeersGuesses(base_, plugin->manifest);
        addPlugin(*plugin);
      }
    });
  }

  /// The peer takes every neighbour of a listed skill.
  void addPeersGuesses(const RelativePath& root, const PluginManifest& manifest) {
    Folders containers;
    for (const RelativePath& path : manifest.skills) {
      if (!path.empty()) {
        containers.push_back((root / path).parent());
      }
    }
    containers.push_back(root / "skills");
    for (const RelativePath& container : containers) {
      if (guessed_.insert(container).second) {
        append(manifestFolders_, skillFoldersIn(tree_, container, 1));
      }
    }
  }

  void addPlugin(const Plugin& plugin) {
    for (const RelativePath& folder : pluginSkillFolders(tree_, plugin).folders) {
      manifestFolders_.push_back(folder);
      pluginNames_.emplace(folder, plugin.manifest.name);
    }
  }

  /// A sound skill at the base stands for the whole source; where the peer would find none, the search
  /// widens.
  void widenOrNarrow(Folders& usual, const Folders& all) {
    const auto peerFinds = [&](const Folders& folders) {
      return std::ranges::any_of(ownSkills(folders), [&](const SkillCandidate* candidate) {
        return candidate->readByPeer && (!candidate->skill->internal || options_.includeInternal);
      });
    };
    if (options_.fullDepth) {
      append(usual, all);
    } else if (contains(all, base_) && peerFinds({base_})) {
      std::erase_if(usual, [&](const RelativePath& folder) {
        return folder != base_ && !pluginNames_.contains(folder);
      });
    } else if (!peerFinds(usual)) {
      std::ranges::copy_if(all, std::back_inserter(usual), [&](const RelativePath& folder) {
        return isWithinPeersReach(folder.relativeTo(base_));
      });
      if (!peerFinds(usual)) {
        append(usual, all);
      }
    }
  }

  /// Leaves out what the source's authors installed for their own use.
  SkillCandidates ownSkills(const Folders& folders) {
    SkillCandidates candidates = readAll(reader_, folders);
    std::erase_if(candidates, [&](const SkillCandidate* candidate) {
      return candidate->skill && isInAgentFolder(candidate->path) &&
             (isLocked(candidate->skill->name) || isLocked(candidate->path.fileName()));
    });
    return candidates;
  }

  bool isLocked(std::string_view name) {
    const auto normalised = [](std::string_view text) {
      return lowerAscii(replaceAll(replaceAll(text, "_", "-"), " ", "-"));
    };
    if (!lockedNames_) {
      std::set<std::string>& names = lockedNames_.emplace();
      if (const auto file = findFirstFile(tree_, {}, {"skills-lock.json"})) {
        try {
          const JsonOrigin origin{file->text()};
          const Json lock = parseEditedJson(readManifestBytes(tree_, *file), origin);
          for (const auto& [key, entry] : JsonReader(lock, origin).membersAt("skills")) {
            names.insert(normalised(key));
          }
        } catch (const Error& error) {
          warnings_.push_back(
              fmt::format("{}; skills that the source only uses may be listed", error.what()));
        }
      }
    }
    return lockedNames_->contains(normalised(name));
  }

  SourceTree& tree_;
  RelativePath base_;
  const DiscoveryOptions& options_;
  SkillReader reader_;
  Folders manifestFolders_;
  std::set<RelativePath> guessed_;
  std::map<RelativePath, std::string> pluginNames_;
  std::optional<std::set<std::string>> lockedNames_;
  std::vector<std::string> warnings_;
};

}  // namespace

Discovery discoverSkills(SourceTree& tree, const RelativePath& base, const DiscoveryOptions& options) {
  const ResolvedPath folder = resolveLinks(tree, base);
  if (!folder.isFolder()) {
    return {.unmatched = namedSkills(options),
            .warnings = {fmt::format("the source has no folder {}", base.text())}};
  }
  return SkillSearch(tree, folder.path, options).run();
}

Discovery discoverPluginSkills(SourceTree& tree, const Plugin& plugin, const DiscoveryOptions& options) {
  PluginSkillFolders listed = pluginSkillFolders(tree, plugin);
  const Folders inSkillsFolder =
      plugin.onlyListedSkills ? Folders() : allSkillFolders(tree, plugin.root / "skills");
  Folders searchable = listed.folders;
  append(searchable, inSkillsFolder);
  const Folders& usual = options.fullDepth ? searchable : listed.folders;
  const Folders& needed = namedSkills(options).empty() ? usual : searchable;

  SkillReader reader(tree, options.rootName.empty() ? plugin.manifest.name : options.rootName);
  reader.prefetch(needed);
  Discovery discovery = selectSkills(readAll(reader, usual), readAll(reader, needed), plugin.root, options);
  if (wantsEverySkill(options)) {
    discovery.deeper = foldersPassedOver(tree, inSkillsFolder, usual, plugin.root);
  }
  for (FoundSkill& skill : discovery.skills) {
    skill.plugin = plugin.manifest.name;
  }
  append(discovery.warnings, plugin.manifest.warnings);
  append(discovery.warnings, listed.warnings);
  return discovery;
}

void prefetchPluginSkills(SourceTree& tree, const std::vector<Plugin>& plugins) {
  Folders folders;
  for (const Plugin& plugin : plugins) {
    append(folders, pluginSkillFolders(tree, plugin).folders);
  }
  SkillReader(tree, {}).prefetch(folders);
}

}  // namespace skills

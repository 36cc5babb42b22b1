#include "registry-schema/discovery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "registry-schema/discovery/installed_skills.hpp"
#include "registry-schema/discovery/manifest_skills.hpp"
#include "registry-schema/discovery/skill_places.hpp"
#include "registry-schema/discovery/skill_selection.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using Folders = std::vector<RelativePath>;

/// Up to this many SKILL.md files cost less to fetch than a second request would.
constexpr std::size_t fewSkills = 64;

Folders concatenated(Folders first, const Folders& second) {
  append(first, second);
  return first;
}

/// Only then are the source's locks worth fetching.
bool mayBeInstalled(const RelativePath& folder) {
  return folder.text().starts_with('.');
}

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
    Folders submodules;
    Folders all = allSkillFolders(tree_, base_, &submodules);
    Folders usual = usualSkillFolders(tree_, base_);
    searchSubmodules(submodules, all, usual);
    const Folders fetched = fetchWhatIsNeeded(concatenated(usual, all), all.size());
    listed_ = readManifestSkills(tree_, base_, fetched);
    append(usual, listed_.folders);
    Folders ordered = concatenated(usual, all);
    if (wantsEverySkill(options_)) {
      widenOrNarrow(usual, all);
    } else {
      const std::set<RelativePath> shortlist(fetched.begin(), fetched.end());
      std::erase_if(ordered, [&](const RelativePath& folder) { return !shortlist.contains(folder); });
      usual.clear();
    }
    const SkillCandidates searchable =
        namedSkills(options_).empty() ? SkillCandidates() : readAll(reader_, ordered);
    Discovery discovery = selectSkills(ownSkills(usual), searchable, base_, options_);
    if (wantsEverySkill(options_)) {
      discovery.deeper = foldersPassedOver(tree_, all, usual, base_);
      std::erase_if(discovery.deeper, [&](const RelativePath& folder) {
        return mayBeInstalled(folder) && installed().includes(folder);
      });
    }
    for (FoundSkill& skill : discovery.skills) {
      skill.plugin = listed_.plugins[skill.path];
    }
    append(discovery.warnings, listed_.warnings);
    if (wantsEverySkill(options_) || !discovery.unmatched.empty()) {
      discovery.unsearched = submodules;
    }
    return discovery;
  }

 private:
  /// A submodule can be any large project, so only those that probably hold what is wanted are fetched. Those
  /// leave `submodules`.
  void searchSubmodules(Folders& submodules, Folders& all, Folders& usual) {
    if (submodules.empty()) {
      return;
    }
    if (!wantsEverySkill(options_) &&
        settlesAll(readAll(reader_, fetchWhatIsNeeded(all, all.size())), base_, options_.wanted)) {
      return;
    }
    const bool entersAll = all.empty() || options_.fullDepth;
    std::erase_if(submodules, [&](const RelativePath& folder) {
      const auto isWanted = [&](const std::string& word) {
        return word == folder.fileName() ||
               RelativePath::parse(word).value_or(RelativePath()).isWithin(folder);
      };
      const auto names = split(folder.text(), '/');
      if (!entersAll && !contains(names, "skills") && !contains(names, "plugins") &&
          std::ranges::none_of(options_.wanted, isWanted)) {
        return false;
      }
      append(all, allSkillFolders(tree_, folder));
      append(usual,
             findSkillFile(tree_, folder) != nullptr ? Folders{folder} : usualSkillFolders(tree_, folder));
      return true;
    });
  }

  /// In a large tree, skills that were named by their folders spare us every other SKILL.md.
  Folders fetchWhatIsNeeded(const Folders& folders, std::size_t skillCount) {
    if (!wantsEverySkill(options_) && skillCount > fewSkills) {
      Folders named = foldersNamed(folders, base_, options_.wanted);
      prefetch(named);
      if (settlesAll(readAll(reader_, named), base_, options_.wanted)) {
        return named;
      }
    }
    prefetch(folders);
    return folders;
  }

  void prefetch(const Folders& folders) {
    Folders manifests = manifestsAbove(tree_, base_, folders);
    if (std::ranges::any_of(folders, mayBeInstalled)) {
      append(manifests, InstalledSkills::lockFiles(tree_, {}));
    }
    reader_.prefetch(folders, std::move(manifests));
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
        return folder != base_ && !listed_.plugins.contains(folder);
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
      return candidate->skill && mayBeInstalled(candidate->path) &&
             installed().includes(candidate->path, candidate->skill->name);
    });
    return candidates;
  }

  const InstalledSkills& installed() {
    if (!installed_) {
      append(listed_.warnings, installed_.emplace(tree_, RelativePath()).warnings());
    }
    return *installed_;
  }

  SourceTree& tree_;
  RelativePath base_;
  const DiscoveryOptions& options_;
  SkillReader reader_;
  ManifestSkills listed_;
  std::optional<InstalledSkills> installed_;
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
  const Folders searchable = concatenated(listed.folders, inSkillsFolder);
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

}  // namespace skills

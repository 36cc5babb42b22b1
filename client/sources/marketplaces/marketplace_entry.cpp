#include "client/sources/marketplaces/marketplace_entry.hpp"

#include <fmt/format.h>

#include "cache/git_remote.hpp"
#include "registry-schema/discovery/skill_places.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/http/url.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

[[noreturn]] void refuse(const MarketplaceEntry& entry, std::string_view reason) {
  throw Error(
      ExitCode::Refused,
      fmt::format("{} cannot be installed: {}", printableLine(entry.manifest.name), printableLine(reason)),
      "tell the marketplace's owner, or add the plugin from its own repository");
}

bool isSoundAndLocal(const MarketplaceEntry& entry) {
  return entry.problem.empty() && entry.location.kind == PluginLocation::Kind::Local;
}

Source gitSourceOf(const MarketplaceEntry& entry) {
  const PluginLocation& location = entry.location;
  const std::string& ref = location.commit.empty() ? location.ref : location.commit;
  if (!isGitUrl(location.url) || (!ref.empty() && !isGitRefName(ref))) {
    refuse(entry, "its source is not a git URL with a sound ref");
  }
  Source source = parseStoredSource(location.url, "/");
  if (source.kind != &gitKind) {
    source = parseStoredSource("git+" + location.url, "/");
  }
  source.ref = ref.empty() ? source.ref : ref;
  source.subpath = location.path.empty() ? source.subpath : location.path.text();
  return source;
}

CatalogEntry catalogEntryOf(const std::string& name, const PluginManifest& manifest) {
  return {.name = name,
          .version = manifest.version,
          .description = manifest.description,
          .category = manifest.category,
          .keywords = manifest.keywords};
}

Source archiveSourceOf(const MarketplaceEntry& entry, const std::string& address) {
  const auto url = Url::parse(address);
  if (!url || !url->isHttp()) {
    refuse(entry, "its archive is not at an http or https URL");
  }
  return webSourceOf(url->resource());
}

Package openNpmEntry(const MarketplaceEntry& entry, Provider& sources, SourceContext& context) {
  const NpmTarball tarball = findNpmTarball(entry.location, context);
  const Source archive = archiveSourceOf(entry, tarball.url);
  context.npmTarballs[archive.location] = npmPackageOf(entry.location);
  const Release release = sources.releases(archive).front();
  requireIntegrity(tarball, context.store().find(pinnedDigest(release.pin, release.name)).value_or(Blob()));
  return sources.open(release);
}

/// Listing a marketplace must not fetch each of its submodules.
bool isAtHand(const Package& marketplace, const MarketplaceEntry& entry) {
  return isSoundAndLocal(entry) && !entry.isLoneSkill &&
         !liesInSubmodule(*marketplace.tree, marketplace.base / entry.location.path);
}

}  // namespace

std::optional<Source> repositoryOfEntry(const Source& marketplace, const MarketplaceEntry& entry) {
  if (entry.problem.empty() && entry.location.kind == PluginLocation::Kind::Git) {
    return gitSourceOf(entry);
  }
  if (!isSoundAndLocal(entry)) {
    return std::nullopt;
  }
  if (marketplace.kind == &folderKind && statusOf(Path(marketplace.location) / ".git").exists()) {
    return Source{.kind = &gitKind, .location = fileUrlOf(marketplace.location)};
  }
  return marketplace.kind == &gitKind ? std::optional(marketplace) : std::nullopt;
}

std::vector<Source> gitSourcesOf(const std::vector<MarketplaceEntry>& entries) {
  std::vector<Source> sources;
  for (const MarketplaceEntry& entry : entries) {
    try {
      if (entry.problem.empty() && entry.location.kind == PluginLocation::Kind::Git) {
        sources.push_back(gitSourceOf(entry));
      }
    } catch (const Error&) {
      continue;
    }
  }
  return sources;
}

Package openEntry(const Package& marketplace, const MarketplaceEntry& entry, Provider& sources,
                  SourceContext& context) {
  if (!entry.problem.empty()) {
    refuse(entry, entry.problem);
  }
  if (entry.location.kind == PluginLocation::Kind::Local) {
    return packageOfEntry(marketplace, entry);
  }
  if (entry.location.kind == PluginLocation::Kind::Npm) {
    return packageOfEntry(openNpmEntry(entry, sources, context), entry);
  }
  const Source remote = entry.location.kind == PluginLocation::Kind::Git
                            ? gitSourceOf(entry)
                            : archiveSourceOf(entry, entry.location.url);
  const std::string& digest = entry.location.sha256;
  return packageOfEntry(digest.empty() ? sources.open(sources.releases(remote).front())
                                       : sources.restore(remote, {.digest = "sha256:" + digest}),
                        entry);
}

Package packageOfEntry(Package holder, const MarketplaceEntry& entry) {
  if (entry.isLoneSkill) {
    holder.listedSkills = filtered(discoverPackageSkills(holder).skills, [&](const FoundSkill& skill) {
      return skill.path == holder.base / entry.location.path;
    });
    holder.release.name = entry.manifest.name;
    holder.release.description = entry.manifest.description;
    return holder;
  }
  if (entry.location.kind == PluginLocation::Kind::Local) {
    holder.base = holder.base / entry.location.path;
  }
  const Plugin& plugin = holder.plugin.emplace(pluginOfEntry(*holder.tree, holder.base, entry));
  holder.base = plugin.root;
  holder.release.name = entry.manifest.name;
  holder.release.description = printableLine(plugin.manifest.description);
  holder.release.pin.version = printableLine(plugin.manifest.version);
  holder.release.dependencies = plugin.manifest.dependencies;
  return holder;
}

void fetchDescriptions(const Package& marketplace, const MarketplaceManifest& manifest) {
  SourceTree& tree = *marketplace.tree;
  std::vector<RelativePath> roots;
  for (const MarketplaceEntry& entry : manifest.entries) {
    if (isAtHand(marketplace, entry)) {
      roots.push_back(marketplace.base / entry.location.path);
    }
  }
  prefetchPluginManifests(tree, roots);

  std::vector<RelativePath> files;
  for (const RelativePath& folder : allSkillFolders(tree, marketplace.base)) {
    if (const SourceEntry* file = findSkillFile(tree, folder)) {
      files.push_back(folder / file->name);
    }
  }
  for (const MarketplaceEntry& entry : manifest.entries) {
    try {
      if (isAtHand(marketplace, entry)) {
        append(files, filesOfParts(tree, pluginOfEntry(tree, marketplace.base / entry.location.path, entry)));
      }
    } catch (const Error& error) {
      rethrowIfUnread(error);
    }
  }
  tree.prefetch(files);
}

std::vector<CatalogEntry> catalogOf(const Package& marketplace, const MarketplaceManifest& manifest) {
  SourceTree& tree = *marketplace.tree;
  std::vector<CatalogEntry> catalog;
  for (const MarketplaceEntry& entry : manifest.entries) {
    CatalogEntry& listed = catalog.emplace_back(catalogEntryOf(entry.manifest.name, entry.manifest));
    if (entry.isLoneSkill) {
      listed.skills = {{entry.manifest.name, entry.manifest.description}};
    }
    if (!isAtHand(marketplace, entry)) {
      continue;
    }
    try {
      const Plugin plugin = pluginOfEntry(tree, marketplace.base / entry.location.path, entry);
      listed = catalogEntryOf(entry.manifest.name, plugin.manifest);
      for (const FoundSkill& skill : discoverPluginSkills(tree, plugin, {.rootName = listed.name}).skills) {
        listed.skills.push_back({skill.folder.text(), skill.description});
      }
      Reporter quiet;
      for (const PartText& part : readPartTexts(tree, readPluginComponents(tree, plugin, quiet))) {
        listed.parts.push_back({part.name, part.description});
      }
    } catch (const Error& error) {
      // A broken plugin is listed as its entry describes it; adding it gives the reason.
      rethrowIfUnread(error);
    }
  }
  return catalog;
}

}  // namespace skills

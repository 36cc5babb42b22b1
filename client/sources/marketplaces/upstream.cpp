#include "client/sources/marketplaces/upstream.hpp"

#include <fmt/format.h>

#include <utility>

#include "index/submission.hpp"
#include "registry-schema/version.hpp"
#include "support/collections.hpp"
#include "support/http/http.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Plugin pluginOfAllSkills(const Package& package, Reporter& reporter) {
  const Discovery discovery = discoverPackageSkills(package, {.wanted = package.release.source.skills});
  requireAllMatched(discovery, package.release.source.text());
  reportDiscovery(discovery, reporter);
  if (discovery.skills.empty()) {
    throw Error(ExitCode::Refused,
                fmt::format("{} holds no plugin and no skill", package.release.source.text()),
                "name a marketplace, or a repository with SKILL.md files");
  }
  Plugin plugin{.root = package.base, .manifest = {.name = package.release.name}, .onlyListedSkills = true};
  std::vector<std::string> names;
  for (const FoundSkill& skill : discovery.skills) {
    plugin.manifest.skills.push_back(skill.path.relativeTo(package.base));
    names.push_back(skill.folder.text());
  }
  plugin.manifest.description =
      names.size() == 1 ? discovery.skills.front().description
                        : shorten(fmt::format("{} skills: {}", names.size(), join(names, ", ")), 300);
  return plugin;
}

/// In a mirror, the plugins of one marketplace depend on their mirrored siblings.
Package withOwnDependencies(Package package, const std::string& marketplace) {
  for (Dependency& dependency : package.plugin.value().manifest.dependencies) {
    if (dependency.marketplace == marketplace) {
      dependency.marketplace.clear();
    }
  }
  return package;
}

template <typename Item>
void keepWanted(std::vector<Item>& items, const std::vector<std::string>& wanted, const Source& source) {
  const auto names = mapped(items, [](const Item& item) { return item.manifest.name; });
  for (const std::string& name : wanted) {
    if (!contains(names, name)) {
      throw Error(ExitCode::Refused, fmt::format("{} has no plugin `{}`", source.text(), name),
                  didYouMean(name, names) + "--dry-run without --plugin lists them");
    }
  }
  std::erase_if(items,
                [&](const Item& item) { return !wanted.empty() && !contains(wanted, item.manifest.name); });
}

}  // namespace

Source parseUpstream(std::string_view text, const Environment& environment) {
  Source source = parseSource(text, environment);
  if (source.kind == &marketplaceKind) {
    throw Error(ExitCode::Usage, fmt::format("`{}` does not say where to import from", source.text()),
                fmt::format("give owner/repo, a URL, or a folder such as ./{}", source.location));
  }
  return source;
}

std::string publishedOriginOf(const Source& source) {
  if (source.kind->trust == Trust::Local && source.kind != &marketplaceKind) {
    return "local";
  }
  return source.kind == &webKind ? displayUrl(source.location) : source.identity();
}

std::vector<UpstreamPlugin> upstreamPlugins(Sources& sources, const Package& package,
                                            const std::vector<std::string>& wanted, Reporter& reporter) {
  const Source& source = package.release.source;
  const bool takesAll = !package.plugin && !package.listedSkills && source.skills.empty();
  std::vector<UpstreamPlugin> found;
  auto marketplace = takesAll ? readMarketplace(*package.tree, package.base) : std::nullopt;
  if (marketplace && !marketplace->entries.empty()) {
    for (const std::string& warning : marketplace->warnings) {
      reporter.warn(warning);
    }
    keepWanted(marketplace->entries, wanted, source);
    sources.prefetch(marketplace->entries);
    for (const MarketplaceEntry& entry : marketplace->entries) {
      found.push_back({entry.manifest.name, [&sources, package, entry, ownName = marketplace->name] {
                         return withOwnDependencies(sources.open(package, entry), ownName);
                       }});
    }
    return found;
  }
  std::vector<Plugin> plugins =
      takesAll ? findPlugins(*package.tree, package.base, reporter) : std::vector<Plugin>();
  if (plugins.empty()) {
    plugins.push_back(package.plugin ? *package.plugin : pluginOfAllSkills(package, reporter));
  }
  keepWanted(plugins, wanted, source);
  for (const Plugin& plugin : plugins) {
    Package own = package;
    own.plugin = plugin;
    found.push_back({plugin.manifest.name, [own] { return own; }});
  }
  return found;
}

std::string upstreamDigestOf(SourceTree& tree, Plugin plugin) {
  const std::string stated = std::exchange(plugin.manifest.version, "0.0.0");
  Reporter silent;
  const Submission submission = prepareSubmission(tree, plugin, silent);
  const PluginListing& listing = submission.listing;
  return Digest::of(
             compactJson({treeDigest(submission.files).hex(), stated, listing.description, listing.keywords,
                          listing.category, listing.license, listing.author, listing.homepage}))
      .text();
}

std::string nextImportedVersion(std::string_view stated, const std::vector<PublishedVersion>& published) {
  std::optional<Version> wanted;
  for (const char* padding : {"", ".0", ".0.0"}) {
    wanted = wanted ? wanted : Version::parse(fmt::format("{}{}", trim(stated), padding));
  }
  std::optional<Version> next = published.empty() ? std::nullopt : Version::parse(published.front().version);
  if (!next) {
    return wanted ? wanted->text() : "0.1.0";
  }
  if (wanted && *next < *wanted) {
    return wanted->text();
  }
  next->build.clear();
  if (next->isPreRelease()) {
    // This sorts before upstream's own next pre-release.
    next->preRelease.emplace_back("1");
  } else {
    ++next->patchPart;
  }
  return next->text();
}

}  // namespace skills

#include "client/parts/published.hpp"

#include <algorithm>

#include "client/parts/folder/files.hpp"
#include "client/parts/hooks/triggers.hpp"
#include "client/parts/options.hpp"
#include "client/parts/part_kind.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

void begin(PartLoading& loading, std::string name) {
  loading.files.name = std::move(name);
  loading.files.otherParts = loading.components.otherParts;
  loading.files.options =
      loading.manifest ? optionsOf(loading.manifest->manifest) : std::vector<PluginOption>();
  if (loading.plugin.isIntact()) {
    loadIntact(loading);
  }
}

}  // namespace

void readParts(PartReading& reading) {
  // What an earlier release named after its marketplace's entry keeps that name until it is added again.
  const Part* folder = reading.selection.isAdded ? nullptr : reading.installed.files();
  const bool keepsName =
      folder != nullptr && reading.manifest && folder->name == reading.manifest->manifest.name;
  begin(reading, keepsName ? folder->name : filesNameOf(reading));
  settleOptions(reading);
  for (const PartKind* kind : partKinds()) {
    append(reading.draft.parts, kind->read(reading));
  }
}

PluginFiles loadParts(const Package& package, const LockedPlugin& plugin, const Scope& scope) {
  const bool hasOnlySkills = plugin.parts.size() == plugin.skills().size();
  std::optional<Plugin> manifest = hasOnlySkills ? std::nullopt : pluginOf(package);
  if (!manifest && plugin.isIntact() && plugin.files() != nullptr) {
    manifest =
        pluginOf(package, &plugin)
            .value_or(Plugin{.root = plugin.files()->path, .manifest = {.name = package.release.name}});
  } else if (!manifest && !hasOnlySkills) {
    manifest = pluginOf(package, &plugin);
  }
  Reporter quiet;
  const PluginComponents components =
      manifest ? readPluginComponents(*package.tree, *manifest, quiet) : PluginComponents();
  PartLoading loading{package, manifest, components, scope, plugin, true};
  // The name goes into what is rendered, so for a signed plugin it is not the lock's to choose.
  const bool isNamedByLock = plugin.files() != nullptr && package.release.trust != Trust::Signed;
  begin(loading, isNamedByLock ? plugin.files()->name : filesNameOf(loading));
  for (const PartKind* kind : partKinds()) {
    if (!plugin.partsOf(kind->kind()).empty()) {
      kind->load(loading);
    }
  }
  const auto namesAnOption = [](const auto& part) {
    const TreeFile* skill = findFile(part.second.files, skillFileName);
    return skill != nullptr && skill->content.bytes().find("${user_config.") != std::string::npos;
  };
  if (!manifest && std::ranges::any_of(loading.files.parts, namesAnOption)) {
    loading.files.options = optionsOf(pluginOf(package).value_or(Plugin()).manifest);
  }
  return std::move(loading.files);
}

bool isAsLocked(const LockedPlugin& plugin, const Part& part, const PluginFiles& files) {
  const auto found = files.parts.find(part.key());
  if (found == files.parts.end()) {
    return false;
  }
  const LoadedPart& published = found->second;
  // A link shows the working copy, whatever that holds by now.
  if (!part.source || plugin.link) {
    return true;
  }
  if (published.source != part.source) {
    // Format 2 pinned a subagent without the keys that it loses.
    return part.kind == Part::Kind::Subagent &&
           treeDigest(withoutTriggers(published.files, LoadedAs::Subagent)) == part.source;
  }
  return std::ranges::all_of(part.builds.value_or(std::map<std::string, Digest>()), [&](const auto& build) {
    return !contains(part.agents, build.first) ||
           (published.builds.contains(build.first) &&
            treeDigest(published.builds.at(build.first)) == build.second);
  });
}

}  // namespace skills

#include <algorithm>
#include <array>

#include "client/sources/source.hpp"
#include "registry-schema/discovery/skill_places.hpp"
#include "registry-schema/plugins/foreign_plugins.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Discovery chooseAmong(const std::vector<FoundSkill>& listed, const std::vector<std::string>& wanted) {
  const bool wantsAll = wanted.empty() || contains(wanted, "*");
  Discovery discovery{.unmatched = wanted};
  std::erase(discovery.unmatched, "*");
  for (const FoundSkill& skill : listed) {
    const auto isNamed = [&](const std::string& name) {
      return equalsIgnoringCase(name, skill.name) || name == skill.folder.text() ||
             name == pathSelector(skill.path);
    };
    if (std::erase_if(discovery.unmatched, isNamed) > 0 || wantsAll) {
      discovery.skills.push_back(skill);
    }
    discovery.candidates.push_back(skill.name);
  }
  return discovery;
}

/// Judged by the usual places alone, since the manifest cannot be asked.
bool holdsMoreThanSkills(const Package& package) {
  constexpr std::array places{"commands", "agents", "hooks", ".mcp.json", ".lsp.json"};
  return std::ranges::any_of(
      places, [&](const char* place) { return package.tree->find(package.base / place) != nullptr; });
}

}  // namespace

Discovery discoverPackageSkills(const Package& package, DiscoveryOptions options) {
  if (package.listedSkills) {
    return chooseAmong(*package.listedSkills, options.wanted);
  }
  options.rootName = package.release.name;
  return package.plugin ? discoverPluginSkills(*package.tree, *package.plugin, options)
                        : discoverSkills(*package.tree, package.base, options);
}

std::optional<Plugin> pluginOf(const Package& package, const LockedPlugin* installed) {
  if (package.plugin || package.listedSkills) {
    return package.plugin;
  }
  try {
    if (auto plugin = readPlugin(*package.tree, package.base)) {
      return plugin;
    }
    const bool hasOthers = installed != nullptr &&
                           (installed->isIntact() || std::ranges::any_of(installed->parts, &Part::isPrompt));
    auto implied = impliedPluginOf(package);
    return implied &&
                   (hasOthers || implied->isOneFile || allSkillFolders(*package.tree, package.base).empty())
               ? implied
               : std::nullopt;
  } catch (const Error& error) {
    if (installed != nullptr &&
        (installed->parts.size() > installed->skills().size() || !installed->dependencies.empty())) {
      throw;
    }
    if (installed != nullptr && installed->parts.empty() && holdsMoreThanSkills(package)) {
      throw Error(error.code(), error.what(),
                  "correct the file, or ask its author to; to take one skill alone, add that skill's folder");
    }
    // Discovery has warned of the manifest, and the skills beside it still install.
    return std::nullopt;
  }
}

std::optional<Plugin> impliedPluginOf(const Package& package) {
  return impliedPlugin(*package.tree, package.base, package.release.name);
}

std::string pathSelector(const RelativePath& path) {
  return path.empty() ? "." : "./" + path.text();
}

Discovery discoverIn(const Package& package, const Environment& environment, std::vector<std::string> wanted,
                     bool fullDepth) {
  const auto internal = environment.get("INSTALL_INTERNAL_SKILLS");
  return discoverPackageSkills(package, {.wanted = std::move(wanted),
                                         .fullDepth = fullDepth,
                                         .includeInternal = internal == "1" || internal == "true"});
}

}  // namespace skills

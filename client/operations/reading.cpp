#include "client/operations/reading.hpp"

#include <fmt/format.h>

#include "client/parts/extras.hpp"
#include "registry-schema/skill_edits.hpp"
#include "registry-schema/skill_files.hpp"
#include "registry-schema/yaml.hpp"
#include "support/text/text.hpp"

namespace skills {

Package narrowToPlugin(Package package, const std::string& plugin, Reporter& reporter) {
  if (plugin.empty()) {
    return package;
  }
  std::vector<std::string> names;
  for (Plugin& found : findPlugins(*package.tree, package.base, reporter)) {
    if (equalsIgnoringCase(found.manifest.name, plugin)) {
      package.base = found.root;
      package.plugin = std::move(found);
      return package;
    }
    names.push_back(found.manifest.name);
  }
  const std::string source = package.release.source.text();
  throw Error(ExitCode::Refused, fmt::format("{} has no plugin named {}", source, plugin),
              fmt::format("{}`skills add {} --list` shows its plugins and skills", didYouMean(plugin, names),
                          shellQuote(source)));
}

std::optional<Plugin> pluginOf(const Package& package) {
  if (package.plugin || package.listedSkills) {
    return package.plugin;
  }
  try {
    return readPlugin(*package.tree, package.base);
  } catch (const Error&) {
    // Discovery has warned of the manifest, and the skills beside it still install.
    return std::nullopt;
  }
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

FileTree prepareSkill(FamilySkill& skill, FileTree files) {
  skill.sourceDigest = treeDigest(files);
  skill.mends = mendSkill(files);
  if (skill.renamed) {
    setFrontmatterKey(files, "name", yamlScalar(skill.folder.text()));
  }
  if (skill.manual) {
    keepToExplicitCalls(files);
  }
  const bool asPublished = skill.mends.empty() && !skill.renamed && !skill.manual;
  skill.digest = asPublished ? skill.sourceDigest : treeDigest(files);
  return files;
}

std::map<Digest, FileTree> readPinnedFiles(Session& session, const Family& family) {
  std::vector<RelativePath> paths;
  Demand demand{.extent = family.whole ? Demand::Extent::AllSkills : Demand::Extent::SomeSkills};
  for (const FamilySkill& skill : family.skills) {
    paths.push_back(skill.path);
    demand.skills.push_back(skill.path.text());
  }
  session.sources().expect(std::move(demand));
  const Package package = session.sources().restore(family.source, family.pin);

  std::map<Digest, FileTree> result;
  auto folders = collectFolders(*package.tree, paths);
  for (std::size_t index = 0; index < folders.size(); ++index) {
    if (const auto& failure = folders[index].failure) {
      throw failure->within(family.id);
    }
    if (!folders[index].files.empty()) {
      FamilySkill skill = family.skills[index];
      FileTree files = prepareSkill(skill, std::move(folders[index].files));
      result.emplace(*skill.digest, std::move(files));
    }
  }
  if (!family.prompts.empty() || !family.servers.empty()) {
    Reporter quiet;
    if (const auto plugin = pluginOf(narrowToPlugin(package, family.plugin, quiet))) {
      result.merge(readExtraFiles(family, *package.tree, *plugin,
                                  readPluginComponents(*package.tree, *plugin, quiet)));
    }
  }
  return result;
}

}  // namespace skills

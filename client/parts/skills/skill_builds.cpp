/// Skills that a source holds once for each agent, because each copy names its own path.
#include <algorithm>
#include <map>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/parts/skills/skill.hpp"
#include "registry-schema/discovery/skill_places.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/collections.hpp"
#include "support/files/file_moves.hpp"

namespace skills {

RelativePath buildFor(const Part& skill, std::string_view agent, SourceTree& source) {
  for (const std::string_view folder :
       {std::string_view(requireAgent(agent).projectFolder), std::string_view(".agents/skills")}) {
    const auto path = skill.builds && !folder.empty() ? buildOf(skill.path, folder) : std::nullopt;
    if (path && findSkillFile(source, *path) != nullptr) {
      return *path;
    }
  }
  return skill.path;
}

std::map<std::string, FileTree> loadBuilds(const Part& skill, const Digest& source, SourceTree& tree) {
  std::map<std::string, FileTree> builds;
  for (const std::string& agent : skill.agents) {
    if (const RelativePath path = buildFor(skill, agent, tree); path != skill.path) {
      if (FileTree files = collectFolder(tree, path).files; treeDigest(files) != source) {
        builds[agent] = std::move(files);
      }
    }
  }
  return builds;
}

std::vector<Placement> placementsOfBuilds(const Placement& whole, const PartOutput& output,
                                          const Scope& scope, const Environment& environment) {
  const std::map<std::string, Digest>& builds = output.forms;
  if (std::ranges::none_of(whole.agents, [&](const std::string& agent) { return builds.contains(agent); })) {
    return {whole};
  }
  std::vector<Placement> placements;
  // Agents that share a folder get the build of the first of them.
  std::map<Path, std::optional<Digest>> byFolder;
  for (const std::string& agent : whole.agents) {
    const Path folder = resolveLinks(destinationOf(agent, scope, environment).value_or("/"));
    const auto digest =
        byFolder.emplace(folder, builds.contains(agent) ? builds.at(agent) : whole.digest).first->second;
    Placement* placement = findIf(placements, [&](const Placement& each) { return each.digest == digest; });
    if (placement == nullptr) {
      placement = &placements.emplace_back(Placement{.name = whole.name,
                                                     .digest = digest,
                                                     .loadedAs = whole.loadedAs,
                                                     .sourceFolder = whole.sourceFolder});
    }
    placement->agents.push_back(agent);
    if (contains(whole.parked, agent)) {
      placement->parked.push_back(agent);
    }
  }
  return placements;
}

}  // namespace skills

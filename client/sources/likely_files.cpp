#include <algorithm>
#include <array>
#include <set>

#include "client/sources/provider.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using Folders = std::set<std::string, std::less<>>;

bool isSkillFile(const RelativePath& path) {
  return equalsIgnoringCase(path.fileName(), skillFileName);
}

bool isManifest(const RelativePath& path) {
  constexpr std::array<std::string_view, 5> names{"plugin.json", "marketplace.json", "skills-lock.json",
                                                  ".mcp.json", "mcp.json"};
  return contains(names, path.fileName());
}

bool liesInAny(std::string_view path, const Folders& folders) {
  for (std::size_t slash = path.find('/'); slash != std::string_view::npos;
       slash = path.find('/', slash + 1)) {
    if (folders.contains(path.substr(0, slash))) {
      return true;
    }
  }
  return folders.contains("");
}

Folders likelySkills(const GitTree& tree, const RelativePath& base, const Demand& demand) {
  if (demand.extent == Demand::Extent::AllFiles) {
    return {""};
  }
  const bool wantsAll = demand.extent == Demand::Extent::AllSkills && demand.skills.empty();
  Folders folders;
  for (const auto& [path, leaf] : tree.leaves()) {
    if (!isSkillFile(path) || !path.isWithin(base)) {
      continue;
    }
    const RelativePath folder = path.parent();
    const auto namesIt = [&](const std::string& name) {
      const auto named = RelativePath::parse(name);
      return name == "*" || named == folder || named == folder.relativeTo(base) ||
             equalsIgnoringCase(name, folder.fileName());
    };
    if (wantsAll || std::ranges::any_of(demand.skills, namesIt)) {
      folders.insert(folder.text());
    }
  }
  return folders;
}

}  // namespace

std::vector<RelativePath> likelyFiles(const GitTree& tree, const RelativePath& base, const Demand& demand) {
  const Folders skills = likelySkills(tree, base, demand);
  std::vector<RelativePath> paths;
  for (const auto& [path, leaf] : tree.leaves()) {
    const bool describesSkills = leaf.isLink || isManifest(path) || isSkillFile(path);
    if (path.isWithin(base) && (describesSkills || liesInAny(path.text(), skills))) {
      paths.push_back(path);
    }
  }
  return paths;
}

}  // namespace skills

#include <array>
#include <set>

#include "client/audit/paths.hpp"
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

/// Whether one of the folders that lead to `path` is listed, by its path or by its name.
bool liesInAny(std::string_view path, const Folders& folders, bool byName) {
  for (std::size_t start = 0, slash = path.find('/'); slash != std::string_view::npos;
       start = slash + 1, slash = path.find('/', start)) {
    if (folders.contains(path.substr(0, slash)) ||
        (byName && folders.contains(path.substr(start, slash - start)))) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::vector<RelativePath> likelyFiles(const GitTree& tree, const RelativePath& base, const Demand& demand) {
  Folders named;
  for (const std::string& name : demand.skills) {
    const RelativePath path = RelativePath::parse(name).value_or(base);
    named.insert({lowerAscii(path.text()), lowerAscii((base / path).text())});
  }
  const bool wantsAll = named.contains("*") || (demand.extent == Demand::Extent::AllSkills && named.empty());
  const auto isNamed = [&](const RelativePath& file) {
    return liesInAny(lowerAscii(file.text()), named, true);
  };
  Folders skills;
  for (const auto& [path, leaf] : tree.leaves()) {
    if (isSkillFile(path) && (wantsAll || isNamed(path) || (path.depth() == 1 && named.contains("")))) {
      skills.insert(path.parent().text());
    }
  }
  const bool takesAll = demand.extent == Demand::Extent::AllFiles || (base.empty() && skills.contains(""));
  std::vector<RelativePath> paths;
  for (const auto& [path, leaf] : tree.leaves()) {
    // A named plugin is often installed whole.
    if (path.isWithin(base) && (takesAll || leaf.isLink || isManifest(path) || isSkillFile(path) ||
                                liesInAny(path.text(), skills, false) || isNamed(path))) {
      paths.push_back(path);
    }
  }
  return paths;
}

}  // namespace skills

#include "client/sources/package.hpp"

#include <algorithm>

#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Discovery chooseAmong(const std::vector<FoundSkill>& listed, const std::vector<std::string>& wanted) {
  const bool wantsAll = wanted.empty() || contains(wanted, "*");
  Discovery discovery{.unmatched = wanted};
  std::erase(discovery.unmatched, "*");
  for (const FoundSkill& skill : listed) {
    const auto isNamed = [&](const std::string& name) {
      return equalsIgnoringCase(name, skill.name) || name == "./" + skill.path.text();
    };
    if (std::erase_if(discovery.unmatched, isNamed) > 0 || wantsAll) {
      discovery.skills.push_back(skill);
    }
    discovery.candidates.push_back(skill.name);
  }
  return discovery;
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

}  // namespace skills

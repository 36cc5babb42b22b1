#include "client/operations/agreement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "client/resolver/resolver.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool sameSkills(const ManifestEntry& entry, const Family& family) {
  if (!entry.skills || family.whole) {
    return !entry.skills && family.whole;
  }
  const auto isLocked = [&](const std::string& word) {
    return std::ranges::any_of(family.skills, [&](const auto& skill) { return namesSkill(word, skill); });
  };
  return std::ranges::all_of(*entry.skills, isLocked) &&
         std::ranges::all_of(family.skills, [&](const auto& skill) { return entry.wants(skill); });
}

bool sameNames(const ManifestEntry& entry, const Family& family) {
  return std::ranges::all_of(family.skills, [&](const FamilySkill& skill) {
    const auto* rename =
        findIf(entry.renames, [&](const auto& each) { return namesSkill(each.first, skill); });
    return rename == nullptr ? !skill.renamed : rename->second == skill.folder.text();
  });
}

}  // namespace

const Family* familyFor(const Workspace& workspace, const ManifestEntry& entry) {
  return findIf(workspace.families(), [&](const Family& family) {
    return family.keeper == Family::Keeper::Us && entry.describes(family);
  });
}

std::vector<std::string> agentsOf(const Workspace& workspace, const ManifestEntry& entry) {
  Session& session = workspace.session();
  try {
    return expandAgents(entry.agents.empty() ? session.manifest()->defaultAgents() : entry.agents,
                        workspace.scope(), session.environment);
  } catch (const Error& error) {
    throw Error(ExitCode::Failed, fmt::format("skills.json: {}", error.what()), error.hint());
  }
}

std::string differenceBetween(const Workspace& workspace, const ManifestEntry& entry, const Family& family) {
  if (!family.direct) {
    return "is locked only as a dependency";
  }
  if (entry.source.range != family.source.range || !rangeAllows(entry.source.range, family.pin.version) ||
      entry.source.ref != family.source.ref) {
    return "is locked for another version";
  }
  if (!sameSkills(entry, family) || !sameNames(entry, family) || entry.fullDepth != family.fullDepth) {
    return "is locked with other skills";
  }
  if (const auto agents = agentsOf(workspace, entry);
      !agents.empty() && !family.agents.empty() && agents != family.agents) {
    return "is locked for other agents";
  }
  if (!std::ranges::is_permutation(entry.servers, family.servers, {}, {}, &FamilyServer::name)) {
    return "is locked with other MCP servers";
  }
  return {};
}

std::vector<std::string> findDisagreements(const Workspace& workspace) {
  const Manifest* manifest = workspace.session().manifest();
  std::vector<std::string> found;
  if (manifest == nullptr) {
    return found;
  }
  for (const ManifestEntry& entry : manifest->entries()) {
    const Family* family = workspace.hasLock() ? familyFor(workspace, entry) : nullptr;
    const std::string difference =
        family == nullptr ? "is not in skills.lock" : differenceBetween(workspace, entry, *family);
    if (!difference.empty()) {
      found.push_back(fmt::format("{} of skills.json {}", entry.key, difference));
    }
  }
  for (const Family& family : workspace.families()) {
    const auto isAbout = [&](const ManifestEntry& entry) { return entry.describes(family); };
    if (family.keeper == Family::Keeper::Us && family.direct &&
        std::ranges::none_of(manifest->entries(), isAbout)) {
      found.push_back(fmt::format("{} is locked, but skills.json does not ask for it", family.id));
    }
    for (const Dependency& requirement : family.dependencies) {
      const Family* dependency = workspace.find(familyId(requirement));
      if (dependency == nullptr || !rangeAllows(requirement.range, dependency->pin.version)) {
        found.push_back(fmt::format("{} needs {}, which the lock does not give", family.id,
                                    trim(familyId(requirement) + " " + requirement.range)));
      }
    }
  }
  return found;
}

}  // namespace skills

#include "client/agents/destinations.hpp"
#include "client/workspace/other_tools/foreign_skill.hpp"
#include "support/collections.hpp"

namespace skills {

ScopeSurvey::ScopeSurvey(const Scope& scope, const Environment& environment)
    : scope_(scope), environment_(environment) {
  for (const Agent& agent : agentTable()) {
    if (const auto path = destinationOf(agent.key, scope, environment)) {
      Destination& destination = destinations_[path->string()];
      destination.path = *path;
      destination.agents.push_back(&agent);
      destination.mayHoldOriginals = scope.isProject() && !agent.projectFolder.starts_with('.');
    }
  }
  for (const auto& [path, destination] : destinations_) {
    // A folder that cannot be read is reported by whatever needs to write there.
    for (const FolderEntry& entry : listFolderIfReadable(destination.path)) {
      if (entry.kind == FileKind::Link || entry.kind == FileKind::Folder) {
        holders_[entry.name].push_back({&destination, entry.kind == FileKind::Link});
      }
    }
  }
}

std::map<std::string, Path> ScopeSurvey::realFolders(const std::set<std::string>& except) {
  std::map<std::string, Path> folders;
  for (const auto& [name, holders] : holders_) {
    const auto isCopy = [&](const Holder& holder) {
      return !holder.isLink && takesInstalls(*holder.destination);
    };
    if (const Holder* copy = except.contains(name) ? nullptr : findIf(holders, isCopy)) {
      folders.emplace(name, copy->destination->path / name);
    }
  }
  return folders;
}

ScopeSurvey::Copies ScopeSurvey::copiesOf(const ForeignSkill& foreign) {
  Copies found;
  for (const Holder& holder : holders_[foreign.skill.name]) {
    if (wasInstalled(holder, foreign)) {
      append(found.agents, readersOf(*holder.destination));
      found.copies += holder.isLink ? 0 : 1;
    }
  }
  return found;
}

const std::vector<std::string>& ScopeSurvey::detectedReaders(const Destination& destination) {
  const auto [known, isNew] = detected_.try_emplace(&destination);
  for (const Agent* agent : destination.agents) {
    if (isNew && isAgentDetected(*agent, scope_, environment_)) {
      known->second.emplace_back(agent->key);
    }
  }
  return known->second;
}

bool ScopeSurvey::takesInstalls(const Destination& destination) {
  return !destination.mayHoldOriginals || !detectedReaders(destination).empty();
}

bool ScopeSurvey::wasInstalled(const Holder& holder, const ForeignSkill& foreign) {
  const Path parent = realPath(holder.destination->path);
  const Path place = parent / foreign.skill.name;
  if (holder.isLink) {
    const Path target = (parent / readLink(place)).normal();
    return realPath(target.parent()) / target.fileName() ==
               realPath(scope_.root / ".agents/skills") / place.fileName() ||
           (!foreign.package.empty() && contains(target.parts(), "node_modules"));
  }
  if (foreign.source.kind->linkable) {
    const Path source = realPath(foreign.source.location);
    if (isWithin(source, parent) || (holder.destination->mayHoldOriginals && isWithin(place, source))) {
      return false;
    }
  }
  return takesInstalls(*holder.destination);
}

/// For a shared folder, the agents on this machine are the best guess.
std::vector<std::string> ScopeSurvey::readersOf(const Destination& destination) {
  if (!detectedReaders(destination).empty()) {
    return detectedReaders(destination);
  }
  const std::vector<std::string> pair = defaultAgentPair(scope_);
  const auto* usual =
      findIf(destination.agents, [&](const Agent* agent) { return contains(pair, agent->key); });
  return {std::string((usual != nullptr ? *usual : destination.agents.front())->key)};
}

}  // namespace skills

#include "client/usage/holdings.hpp"

#include "client/agents/destinations.hpp"
#include "client/parts/part_kind.hpp"
#include "support/collections.hpp"

namespace skills {

Holdings::Holdings(Session& session, const std::vector<Scope>& scopes) {
  for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
    const Workspace& workspace =
        workspaces_.emplace_front(session, *scope, Installer::Access::Read, Workspace::Conflicts::Accept);
    for (const LockedPlugin& plugin : workspace.plugins()) {
      add(workspace, plugin);
    }
  }
}

void Holdings::add(const Workspace& workspace, const LockedPlugin& plugin) {
  const Environment& environment = workspace.session().environment;
  std::map<std::string, std::optional<Path>> folders;
  const auto folderOf = [&](const std::string& agent) {
    const auto [known, isNew] = folders.try_emplace(agent);
    return isNew ? known->second = destinationOf(agent, workspace.scope(), environment) : known->second;
  };
  for (const Part& part : plugin.parts) {
    if (!part.isSkill() && !part.isPrompt()) {
      continue;
    }
    for (const std::string& agent : part.isSkill() ? part.agents : plugin.agents) {
      const std::optional<Path> folder = folderOf(agent);
      if (folder && loadsIntact(plugin, agent) && plugin.files() != nullptr) {
        const Path root = *folder / plugin.files()->name;
        const SeenSkill prompt{.kind = part.kind, .name = plugin.files()->name + ":" + callNameOf(part)};
        const std::string inside = !part.isSkill() ? prompt.label()
                                   : part.path.isWithin(plugin.files()->path)
                                       ? part.path.relativeTo(plugin.files()->path).text()
                                       : part.name;
        byPlace_[inside.empty() ? root : root / inside] = {&plugin, &part};
      } else if (folder && part.isSkill()) {
        byPlace_[*folder / part.name] = {&plugin, &part};
      }
    }
    for (const Placement& placement :
         part.isPrompt() ? workspace.layOut(plugin, part).placements : std::vector<Placement>()) {
      byPlace_[placement.path] = {&plugin, &part};
    }
  }
}

Named Holdings::holderOf(const SeenSkill& entry) const {
  const bool isInside = !entry.plugin.empty() && entry.kind != Part::Kind::Skill;
  auto found = byPlace_.find(isInside ? entry.root / entry.label() : entry.path);
  if (found == byPlace_.end() && !byPlace_.empty()) {
    found = byPlace_.find(realPath(entry.path));
  }
  return found == byPlace_.end() ? Named() : found->second;
}

}  // namespace skills

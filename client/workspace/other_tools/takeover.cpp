#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "client/agents/agent_table.hpp"
#include "client/model/step.hpp"
#include "client/sources/peer.hpp"
#include "client/sources/source.hpp"
#include "client/workspace/other_tools/foreign_skill.hpp"
#include "client/workspace/other_tools/other_tools.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

class Takeover {
 public:
  Takeover(const Scope& scope, const Environment& environment, const std::vector<LockedPlugin>& ours,
           Reporter& reporter)
      : scope_(scope),
        environment_(environment),
        ours_(ours),
        reporter_(reporter),
        projectRoot_(scope.projectRoot()),
        survey_(scope, environment) {
    for (const LockedPlugin& plugin : ours) {
      for (const Part& skill : plugin.skills()) {
        claimed_.insert(skill.name);
        // The peer files a name without ASCII under another folder than we do.
        if (!SkillName::slug(skill.publishedName)) {
          claimed_.insert(skill.publishedName);
        }
      }
    }
  }

  std::vector<LockedPlugin> run() {
    despiteFaults("the skills that it lists are not managed until it is mended", [&] { readLock(); });
    for (const auto& [name, folder] : survey_.realFolders(claimed_)) {
      readMarks(folder);
    }
    std::vector<LockedPlugin> plugins;
    plugins.reserve(plugins_.size());
    for (auto& [id, plugin] : plugins_) {
      plugin.sortParts();
      sortAgents(plugin.agents);
      plugins.push_back(std::move(plugin));
    }
    return plugins;
  }

 private:
  template <typename Step>
  void despiteFaults(std::string_view consequence, Step step) {
    try {
      step();
    } catch (const Error& error) {
      reporter_.warn(fmt::format("{}; {}", error.what(), consequence));
    }
  }

  void readLock() {
    const Json lock = readPeerLock(scope_, environment_);
    if (lock.is_null()) {
      return;
    }
    const JsonOrigin origin{environment_.display(peerLockPath(scope_, environment_).value_or(Path()))};
    for (const auto& member : JsonReader(lock, origin).membersAt("skills")) {
      if (!claimed_.contains(member.first) && !claimed_.contains(peerFolderOf(member.first))) {
        despiteFaults(
            fmt::format("the entry `{}` of {} was skipped", printableLine(member.first), origin.name),
            [&] { adopt(readPeerEntry(member.first, member.second, scope_.root, environment_)); });
      }
    }
  }

  void readMarks(const Path& folder) {
    despiteFaults(fmt::format("{} is not managed", environment_.display(folder)), [&] {
      if (auto foreign = readGhMarks(folder, environment_)) {
        adopt(std::move(*foreign));
      }
    });
  }

  void adopt(ForeignSkill foreign) {
    Part& skill = foreign.skill;
    const auto [agents, copies] = survey_.copiesOf(foreign);
    skill.agents = agents;
    std::ranges::copy_if(foreign.subagents, std::back_inserter(skill.agents),
                         [](const std::string& key) { return findAgent(key) != nullptr; });
    if (skill.agents.empty()) {
      const bool sharedFolderTaken = statusOf(scope_.root / ".agents/skills" / skill.name).exists();
      if (projectRoot_.empty() || !foreign.package.empty() || sharedFolderTaken) {
        return;
      }
      skill.agents = {"universal"};
    }
    sortAgents(skill.agents);
    claimed_.insert(skill.name);
    LockedPlugin& plugin = pluginOf(foreign);
    plugin.copy = plugin.copy || (projectRoot_.empty() && copies > 1);
    plugin.link = !foreign.package.empty() && foreign.source.kind->local && copies == 0;
    append(plugin.agents, skill.agents);
    plugin.parts.push_back(std::move(skill));
  }

  LockedPlugin& pluginOf(ForeignSkill& foreign) {
    const Owner owner = foreign.package.empty() ? Owner::OtherTool : Owner::Sync;
    Source& source = foreign.source;
    std::string id = pluginId(source, {}, projectRoot_);
    const auto known = plugins_.find(id);
    const LockedPlugin* namesake =
        known != plugins_.end() ? &known->second
                                : findIf(ours_, [&](const LockedPlugin& plugin) { return plugin.id == id; });
    // A plugin follows one ref, so a skill that follows another becomes a plugin of its own.
    if (namesake != nullptr && source.kind->hasRefs &&
        (namesake->source.ref != source.ref || (namesake->owner == Owner::Sync) != (owner == Owner::Sync))) {
      source.subpath = foreign.skill.path.text();
      id = pluginId(source, {}, projectRoot_);
    }
    const bool isPackage = owner == Owner::Sync && source.kind->local;
    return plugins_
        .try_emplace(id, LockedPlugin{.id = id,
                                      .name = isPackage ? foreign.package : id,
                                      .source = source,
                                      .pin = {.version = foreign.version},
                                      .trust = source.kind->trust,
                                      .owner = owner,
                                      .package = foreign.package})
        .first->second;
  }

  const Scope& scope_;
  const Environment& environment_;
  const std::vector<LockedPlugin>& ours_;
  Reporter& reporter_;
  Path projectRoot_;
  ScopeSurvey survey_;
  std::set<std::string> claimed_;
  std::map<std::string, LockedPlugin> plugins_;
};

/// Another tool's lock has no digest of ours, but its own hash can still tell which files it installed: those
/// on disk, or those that upstream still has. Then an unedited skill needs no backup, and edits can be
/// merged.
std::optional<Digest> digestByPeerHash(Workspace& workspace, const LockedPlugin& plugin, const Part& skill,
                                       const LockedPlugin* wanted, const FileStore& store) {
  for (const PlaceReport& place : workspace.inspect(plugin, skill)) {
    if (place.state == PlaceReport::State::Intact) {
      FileTree files = workspace.installer().filesAt(place.path);
      const Digest digest = treeDigest(files);
      if (peerHashOf(*openMemoryTree(std::move(files)), {}) == skill.peerHash) {
        return digest;
      }
    }
  }
  const Part* upstream = wanted == nullptr ? nullptr : wanted->findSkill(skill.name);
  const auto files = upstream != nullptr && upstream->source ? store.find(*upstream->source) : nullptr;
  if (!files || upstream->peerHash != skill.peerHash ||
      wanted->outputOf(*upstream).installedForm() != upstream->source) {
    return std::nullopt;
  }
  // `npx skills` leaves these files out, which would look as if the user had deleted them.
  const auto isLeftOut = [](const auto& file) { return file.first.fileName() == "metadata.json"; };
  return std::ranges::any_of(*files, isLeftOut) ? std::nullopt : upstream->source;
}

}  // namespace

std::vector<LockedPlugin> otherToolsPlugins(const Scope& scope, const Environment& environment,
                                            const std::vector<LockedPlugin>& ours, Reporter& reporter) {
  if (scope.kind == Scope::Kind::Directory) {
    return {};
  }
  return Takeover(scope, environment, ours, reporter).run();
}

void claimPlugin(Workspace& workspace, const LockedPlugin& plugin, const LockedPlugin* wanted,
                 const FileStore& files) {
  Installation installation = workspace.layOut(plugin);
  for (std::size_t index = 0; index < plugin.skills().size(); ++index) {
    const Part& skill = plugin.skills()[index];
    const Part* after = wanted == nullptr ? nullptr : wanted->findSkill(skill.name);
    const bool staysUnpinned = after != nullptr && !after->source;
    if (!skill.source && !plugin.link && !skill.peerHash.empty() && !staysUnpinned) {
      installation.placements[index].digest = digestByPeerHash(workspace, plugin, skill, wanted, files);
    }
  }
  workspace.installer().assume({installation});
}

}  // namespace skills

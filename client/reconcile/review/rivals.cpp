#include "client/reconcile/review/rivals.hpp"

#include <fmt/format.h>

#include "client/agents/destinations.hpp"
#include "client/agents/host_plugins.hpp"
#include "client/installer/records/storage.hpp"
#include "client/parts/part_kind.hpp"
#include "registry-schema/plugins/plugin_files.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/files/files.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr const char* rivalsAgent = "claude-code";

class RivalFinder {
 public:
  RivalFinder(Workspace& workspace, const FileLookup& lookUp) : workspace_(workspace), lookUp_(lookUp) {}

  std::vector<Rival> rivals;

  void add(const LockedPlugin& plugin) {
    for (const Part& part : plugin.parts) {
      const bool isLoaded =
          part.isSkill() ? !plugin.isIntact() && contains(part.agents, rivalsAgent)
                         : part.isPluginFolder() && plugin.isIntact() && contains(plugin.agents, rivalsAgent);
      if (!isLoaded || contains(part.disabled, rivalsAgent)) {
        continue;
      }
      if (const HostInstall* install = part.isSkill() ? nullptr : hostInstallOf(part.name)) {
        note(plugin, part, fmt::format("/plugin has {} installed, even disabled", install->id()),
             fmt::format("run `{}`", uninstallCommandOf(*install)));
      } else if (workspace_.scope().isProject() && isBeatenAtHome(plugin, part)) {
        note(plugin, part, environment_.display(home_ / part.name) + " has the same name", cureAtHome(part));
      }
    }
  }

 private:
  void note(const LockedPlugin& plugin, const Part& part, const std::string& cause, std::string hint) {
    rivals.push_back(
        {requireDestination(rivalsAgent, workspace_.scope(), environment_) / part.name,
         {ExitCode::Refused,
          fmt::format("Claude Code does not load {} while {}",
                      part.isSkill() ? fmt::format("the skill {} of {}", part.name, plugin.id) : plugin.id,
                      cause),
          std::move(hint)}});
  }

  const HostInstall* hostInstallOf(const std::string& name) {
    try {
      installs_ = installs_ ? std::move(*installs_) : hostInstalls(environment_);
    } catch (const Error&) {
      installs_.emplace();  // `doctor` and `list -a` say that this cannot be read.
    }
    return findIf(*installs_, [&](const HostInstall& each) {
      return each.name == name && (each.project.empty() || realPath(each.project) == workspace_.scope().root);
    });
  }

  bool isBeatenAtHome(const LockedPlugin& plugin, const Part& part) const {
    const Path theirs = home_ / part.name / (part.isSkill() ? skillFileName : claudeManifestPath);
    if (findNamed(atHome_, part.name) == nullptr || kindIfReachable(theirs) != FileKind::File ||
        realPath(home_) == realPath(requireDestination(rivalsAgent, workspace_.scope(), environment_))) {
      return false;
    }
    const auto form = part.isSkill() ? plugin.outputOf(part).installedForm() : std::nullopt;
    const auto files = form ? lookUp_(*form) : nullptr;
    const TreeFile* ours = files ? findFile(*files, skillFileName) : nullptr;
    return !part.isSkill() || (ours != nullptr && ours->content.bytes() != readFile(theirs));
  }

  std::string cureAtHome(const Part& part) {
    if (!recordsAtHome_) {
      recordsAtHome_ =
          loadRecords({environment_, globalScope(environment_)}, false, workspace_.session().user).records;
    }
    for (const Installation& record : recordsAtHome_->plugins) {
      const Placement* theirs = findNamed(record.placements, kindOf(part).label(part));
      if (theirs != nullptr && (!part.isSkill() || contains(theirs->agents, rivalsAgent))) {
        return fmt::format("run `skills remove {}{} -g -a {}`", part.isSkill() ? "-s " : "",
                           shellQuote(part.isSkill() ? part.name : record.id), rivalsAgent);
      }
    }
    return "move that folder away";
  }

  Workspace& workspace_;
  const FileLookup& lookUp_;
  const Environment& environment_ = workspace_.session().environment;
  Path home_ = requireDestination(rivalsAgent, globalScope(environment_), environment_);
  std::vector<FolderEntry> atHome_ = listFolderIfReadable(home_);
  std::optional<std::vector<HostInstall>> installs_;
  std::optional<Records> recordsAtHome_;
};

}  // namespace

std::vector<Rival> findRivals(Workspace& workspace, const std::vector<const LockedPlugin*>& plugins,
                              const FileLookup& lookUp) {
  if (plugins.empty() || workspace.scope().kind == Scope::Kind::Directory) {
    return {};
  }
  RivalFinder finder(workspace, lookUp);
  for (const LockedPlugin* plugin : plugins) {
    if (plugin->owner != Owner::OtherTool && plugin->owner != Owner::Global) {
      finder.add(*plugin);
    }
  }
  return std::move(finder.rivals);
}

}  // namespace skills

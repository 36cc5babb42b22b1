#include "client/reconcile/select/move.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "client/agents/agent_settings.hpp"
#include "client/agents/destinations.hpp"
#include "client/reconcile/select/select.hpp"
#include "registry-schema/plugins/plugin_files.hpp"
#include "support/collections.hpp"
#include "support/files/file_moves.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Json manifestOf(const HostInstall& install) {
  return readSettingsFile({.file = install.folder / claudeManifestPath});
}

/// What Claude Code calls our copy.
std::string idOfOurs(const HostInstall& install) {
  const Json manifest = manifestOf(install);
  const Json& name = memberAt(manifest, {"name"});
  return (name.is_string() ? name.get<std::string>() : install.name) + "@skills-dir";
}

class MoveSelector {
 public:
  MoveSelector(const Workspace& workspace, const std::vector<HostInstall>& installs, Request& request)
      : workspace_(workspace), installs_(installs), request_(request) {}

  /// A plugin of one scope can be switched or configured in the other's files.
  void carrySettings(const HostInstall& install) {
    for (const std::optional<Setting>& file : {shared_, private_}) {
      const Json document = file ? readSettingsFile(*file) : Json();
      for (const std::string key : {"enabledPlugins", "pluginConfigs"}) {
        const Json& value = memberAt(document, {key, install.id()});
        const bool isOurOwnSwitch = key == "enabledPlugins" && getsACopy(install) && file == homeOf(install);
        if (file && !value.is_null() && !isOurOwnSwitch) {
          request_.movedSettings.value().push_back({.label = fmt::format("{} of {}", key, install.name),
                                                    .file = file->file,
                                                    .syntax = file->syntax,
                                                    .keys = {key, idOfOurs(install)},
                                                    .value = compactJson(value)});
        }
      }
    }
  }

  /// Where the team or the home folder has the plugin, the user's own install in a project is only a switch.
  bool getsACopy(const HostInstall& install) const {
    const auto coversIt = [&](const HostInstall& other) {
      return other.id() == install.id() && !other.isLocal;
    };
    return install.project.empty() == workspace_.scope().isGlobal() &&
           !(install.isLocal && std::ranges::any_of(installs_, coversIt));
  }

  Selection selectionFor(const HostInstall& install, const std::vector<std::string>& agents) {
    const Json settings = readSettingsFile(homeOf(install).value());
    const Json& isOn = memberAt(settings, {"enabledPlugins", install.id()});
    Selection selection{.source = sourceOf({.name = install.name, .marketplace = install.marketplace}),
                        .agents = agents,
                        .layout = PluginLayout::Intact,
                        .isPersonal = install.isLocal,
                        .startsOff = isOn.is_null() || isOn == false,
                        .hooks = workspace_.session().policy().barsHooks().empty()};
    if (selection.startsOff) {
      selection.notes.emplace_back("it is disabled, as it is in Claude Code");
    }
    try {
      for (const McpServer& server : serversOf(previewOf(workspace_.session(), selection))) {
        if (server.problem.empty()) {
          selection.servers.push_back(server.name);
        }
      }
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("cannot move {}: {}", install.id(), error.what()),
                  fmt::format("`--except {}` leaves it with Claude Code; or {}", shellQuote(install.id()),
                              error.hint()));
    }
    const Json manifest = manifestOf(install);
    for (const auto& [name, option] : memberAt(manifest, {"userConfig"}).items()) {
      if (memberAt(option, {"sensitive"}) == true) {
        request_.warnings.push_back(fmt::format(
            "the secret option {} of {} does not move; enter it again in /plugin", name, install.name));
      }
    }
    return selection;
  }

 private:
  const std::optional<Setting>& homeOf(const HostInstall& install) const {
    return install.isLocal ? private_ : shared_;
  }

  const Workspace& workspace_;
  const std::vector<HostInstall>& installs_;
  Request& request_;
  const AgentFiles& files_ = requireAgent("claude-code").settings;
  std::optional<Setting> shared_ = files_.locate(workspace_.scope(), workspace_.session().environment);
  std::optional<Setting> private_ =
      files_.locatePrivate(workspace_.scope(), workspace_.session().environment);
};

}  // namespace

std::string moveCommandFor(const HostInstall& install) {
  return "skills add --from claude-code " +
         (install.project.empty() ? "-g" : "-C " + shellQuote(install.project.string()));
}

Request selectMove(const Workspace& workspace, const std::vector<HostInstall>& installs,
                   const std::vector<std::string>& agents) {
  Request request{
      .summary = "add --from claude-code", .edits = Edits::Replace, .movedSettings = std::vector<Setting>()};
  MoveSelector selector(workspace, installs, request);
  std::vector<Selection> selections;
  for (const HostInstall& install : installs) {
    selector.carrySettings(install);
    if (selector.getsACopy(install)) {
      selections.push_back(selector.selectionFor(install, agents));
    }
  }
  if (!selections.empty()) {
    selectAdditions(workspace, selections, request);
  }
  request.isPersonal =
      workspace.scope().isProject() && std::ranges::all_of(selections, &Selection::isPersonal) &&
      std::ranges::all_of(request.movedSettings.value(),
                          [](const Setting& each) { return each.file.stem().ends_with(".local"); });
  request.agreement = {};
  return request;
}

void copyStoredData(const HostInstall& install, const Environment& environment) {
  const auto folderOf = [&](std::string id) {
    std::ranges::replace_if(
        id, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, '-');
    return hostPluginsFolder(environment) / "data" / id;
  };
  const Path ours = folderOf(idOfOurs(install));
  if (!listFolder(folderOf(install.id())).empty() && listFolder(ours).empty()) {
    removeFolderIfEmpty(ours);
    copyEntry(folderOf(install.id()), ours);
  }
}

}  // namespace skills

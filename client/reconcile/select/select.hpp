#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/reconcile/target.hpp"
#include "client/workspace/naming.hpp"
#include "client/workspace/workspace.hpp"

namespace skills {

/// What each command asks of `reconcile`.

/// The agents for a command that names none: the project's defaults, the user's, the agent that runs this
/// program, those detected, or the usual pair. Empty in a `--dir` scope.
std::vector<std::string> defaultAgentsFor(const Workspace& workspace);
/// The ids of the plugins that the machine's policy requires of the global scope, and that it lacks.
std::vector<std::string> missingRequired(const Workspace& workspace);
/// Has a request of `install` bring each required plugin, whole and on.
void selectRequired(const Workspace& workspace, Request& request);
/// Those agents or, unless the project has settled them, what the user makes of them. Asks at most once.
class AgentChoice {
 public:
  explicit AgentChoice(const Workspace& workspace) : workspace_(workspace) {}

  const std::vector<std::string>& agents();

 private:
  const Workspace& workspace_;
  std::optional<std::vector<std::string>> agents_;
};

/// The installed plugin that `selection` is about, or null.
const LockedPlugin* installedFor(const Workspace& workspace, const Selection& selection);

/// The package that shows what a source offers: the newest release in its range that may be installed.
Package previewOf(Session& session, const Selection& selection);

std::vector<McpServer> serversOf(const Package& package);

/// Decides which skills and servers each selection is for. One that names nothing takes all, or what the user
/// ticks. Named skills go to the sources that have them, and a selection that is left with nothing is
/// removed. Returns the names that no source has, and throws `Refused` if that is all of them.
std::vector<std::string> settleContent(const Workspace& workspace, std::vector<Selection>& selections);

/// Completes what a command line asks of each source, and adds it to the request. The `agents` are as typed,
/// and "*" among the `skills` is all. Puts what is left open to the user, if the session may ask.
/// Returns the named skills that no source has. At least one other matched.
std::vector<std::string> selectAdditions(const Workspace& workspace, std::vector<Selection> selections,
                                         Request& request);

/// Wants of a project what its lock says, and resolves only what the manifest changed. A frozen request
/// throws `Refused` instead.
void selectProject(Workspace& workspace, Request& request);

/// Wants each plugin that the workspace's choice of profiles turns on or off.
std::vector<Selection> selectProfiles(Workspace& workspace);
/// Wants what the locks say of each plugin that the disk does not have so. The others cost no contact.
std::vector<Selection> selectCatchUp(Workspace& workspace);

/// Asks for the newest release of each of `plugins`, in its range or on its ref, or past its range if
/// `latest`. Files that are behind the lock catch up with it, whether or not there is a newer release.
std::vector<Selection> selectUpdates(const Workspace& workspace,
                                     const std::vector<const LockedPlugin*>& plugins, bool latest,
                                     Edits edits, const Agreement& agreement = {});

/// Asks again for each plugin of which the disk has lost something, and with `Edits::Restore` for each that
/// was edited.
std::vector<Selection> selectRepairs(Workspace& workspace, Edits edits);

/// Takes out the named plugins and parts, for `agents` or, if that is empty, for all. Needs neither the
/// network nor the cache. Dependencies go with their last dependant.
void selectRemovals(const Workspace& workspace, const std::vector<Named>& named,
                    const std::vector<std::string>& agents, Request& request);

/// Throws `Refused` if none of `agents` has what was named.
void requireInstalledFor(const Workspace& workspace, const Named& named,
                         const std::vector<std::string>& agents);

/// Asks for the plugin with a patch that also holds the edits of what is named, and the added `files`. Throws
/// `Refused` for an edit that no patch of its source can hold.
void selectPatch(Workspace& workspace, const Named& named, const std::vector<std::string>& files,
                 Request& request);
/// Asks for it without its patch or, if a skill is named, without that skill's share of it.
void selectUnpatch(Workspace& workspace, const Named& named, Request& request);

struct SwitchRequest {
  bool enable = false;
  /// Leaves the skills and commands on, but keeps them to explicit calls.
  bool manual = false;
  /// Plugins, sources, skills or "PLUGIN:PART", and globs of those.
  std::vector<std::string> names;
  /// Skills, even where a plugin has that name.
  std::vector<std::string> skills;
  /// Empty means all that each skill is installed for.
  std::vector<std::string> agents;
};

/// Throws `Refused` for a name that is not installed, or a switch that would take the skill from an agent
/// that was not named. In a project, a name that only the global scope has is switched for that project
/// alone, and leaves `switches`.
void selectSwitches(Workspace& workspace, SwitchRequest& switches, Request& request);

/// The same for what is already looked up. It adds to what the request has for those plugins.
void switchNamed(Workspace& workspace, std::vector<Named> all, const SwitchRequest& switches,
                 Request& request);
/// Switches plugins of the global scope, or their parts, for one project alone.
void switchInProject(const Workspace& project, const std::vector<Named>& named, const SwitchRequest& switches,
                     Request& request);
/// The selection of the request that keeps `plugin`, which is added if there is none.
Selection& keptIn(Request& request, const LockedPlugin& plugin);
/// Switches what is named for this user alone. Returns those of `named` that are this user's own plugins,
/// which need no such layer.
std::vector<Named> selectPersonalSwitches(Workspace& workspace, const std::vector<Named>& named,
                                          const SwitchRequest& switches, Request& request);

/// For after the change: a sentence for each agent whose other settings overrule what was asked.
std::vector<std::string> overruledSwitches(const Workspace& workspace, const SwitchRequest& request);

struct SyncOptions {
  std::vector<std::string> agents;
  /// Globs over "package" or "package#skill".
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  bool copy = false;
  bool hooks = false;
  bool workspaces = false;
  bool cleanUp = true;
  bool remote = true;
};

/// Makes the plugins that sync keeps match the project's package.json, and touches no other skill. Returns
/// why a source could not be read: what came from it stays as it is.
std::vector<Error> selectPackages(Workspace& workspace, const SyncOptions& options, Request& request);

}  // namespace skills

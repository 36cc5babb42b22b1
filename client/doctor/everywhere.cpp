#include "client/doctor/checks.hpp"
#include "client/doctor/doctor.hpp"
#include "client/installer/records/storage.hpp"
#include "client/reconcile/recall.hpp"
#include "client/workspace/origin.hpp"
#include "client/workspace/quiet_session.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

PluginStanding standingOf(Workspace& workspace, const LockedPlugin& plugin) {
  Session& session = workspace.session();
  PluginStanding standing{workspace.scope(), plugin.id, plugin.revision(), isWithinReach(workspace, plugin)};
  if (const auto bar = findBar(workspace, plugin)) {
    standing.barred = bar->what();
  }
  const RevocationStatus status = revocationStatusOf(session, plugin, true);
  standing.revoked = status.reason;
  standing.isChecked = status.checkedOnline;
  return standing;
}

}  // namespace

MachineSurvey surveyMachine(Session& session) {
  MachineSurvey survey;
  for (const Scope& scope : recordedScopes(session.environment)) {
    try {
      Environment environment = session.environment;
      environment.workingFolder = scope.root;
      QuietSession quiet(environment, session.user);
      quiet.offline = session.offline;
      quiet.isRecalling = true;
      Workspace workspace(quiet, scope, Installer::Access::Read);
      quiet.sources().prefetch(signedSourcesOf(workspace));
      for (const LockedPlugin* plugin : pluginsOnDisk(workspace)) {
        survey.plugins.push_back(standingOf(workspace, *plugin));
      }
    } catch (const Error& error) {
      survey.failures.push_back(error.within(scope.root.string()));
    }
  }
  return survey;
}

}  // namespace skills

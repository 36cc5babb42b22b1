#include <fmt/format.h>

#include <algorithm>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/sources/source.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::vector<std::string> requiredIn(const Workspace& workspace) {
  return workspace.scope().isGlobal() ? workspace.session().machinePolicy().requiredPlugins()
                                      : std::vector<std::string>();
}

/// No setting of the user's can leave out an agent that the machine has.
std::vector<std::string> agentsOfRequired(const Workspace& workspace, const LockedPlugin* installed) {
  std::vector<std::string> agents = detectedAgents(workspace.scope(), workspace.session().environment);
  append(agents, installed != nullptr ? installed->agents : defaultAgentsFor(workspace));
  sortAgents(agents);
  return agents;
}

bool lacksAnAgent(const Workspace& workspace, const LockedPlugin& installed) {
  return agentsOfRequired(workspace, &installed).size() > installed.agents.size();
}

}  // namespace

std::vector<std::string> missingRequired(const Workspace& workspace) {
  return filtered(requiredIn(workspace), [&](const std::string& id) {
    return workspace.find(id) == nullptr || lacksAnAgent(workspace, *workspace.find(id));
  });
}

void selectRequired(const Workspace& workspace, Request& request) {
  if (const auto missing = missingRequired(workspace); request.frozen && !missing.empty()) {
    throw Error(ExitCode::Refused,
                "--frozen cannot add what this machine's policy requires: " + join(missing, ", "),
                "run `skills install -g`");
  }
  for (const std::string& id : request.frozen ? std::vector<std::string>() : requiredIn(workspace)) {
    const Source source = parseStoredSource(id, "/");
    Selection* selection = findIf(request.selections, [&](const Selection& each) {
      return each.source.identity() == id || each.key == id;
    });
    if (selection == nullptr) {
      selection = &request.selections.emplace_back(Selection{.key = id, .source = source});
    }
    // The user may have had it before the policy did, or have taken it out of the manifest.
    const LockedPlugin* installed = workspace.find(id);
    if (installed != nullptr && selection->kept) {
      const bool lacksParts = lacksAnAgent(workspace, *installed) || !installed->whole ||
                              !installed->except.empty() ||
                              (installed->hooks() != nullptr && !installed->wantsHooks);
      *selection = Selection::keeping(*installed);
      LockedPlugin& kept = selection->kept.value();
      kept.direct = true;
      kept.except.clear();
      for (Part& part : kept.parts) {
        part.disabled.clear();
        part.offEvents.clear();
        part.manual = false;
      }
      if (!lacksParts) {
        continue;
      }
      selection->release = Selection::Release::ReadAgain;
    }
    selection->direct = selection->whole = true;
    selection->except.clear();
    selection->hooks = true;
    selection->agents = agentsOfRequired(workspace, installed);
  }
}

}  // namespace skills

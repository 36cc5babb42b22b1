#include <fmt/format.h>

#include <algorithm>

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

}  // namespace

std::vector<std::string> missingRequired(const Workspace& workspace) {
  return filtered(requiredIn(workspace),
                  [&](const std::string& id) { return workspace.find(id) == nullptr; });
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
      selection = &request.selections.emplace_back(
          Selection{.key = id, .source = source, .agents = defaultAgentsFor(workspace)});
    }
    // The user may have had it before the policy did, or have taken it out of the manifest.
    const LockedPlugin* installed = workspace.find(id);
    if (installed != nullptr && selection->kept) {
      const bool lacksParts = !installed->whole || !installed->except.empty() ||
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
      selection->agents = kept.agents;
    }
    selection->direct = selection->whole = true;
    selection->except.clear();
    selection->hooks = true;
  }
}

}  // namespace skills

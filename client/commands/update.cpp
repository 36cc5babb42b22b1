#include "client/operations/update.hpp"

#include <algorithm>

#include "client/commands/command.hpp"
#include "client/commands/update_scopes.hpp"
#include "client/operations/commit.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Returns what could not be updated.
std::vector<Error> updateScope(Workspace& workspace, const std::vector<const Family*>& families,
                               const Arguments& arguments, Json& report) {
  UpdateOptions options{.latest = arguments.has("latest")};
  std::ranges::transform(families, std::back_inserter(options.families), &Family::id);
  const bool force = arguments.has("force");
  std::vector<HeldBackFamily> heldBack;
  // A family that a conflict holds back keeps its old needs too, so the rest is resolved again without it.
  for (;;) {
    Change change(workspace, std::string(trim("update " + join(arguments.values("NAME"), " "))),
                  force ? Request::Edits::Restore : Request::Edits::Merge);
    change.force = force;
    std::vector<Error> failures = updatePlugins(change, options);
    Proposal proposal = propose(change);
    const std::size_t known = heldBack.size();
    for (const HeldBackFamily& held : proposal.plan.heldBack) {
      if (!contains(options.except, held.id)) {
        options.except.push_back(held.id);
        heldBack.push_back(held);
      }
    }
    if (heldBack.size() > known) {
      continue;
    }
    // Still held back now, it is forced to move by another family, which then cannot move either.
    requireNoneHeldBack(change, proposal);
    proposal.plan.heldBack = heldBack;
    if (failures.empty() || proposal.plan.changesAnything) {
      proposal = carryOut(change, std::move(proposal));
    }
    const Json scopeReport = proposalToJson(change, proposal);
    for (const auto& [key, value] : scopeReport.items()) {
      if (value.is_array() && report.contains(key)) {
        report[key].insert(report[key].end(), value.begin(), value.end());
      } else {
        report[key] = value;
      }
    }
    if (!heldBack.empty()) {
      failures.push_back(conflictError(workspace, heldBack));
    }
    return failures;
  }
}

ExitCode runUpdate(Session& session, const Arguments& arguments) {
  std::vector<Error> failures;
  Json report = Json::object();
  forEachUpdateScope(session, arguments, Installer::Access::Write,
                     [&](Workspace& workspace, const auto& families) {
                       append(failures, updateScope(workspace, families, arguments, report));
                     });
  if (session.json) {
    session.terminal.json(report);
  }
  for (const Error& failure : failures) {
    session.terminal.error(failure);
  }
  return failures.empty() ? ExitCode::Success : failures.front().code();
}

}  // namespace

Command updateCommand() {
  std::vector<OptionSpec> options = updateScopeOptions();
  append(options,
         std::vector{flagOption("latest", "Widen each range or pinned version to the newest release"),
                     flagOption("f,force", "Replace edited skills instead of merging, and keep a backup"),
                     yesOption(), dryRunOption(), offlineOption(), jsonOption()});
  return {
      .spec =
          {.name = "update",
           .aliases = {"upgrade"},
           .summary = "Upgrade within each range or ref, and keep your edits",
           .description =
               "A family moves as one, with its added, changed, renamed and dropped skills, for the agents "
               "that it has. Your edits are merged into the new version. A family whose edits conflict stays "
               "as "
               "it is, with exit code 3, and the others move.\n\n"
               "With no flag it updates the project, or the global scope where no project has those skills.",
           .positionals = {{.name = "NAME",
                            .count = PositionalSpec::Count::Any,
                            .help = "A plugin, a source or one of its skills; all by default",
                            .completion = Completion::InstalledName}},
           .options = std::move(options),
           .examples = {{"skills update --dry-run", "See what would change"},
                        {"skills update pdf --latest", "Move past the recorded range"},
                        {"skills update -g", "Upgrade your global skills"}}},
      .run = runUpdate};
}

}  // namespace skills

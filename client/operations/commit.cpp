#include "client/operations/commit.hpp"

#include <fmt/format.h>

#include "client/operations/naming.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

void warnAbout(const Change& change, const Proposal& proposal) {
  Terminal& terminal = change.workspace.session().terminal;
  for (const auto& [id, warnings] : change.warnings) {
    for (const std::string& warning : warnings) {
      terminal.warn(warning);
    }
  }
  for (const std::string& warning : proposal.plan.warnings) {
    terminal.warn(warning);
  }
}

std::string describe(const EditConflict& conflict, const Environment& environment) {
  std::vector<std::string> lines;
  for (const LineRange& range : conflict.lines) {
    lines.push_back(range.first == range.last ? std::to_string(range.first)
                                              : fmt::format("{}-{}", range.first, range.last));
  }
  return fmt::format("{}{}{}: {}", environment.display(conflict.path), lines.empty() ? "" : ":",
                     join(lines, ","), conflict.reason);
}

}  // namespace

Proposal carryOut(Change& change, Proposal proposal) {
  Session& session = change.workspace.session();
  Installer& installer = change.workspace.installer();
  Terminal& terminal = session.terminal;
  const bool asks = session.mayAsk() && !session.dryRun;
  if (!asks) {
    installer.requireConsent(proposal.plan);
  }
  for (const StyledText& line : describeProposal(change, proposal)) {
    terminal.print(line);
  }
  warnAbout(change, proposal);
  if (session.dryRun) {
    terminal.print(proposal.plan.changesAnything ? "Dry run: nothing was changed." : "Nothing to change.");
    return proposal;
  }
  if (asks && proposal.plan.changesAnything) {
    const bool overwrites = proposal.plan.needsConsent();
    if (!terminal.confirm(overwrites ? "Overwrite those places? A backup is kept." : "Go ahead?",
                          !overwrites)) {
      throw Error(ExitCode::Failed, "you declined, so nothing was changed",
                  "run the command again to change your mind");
    }
    if (overwrites) {
      proposal = propose(change, true);
    }
  }
  const Applied applied = installer.apply(proposal.plan);
  for (const std::string& warning : applied.warnings) {
    terminal.warn(warning);
  }
  for (const Backup& backup : applied.backups) {
    terminal.print(fmt::format("Backup of {}: {}", session.environment.display(backup.original),
                               backup.keptAt.string()));
  }
  if (proposal.plan.changesAnything) {
    terminal.print(styled(Style::Good, "Done."));
  } else if (proposal.plan.heldBack.empty()) {
    terminal.print("Nothing to change.");
  }
  return proposal;
}

Proposal commit(Change& change) {
  Proposal proposal = carryOut(change, propose(change));
  requireNoneHeldBack(change, proposal);
  return proposal;
}

void requireNoneHeldBack(const Change& change, const Proposal& proposal) {
  if (!proposal.plan.heldBack.empty()) {
    throw conflictError(change.workspace, proposal.plan.heldBack);
  }
}

Error conflictError(const Workspace& workspace, const std::vector<HeldBackFamily>& heldBack) {
  std::vector<std::string> lines;
  for (const HeldBackFamily& held : heldBack) {
    lines.push_back(
        fmt::format("{} stays as it is, because your edits conflict with the new version:", held.id));
    for (const EditConflict& conflict : held.conflicts) {
      lines.push_back("  " + describe(conflict, workspace.session().environment));
    }
  }
  return Error(
      ExitCode::Refused, join(lines, "\n"),
      fmt::format("compare `skills diff {0}` with `skills diff --upstream {0}`; then change those lines and "
                  "try again, or take the new version with `skills update --force {0}`, which keeps a backup",
                  shellQuote(heldBack.front().id) + scopeFlag(workspace)));
}

}  // namespace skills

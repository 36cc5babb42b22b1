#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/present/user_session.hpp"
#include "client/reconcile/reconcile.hpp"
#include "client/ui/terminal.hpp"

namespace skills {

/// The results of the commands that change a scope, and its history.

constexpr std::string_view otherHistoryWarning =
    "its commit does not descend from the one that was locked: the history was rewritten or replaced";

/// How a change ended: where backups went, and whether it is done.
void presentApplied(UserSession& session, const Reconciled& result);

/// Shows each error, and returns the exit code of the first.
ExitCode presentFailures(Terminal& terminal, const std::vector<Error>& failures);

/// `presentApplied`, then `presentChanges`.
ExitCode presentChange(UserSession& session, Reconciled result, std::vector<Error> failures = {});

/// The plans for `--json`, `failures`, and why plugins were held back. Returns the exit code.
ExitCode presentChanges(UserSession& session, const std::vector<Reconciled>& results,
                        std::vector<Error> failures);

std::string describe(const Backup& backup, const Environment& environment);

/// `add --list`: what the sources offer.
void presentOffers(UserSession& session, const std::vector<Selection>& selections);

/// How `add` ended. `--json` has one row for each skill, the `unmatched` ones first.
void presentAdded(UserSession& session, const Workspace& workspace, const Reconciled& result,
                  const std::vector<std::string>& unmatched);

void presentHistory(UserSession& session, const std::vector<HistoryEntry>& entries);
void presentBackups(UserSession& session, const std::vector<BackupFolder>& folders);
void presentUndone(UserSession& session, const Reconciled& result);

}  // namespace skills

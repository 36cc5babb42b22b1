#include <fmt/format.h>

#include "client/commands/command.hpp"
#include "client/follow/catch_up.hpp"
#include "client/installer/installer.hpp"
#include "client/present/changes.hpp"
#include "client/present/user_session.hpp"
#include "client/workspace/quiet_session.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::optional<std::chrono::seconds> leastAgeOf(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.value("older-than");
  const std::optional<std::chrono::seconds> age = text ? parseDuration(*text) : std::nullopt;
  if (text && !age) {
    throw Error(ExitCode::Usage, fmt::format("`{}` is not an age", *text),
                "write a number and a unit, such as `--older-than 30d`");
  }
  return age;
}

ExitCode runHistory(UserSession& session, const Arguments& arguments) {
  const std::optional<std::chrono::seconds> leastAge = leastAgeOf(arguments);
  const bool prunes = arguments.has("prune");
  Installer installer(session.environment, scopeOf(arguments, session.environment), session.spool,
                      session.user,
                      prunes && !session.dryRun ? Installer::Access::Write : Installer::Access::Read);
  if (!prunes && !leastAge && !arguments.has("backups")) {
    presentHistory(session, installer.history());
    return ExitCode::Success;
  }
  std::vector<BackupFolder> folders = installer.backups();
  std::erase_if(folders, [&](const BackupFolder& folder) {
    return leastAge && currentTime() - folder.time < *leastAge;
  });
  presentBackups(session, folders);
  if (!prunes || folders.empty()) {
    return ExitCode::Success;
  }
  if (!session.dryRun) {
    if (session.mayAsk() && !session.user.confirm("Delete these backups of your own work for good?", false)) {
      throw Error(ExitCode::Failed, "you declined, so nothing was changed", "pass `-y` to go ahead unasked");
    }
    installer.removeBackups(folders);
  }
  presentLine(session.terminal, session.dryRun
                                    ? "Dry run: nothing was changed."
                                    : fmt::format("Deleted {}.", countOf(folders.size(), "backup")));
  return ExitCode::Success;
}

/// The runs of `install --auto` since the user's last command. None count if there is no such command.
std::size_t countLastCatchUps(UserSession& session, const Scope& scope) {
  const Installer installer(session.environment, scope, session.spool, session.user, Installer::Access::Read);
  const auto open =
      filtered(installer.history(), [](const HistoryEntry& each) { return !each.undoes && !each.undone; });
  const auto typed =
      std::ranges::find_if(open, [](const HistoryEntry& each) { return each.summary != catchUpSummary; });
  return typed == open.end() ? 0 : static_cast<std::size_t>(typed - open.begin());
}

ExitCode runUndo(UserSession& session, const Arguments& arguments) {
  const Scope scope = scopeOf(arguments, session.environment);
  const std::size_t catchUps = countLastCatchUps(session, scope);
  if (catchUps > 0 && session.dryRun) {
    session.user.note(fmt::format("This is the first of {} by hooks, which go before your last command does.",
                                  countOf(catchUps, "run")));
  }
  AbsentUser nobody;
  QuietSession quiet(session.environment, nobody);
  try {
    for (std::size_t left = session.dryRun ? 0 : catchUps; left > 0; --left) {
      for (const Backup& backup : undo(quiet, scope).applied.backups) {
        presentLine(session.terminal, describe(backup, session.environment));
      }
    }
    presentUndone(session, undo(session, scope));
  } catch (const Error&) {
    if (catchUps > 0 && !session.dryRun) {
      catchUp(session.environment, {});
    }
    throw;
  }
  return ExitCode::Success;
}

}  // namespace

Command historyCommand() {
  return {.name = "history",
          .summary = "List past transactions, and the backups of your own work",
          .description =
              fmt::format("Each scope keeps its last {} transactions for `skills undo`, within {}. Backups "
                          "of what you wrote or edited stay until you delete them with `--prune`.",
                          historyLength, formatBytes(historyBytes)),
          .options = {globalOption(), folderOption(), flagOption("backups", "List the folders of backups"),
                      flagOption("prune", "Delete backups, and the history that needs them"),
                      valueOption("older-than", "AGE", "Only backups older than this, such as 30d"),
                      yesOption(), dryRunOption(), jsonOption()},
          .examples = {{"skills history", "See what changed in this project"},
                       {"skills history -g --prune --older-than 90d", "Delete old global backups"}},
          .run = runHistory};
}

Command undoCommand() {
  return {.name = "undo",
          .summary = "Reverse the last transaction",
          .description =
              "Puts back the skills, settings, manifest and lock as they were, from local copies. Whatever "
              "was edited since goes to a backup. A release that is now revoked or barred does not come back."
              " Run it again to go further back. Runs of `install --auto` go with the command before them.",
          .options = {globalOption(), folderOption(), yesOption(), dryRunOption(), jsonOption()},
          .examples = {{"skills undo", "Take back the last add, update or remove"},
                       {"skills undo -g --dry-run", "See what that would touch in the global scope"}},
          .run = runUndo};
}

}  // namespace skills

#include <fmt/format.h>

#include "client/commands/command.hpp"
#include "client/installer/installer.hpp"
#include "client/present/changes.hpp"
#include "client/present/user_session.hpp"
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

ExitCode runUndo(UserSession& session, const Arguments& arguments) {
  presentUndone(session, undo(session, scopeOf(arguments, session.environment)));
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
              " Run it again to go further back.",
          .options = {globalOption(), folderOption(), yesOption(), dryRunOption(), jsonOption()},
          .examples = {{"skills undo", "Take back the last add, update or remove"},
                       {"skills undo -g --dry-run", "See what that would touch in the global scope"}},
          .run = runUndo};
}

}  // namespace skills

#include <fmt/format.h>

#include <algorithm>

#include "client/commands/command.hpp"
#include "client/commands/scope_arguments.hpp"
#include "client/installer/installer.hpp"
#include "client/operations/session.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Installer openScope(Session& session, const Arguments& arguments, bool writes) {
  return {session.environment, scopeOf(arguments, session.environment), session.spool, session.terminal,
          writes && !session.dryRun ? Installer::Access::Write : Installer::Access::Read};
}

/// False in a dry run. Throws if the user declines.
bool goesAhead(Session& session, std::string_view question, bool byDefault) {
  if (session.dryRun) {
    session.terminal.print("Dry run: nothing was changed.");
  } else if (session.mayAsk() && !session.terminal.confirm(question, byDefault)) {
    throw Error(ExitCode::Failed, "you declined, so nothing was changed", "pass `-y` to go ahead unasked");
  }
  return !session.dryRun;
}

Json pathsJson(const std::vector<fs::path>& paths) {
  return std::vector<std::string>(paths.begin(), paths.end());
}

Json backupsJson(const std::vector<Backup>& backups) {
  Json list = Json::array();
  for (const Backup& backup : backups) {
    list.push_back({{"original", backup.original.string()}, {"keptAt", backup.keptAt.string()}});
  }
  return list;
}

std::string describe(const Backup& backup, const Environment& environment) {
  return fmt::format("Backup of {}: {}", environment.display(backup.original), backup.keptAt.string());
}

void showHistory(Session& session, const std::vector<HistoryEntry>& entries) {
  Json list = Json::array();
  Table table{.headings = {"#", "TIME", "TRANSACTION"}};
  for (const HistoryEntry& entry : entries) {
    list.push_back({{"number", entry.number},
                    {"time", formatTime(entry.time)},
                    {"summary", entry.summary},
                    {"undoes", entry.undoes ? Json(*entry.undoes) : Json()},
                    {"undone", entry.undone},
                    {"paths", pathsJson(entry.paths)},
                    {"backups", backupsJson(entry.backups)}});
    table.rows.push_back({std::to_string(entry.number), formatTime(entry.time),
                          StyledText(entry.summary) + styled(Style::Faint, entry.undone ? " (undone)" : "")});
  }
  if (session.json) {
    session.terminal.json(list);
  } else if (entries.empty()) {
    session.terminal.print("No transactions in this scope.");
  } else {
    session.terminal.print(table);
    for (const HistoryEntry& entry : entries) {
      for (const Backup& backup : entry.backups) {
        session.terminal.print(fmt::format("#{}: {}", entry.number, describe(backup, session.environment)));
      }
    }
  }
}

void showBackups(Session& session, const std::vector<BackupFolder>& folders) {
  Json list = Json::array();
  for (const BackupFolder& folder : folders) {
    list.push_back(
        {{"path", folder.path.string()}, {"time", formatTime(folder.time)}, {"bytes", folder.bytes}});
    if (!session.json) {
      session.terminal.print(fmt::format("{}  {}", folder.path.string(), formatBytes(folder.bytes)));
    }
  }
  if (session.json) {
    session.terminal.json(list);
  } else if (folders.empty()) {
    session.terminal.print("No such backups in this scope.");
  }
}

std::optional<std::chrono::seconds> leastAgeOf(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.value("older-than");
  const std::optional<std::chrono::seconds> age = text ? parseDuration(*text) : std::nullopt;
  if (text && !age) {
    throw Error(ExitCode::Usage, fmt::format("`{}` is not an age", *text),
                "write a number and a unit, such as `--older-than 30d`");
  }
  return age;
}

ExitCode runHistory(Session& session, const Arguments& arguments) {
  const std::optional<std::chrono::seconds> leastAge = leastAgeOf(arguments);
  const bool prunes = arguments.has("prune");
  Installer installer = openScope(session, arguments, prunes);
  if (!prunes && !leastAge && !arguments.has("backups")) {
    showHistory(session, installer.history());
    return ExitCode::Success;
  }
  std::vector<BackupFolder> folders = installer.backups();
  std::erase_if(folders, [&](const BackupFolder& folder) {
    return leastAge && currentTime() - folder.time < *leastAge;
  });
  showBackups(session, folders);
  if (prunes && !folders.empty() &&
      goesAhead(session, "Delete these backups of your own work for good?", false)) {
    installer.removeBackups(folders);
    session.terminal.print(fmt::format("Deleted {}.", countOf(folders.size(), "backup")));
  }
  return ExitCode::Success;
}

ExitCode runUndo(Session& session, const Arguments& arguments) {
  Installer installer = openScope(session, arguments, true);
  const Plan plan = installer.planUndo();
  Terminal& terminal = session.terminal;
  terminal.print(styled(Style::Strong, plan.summary));
  for (const fs::path& path : plan.documents) {
    terminal.print("  " + session.environment.display(path));
  }
  for (const OccupiedPlace& place : plan.occupied) {
    terminal.warn(
        fmt::format("{} {}, and goes to a backup", session.environment.display(place.path), place.reason));
  }
  Applied applied;
  if (goesAhead(session, "Put these back as they were?", true)) {
    applied = installer.apply(plan);
    for (const std::string& warning : applied.warnings) {
      terminal.warn(warning);
    }
    for (const Backup& backup : applied.backups) {
      terminal.print(describe(backup, session.environment));
    }
    terminal.print(styled(Style::Good, "Done."));
  }
  if (session.json) {
    terminal.json({{"dryRun", session.dryRun},
                   {"summary", plan.summary},
                   {"paths", pathsJson(plan.documents)},
                   {"backups", backupsJson(applied.backups)}});
  }
  return ExitCode::Success;
}

}  // namespace

Command historyCommand() {
  return {
      .spec =
          {.name = "history",
           .summary = "List past transactions, and the backups of your own work",
           .description = fmt::format(
               "Each scope keeps its last {} transactions for `skills undo`, within {}. Backups of what you "
               "wrote or edited stay until you delete them with `--prune`.",
               historyLength, formatBytes(historyBytes)),
           .options = {globalOption(), folderOption(), flagOption("backups", "List the folders of backups"),
                       flagOption("prune", "Delete backups, and the history that needs them"),
                       valueOption("older-than", "AGE", "Only backups older than this, such as 30d"),
                       yesOption(), dryRunOption(), jsonOption()},
           .examples = {{"skills history", "See what changed in this project"},
                        {"skills history -g --prune --older-than 90d", "Delete old global backups"}}},
      .run = runHistory,
  };
}

Command undoCommand() {
  return {
      .spec = {.name = "undo",
               .summary = "Reverse the last transaction",
               .description =
                   "Puts back the skills, settings, manifest and lock as they were, offline. Whatever "
                   "was edited since goes to a backup. Run it again to go further back.",
               .options = {globalOption(), folderOption(), yesOption(), dryRunOption(), jsonOption()},
               .examples = {{"skills undo", "Take back the last add, update or remove"},
                            {"skills undo -g --dry-run", "See what that would touch in the global scope"}}},
      .run = runUndo,
  };
}

}  // namespace skills

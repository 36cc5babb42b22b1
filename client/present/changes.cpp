#include "client/present/changes.hpp"

#include <fmt/format.h>

#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Json revisionOrNull(const std::optional<LockedPlugin>& plugin) {
  return textOrNull(plugin ? plugin->revision() : "");
}

Json pluginToJson(const PlannedPlugin& planned) {
  Json skills = Json::array();
  Json extras = Json::array();
  for (const PlannedPart& part : planned.parts) {
    if (part.isSkill()) {
      skills.push_back({{"name", part.name},
                        {"change", describe(part.change)},
                        {"destinations",
                         mapped(part.places, [](const PlannedPlace& place) { return place.path.string(); })},
                        {"newExecutables", part.newExecutables}});
    } else {
      extras.push_back(
          {{"label", part.name}, {"path", part.path.string()}, {"change", describe(part.change)}});
    }
  }
  const PartChange overall = !planned.after      ? PartChange::Dropped
                             : !planned.before   ? PartChange::Added
                             : planned.changes() ? PartChange::Changed
                                                 : PartChange::Unchanged;
  const auto& known = planned.after ? planned.after : planned.before;
  return {{"plugin", known ? known->name : planned.id},
          {"source", planned.id},
          {"from", revisionOrNull(planned.before)},
          {"to", revisionOrNull(planned.after)},
          {"change", describe(overall)},
          {"skills", std::move(skills)},
          {"extras", std::move(extras)},
          {"newAccess", planned.review.newAccess},
          {"leavesHistory", planned.review.leavesHistory},
          {"findings", planned.review.findings}};
}

Json plansToJson(const std::vector<Reconciled>& results, bool dryRun) {
  Json json = {{"dryRun", dryRun},
               {"plugins", Json::array()},
               {"conflicts", Json::array()},
               {"displaced", Json::array()}};
  for (const Reconciled& result : results) {
    for (const PlannedPlugin& plugin : result.plan.plugins) {
      json["plugins"].push_back(pluginToJson(plugin));
    }
    for (const HeldBackPlugin& held : result.plan.heldBack) {
      for (const EditConflict& conflict : held.conflicts) {
        json["conflicts"].push_back(
            {{"source", held.id}, {"path", conflict.path.string()}, {"reason", conflict.reason}});
      }
    }
    for (const OccupiedPlace& place : result.plan.occupied) {
      json["displaced"].push_back({{"path", place.path.string()}, {"reason", place.reason}});
    }
  }
  return json;
}

Json pathsJson(const std::vector<Path>& paths) {
  return std::vector<std::string>(paths.begin(), paths.end());
}

Json backupsJson(const std::vector<Backup>& backups) {
  Json list = Json::array();
  for (const Backup& backup : backups) {
    list.push_back({{"original", backup.original.string()}, {"keptAt", backup.keptAt.string()}});
  }
  return list;
}

}  // namespace

std::string describe(const Backup& backup, const Environment& environment) {
  return fmt::format("Backup of {}: {}", environment.display(backup.original), backup.keptAt.string());
}

void presentApplied(UserSession& session, const Reconciled& result) {
  Terminal& terminal = session.terminal;
  for (const std::string& warning : result.applied.warnings) {
    terminal.warn(warning);
  }
  for (const Backup& backup : result.applied.backups) {
    terminal.print(describe(backup, session.environment));
  }
  if (result.plan.changesAnything) {
    terminal.print(session.dryRun ? "Dry run: nothing was changed." : styled(Style::Good, "Done."));
  } else if (result.plan.heldBack.empty()) {
    terminal.print("Nothing to change.");
  }
}

ExitCode presentFailures(Terminal& terminal, const std::vector<Error>& failures) {
  for (const Error& failure : failures) {
    terminal.error(failure);
  }
  return failures.empty() ? ExitCode::Success : failures.front().code();
}

ExitCode presentChanges(UserSession& session, const std::vector<Reconciled>& results,
                        std::vector<Error> failures) {
  session.terminal.jsonIfWanted(plansToJson(results, session.dryRun));
  for (const Reconciled& result : results) {
    append(failures, mapped(result.plan.heldBack, &HeldBackPlugin::reason));
    for (const PlannedPlugin& plugin : result.plan.plugins) {
      if (!plugin.marked.empty()) {
        const auto files =
            mapped(plugin.marked, [&](const Path& file) { return session.environment.display(file); });
        failures.emplace_back(
            ExitCode::Refused, fmt::format("{} now has conflict markers in {}", plugin.id, join(files, ", ")),
            fmt::format("agents would load them, so merge those lines by hand {}, or run `skills undo`",
                        plugin.after && plugin.after->patch
                            ? "and run `skills patch " + shellQuote(plugin.id) + "`"
                            : "in each copy"));
      }
    }
  }
  return presentFailures(session.terminal, failures);
}

ExitCode presentChange(UserSession& session, Reconciled result, std::vector<Error> failures) {
  presentApplied(session, result);
  std::vector<Reconciled> results;
  results.push_back(std::move(result));
  return presentChanges(session, results, std::move(failures));
}

Json textOrNull(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

void presentHistory(UserSession& session, const std::vector<HistoryEntry>& entries) {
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
  if (session.terminal.wantsJson()) {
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

void presentBackups(UserSession& session, const std::vector<BackupFolder>& folders) {
  Json list = Json::array();
  for (const BackupFolder& folder : folders) {
    list.push_back(
        {{"path", folder.path.string()}, {"time", formatTime(folder.time)}, {"bytes", folder.bytes}});
    if (!session.terminal.wantsJson()) {
      session.terminal.print(fmt::format("{}  {}", folder.path.string(), formatBytes(folder.bytes)));
    }
  }
  if (session.terminal.wantsJson()) {
    session.terminal.json(list);
  } else if (folders.empty()) {
    session.terminal.print("No such backups in this scope.");
  }
}

void presentUndone(UserSession& session, const Reconciled& result) {
  presentApplied(session, result);
  session.terminal.jsonIfWanted({{"dryRun", session.dryRun},
                                 {"summary", result.plan.summary},
                                 {"paths", pathsJson(result.plan.documents)},
                                 {"backups", backupsJson(result.applied.backups)}});
}

}  // namespace skills

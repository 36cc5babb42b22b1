#include "client/operations/outdated.hpp"

#include <fmt/format.h>

#include "client/commands/command.hpp"
#include "client/commands/skill_rows.hpp"
#include "client/commands/update_scopes.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

StyledText verdict(const Freshness& freshness) {
  const std::string_view word = describe(freshness.status);
  if (freshness.status == Freshness::Status::Current) {
    return styled(Style::Good, word);
  }
  if (freshness.status == Freshness::Status::Outdated) {
    return styled(Style::Warning, word) +
           (freshness.wanted == freshness.latest ? "" : ", past its range: use --latest");
  }
  return styled(Style::Bad, word) +
         (freshness.status == Freshness::Status::Revoked ? ": " + freshness.reason : "");
}

ExitCode runOutdated(Session& session, const Arguments& arguments) {
  Json rows = Json::array();
  Table table{.headings = {"Plugin", "Installed", "Latest", "Status"}};
  bool allAnswered = true;
  forEachUpdateScope(
      session, arguments, Installer::Access::Read, [&](Workspace& workspace, const auto& families) {
        for (const Freshness& freshness : checkFreshness(workspace, families)) {
          const Family& family = *freshness.family;
          rows.push_back({{"plugin", family.name},
                          {"current", textOrNull(family.revision())},
                          {"latest", textOrNull(freshness.latest)},
                          {"status", describe(freshness.status)},
                          {"wanted", textOrNull(freshness.wanted)},
                          {"source", family.id},
                          {"scope", workspace.scope().kindName()},
                          {"reason", textOrNull(freshness.reason)}});
          table.rows.push_back({family.id, family.revision(), freshness.latest, verdict(freshness)});
          if (freshness.status == Freshness::Status::Unknown) {
            allAnswered = false;
            session.terminal.error(Error(ExitCode::Failed,
                                         fmt::format("cannot check {}: {}", family.id, freshness.reason),
                                         "try again when its source can be reached"));
          }
        }
      });
  if (session.json) {
    session.terminal.json(rows);
  } else if (table.rows.empty()) {
    session.terminal.print("Nothing is installed.");
  } else {
    session.terminal.print(table);
  }
  return allAnswered ? ExitCode::Success : ExitCode::Failed;
}

}  // namespace

Command outdatedCommand() {
  std::vector<OptionSpec> options = updateScopeOptions();
  append(options, std::vector{offlineOption(), jsonOption(), yesOption()});
  // Scripts pass it to `npx skills check`.
  options.back().hidden = true;
  return {
      .spec = {.name = "outdated",
               .aliases = {"check"},
               .summary = "Show what has a newer release, or was revoked",
               .description =
                   "Writes nothing to a scope. A source that cannot be asked is `unknown`, with exit code 1.",
               .positionals = {{.name = "NAME",
                                .count = PositionalSpec::Count::Any,
                                .help = "A plugin, a source or one of its skills; all by default",
                                .completion = Completion::InstalledName}},
               .options = std::move(options),
               .examples = {{"skills outdated", "Check the project"},
                            {"skills outdated -g -p --json", "Check both scopes from a script"}}},
      .run = runOutdated};
}

}  // namespace skills

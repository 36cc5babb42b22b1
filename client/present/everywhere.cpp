#include "client/present/changes.hpp"
#include "client/present/reports.hpp"
#include "support/json/json.hpp"

namespace skills {

ExitCode presentMachineSurvey(Terminal& terminal, const MachineSurvey& survey) {
  Json rows = Json::array();
  Table table{.headings = {"Scope", "Plugin", "Version", "Status"}};
  for (const PluginStanding& each : survey.plugins) {
    rows.push_back({{"scope", each.scope.kindName()},
                    {"root", each.scope.root.string()},
                    {"plugin", each.id},
                    {"version", textOrNull(each.revision)},
                    {"present", each.isPresent},
                    {"revoked", each.revoked ? Json(*each.revoked) : Json()},
                    {"barred", each.barred ? Json(*each.barred) : Json()},
                    {"checked", each.isChecked}});
    const StyledText status =
        each.revoked  ? styled(Style::Bad, "revoked: " + *each.revoked)
        : each.barred ? styled(Style::Bad, *each.barred)
                      : styled(Style::Warning, each.isChecked ? "" : "its registry was not asked");
    table.rows.push_back({each.scope.isGlobal() ? "global" : each.scope.root.string(), each.id, each.revision,
                          status + (each.isPresent ? "" : " (not on the disk)")});
  }
  if (terminal.wantsJson()) {
    terminal.json(rows);
  } else if (table.rows.empty()) {
    terminal.note("No scope has a plugin.");
  } else {
    terminal.print(table);
  }
  return presentFailures(terminal, survey.failures);
}

}  // namespace skills

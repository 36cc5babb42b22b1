#include "client/installer/runtimes.hpp"

#include <fmt/format.h>

#include "client/commands/command.hpp"
#include "client/operations/session.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

struct RuntimeRow {
  const Runtime* runtime;
  bool detected;
  std::optional<fs::path> globalFolder;
};

std::vector<RuntimeRow> chooseRuntimeRows(const Environment& environment, const Arguments& arguments) {
  const auto& keys = arguments.values("RUNTIME");
  std::vector<const Runtime*> named;
  named.reserve(keys.size());
  for (const auto& key : keys) {
    named.push_back(&requireRuntime(key));
  }
  const Scope global = globalScope(environment);
  const Scope nearest = findProjectScope(environment).value_or(global);
  std::vector<RuntimeRow> rows;
  for (const Runtime& runtime : runtimeTable()) {
    const bool detected = isRuntimeDetected(runtime, nearest, environment);
    if ((named.empty() || contains(named, &runtime)) && (detected || !arguments.has("detected"))) {
      rows.push_back({&runtime, detected, destinationOf(runtime.key, global, environment)});
    }
  }
  return rows;
}

Json runtimesAsJson(const std::vector<RuntimeRow>& rows) {
  Json list = Json::array();
  for (const auto& [runtime, detected, globalFolder] : rows) {
    list.push_back({{"key", runtime->key},
                    {"name", runtime->name},
                    {"detected", detected},
                    {"projectFolder", runtime->projectFolder.empty() ? Json() : Json(runtime->projectFolder)},
                    {"globalFolder", globalFolder ? Json(globalFolder->string()) : Json()}});
  }
  return list;
}

Table runtimesAsTable(const std::vector<RuntimeRow>& rows, Environment environment) {
  // Folders at home should read "~/…" even when the command runs there.
  environment.workingFolder = "/nonexistent";
  const StyledText none = styled(Style::Faint, "-");
  Table table{.headings = {"  RUNTIME", "PROJECT FOLDER", "GLOBAL FOLDER"}};
  for (const auto& [runtime, detected, globalFolder] : rows) {
    table.rows.push_back({styled(detected ? Style::Good : Style::Plain,
                                 fmt::format("{} {}", detected ? '*' : ' ', runtime->key)),
                          runtime->projectFolder.empty() ? none : runtime->projectFolder,
                          globalFolder ? environment.display(*globalFolder) : none});
  }
  return table;
}

ExitCode runRuntimes(Session& session, const Arguments& arguments) {
  const auto rows = chooseRuntimeRows(session.environment, arguments);
  if (session.json) {
    session.terminal.json(runtimesAsJson(rows));
  } else if (rows.empty()) {
    session.terminal.note("No runtime was detected. `skills runtimes` lists all that `-a` can name.");
  } else {
    session.terminal.print(runtimesAsTable(rows, session.environment));
    if (findIf(rows, [](const RuntimeRow& row) { return row.detected; }) != nullptr) {
      session.terminal.say(styled(Style::Faint, "* detected on this machine or in this project"));
    }
  }
  return ExitCode::Success;
}

}  // namespace

Command runtimesCommand() {
  return {
      .spec = {.name = "runtimes",
               .summary = "List the agents that skills can be installed for, and their folders",
               .positionals = {{.name = "RUNTIME",
                                .count = PositionalSpec::Count::Any,
                                .help = "Show only these",
                                .completion = Completion::Runtime}},
               .options = {flagOption("detected", "Show only those found on this machine or in this project"),
                           jsonOption()},
               .examples = {{"skills runtimes --detected", "See which agents `add` chooses by default"},
                            {"skills runtimes codex --json", "Get one runtime's folders for a script"}}},
      .run = runRuntimes,
  };
}

}  // namespace skills

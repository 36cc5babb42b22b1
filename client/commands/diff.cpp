#include <fmt/format.h>

#include "client/commands/command.hpp"
#include "client/commands/scope_arguments.hpp"
#include "client/operations/differences.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

void printPatch(Terminal& terminal, const std::string& patch) {
  if (!terminal.columns()) {
    terminal.raw(patch);
    return;
  }
  for (const std::string_view line : splitLines(patch)) {
    const Style style = line.starts_with("+++") || line.starts_with("---") ? Style::Strong
                        : line.starts_with('+')                            ? Style::Good
                        : line.starts_with('-')                            ? Style::Bad
                        : line.starts_with("@@")                           ? Style::Accent
                                                                           : Style::Plain;
    terminal.print(styled(style, line));
  }
}

ExitCode runDiff(Session& session, const Arguments& arguments) {
  Workspace workspace(session, scopeOf(arguments, session.environment), Installer::Access::Read);
  std::vector<Named> selected;
  for (const std::string& name : arguments.values("NAME")) {
    append(selected, requireNamed(workspace, name));
  }
  for (const Family& family : workspace.families()) {
    if (arguments.values("NAME").empty()) {
      selected.push_back({&family});
    }
  }
  const bool upstream = arguments.has("upstream");
  Json rows = Json::array();
  for (const SkillDifference& difference :
       upstream ? findUpstreamChanges(workspace, selected) : findEdits(workspace, selected)) {
    const std::string patch = unifiedDiff(difference.before, difference.after, difference.label);
    Json files = Json::array();
    for (const FileDifference& file : compareTrees(difference.before, difference.after)) {
      const bool added = file.kind == FileDifference::Kind::Added;
      files.push_back({{"path", file.path},
                       {"change", added                                        ? "added"
                                  : file.kind == FileDifference::Kind::Removed ? "removed"
                                                                               : "changed"}});
    }
    rows.push_back({{"source", difference.family},
                    {"skill", difference.label},
                    {"files", std::move(files)},
                    {"patch", patch}});
    if (!session.json) {
      printPatch(session.terminal, patch);
    }
  }
  if (session.json) {
    session.terminal.json(rows);
  } else if (rows.empty()) {
    session.terminal.note(upstream ? "An update would change no skill." : "Nothing was edited.");
  }
  return ExitCode::Success;
}

}  // namespace

Command diffCommand() {
  return {.spec = {.name = "diff",
                   .summary = "Show your edits, or what an update would bring",
                   .positionals = {{.name = "NAME",
                                    .count = PositionalSpec::Count::Any,
                                    .help = "A plugin, a source or a skill; all by default",
                                    .completion = Completion::InstalledName}},
                   .options = {globalOption(), folderOption(),
                               flagOption("upstream",
                                          "Compare the installed version with the one that `update` takes"),
                               offlineOption(), jsonOption()},
                   .examples = {{"skills diff pdf", "See what you changed since it was installed"},
                                {"skills diff pdf --upstream", "Read an upgrade before you take it"}}},
          .run = runDiff};
}

}  // namespace skills

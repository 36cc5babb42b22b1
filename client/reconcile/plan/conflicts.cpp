#include "client/reconcile/plan/conflicts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "client/model/conflict.hpp"
#include "client/model/plan.hpp"
#include "client/reconcile/target.hpp"
#include "client/workspace/naming.hpp"
#include "support/error.hpp"
#include "support/process/environment.hpp"
#include "support/text/text.hpp"
#include "support/user.hpp"

namespace skills {
namespace {

std::string describeConflict(const EditConflict& conflict, const Environment& environment) {
  std::vector<std::string> lines;
  for (const LineRange& range : conflict.lines) {
    lines.push_back(range.first == range.last ? std::to_string(range.first)
                                              : fmt::format("{}-{}", range.first, range.last));
  }
  return fmt::format("{}{}{}: {}", environment.display(conflict.path), lines.empty() ? "" : ":",
                     join(lines, ","), conflict.reason);
}

OnConflict askAboutConflict(Session& session, const EditConflict& conflict, const std::string& mine,
                            const std::string& theirs) {
  constexpr std::size_t mostLinesShown = 20;
  std::string text = describeConflict(conflict, session.environment);
  for (const auto& [label, side] : {std::pair{"mine   |", &mine}, {"theirs |", &theirs}}) {
    const std::vector<std::string_view> lines = splitLines(*side);
    for (std::size_t index = 0; index < std::min(lines.size(), mostLinesShown + 1); ++index) {
      text += fmt::format("\n  {} {}", label, index < mostLinesShown ? lines[index] : "…");
    }
  }
  session.user.note(text);
  // In the order of `OnConflict`.
  std::vector<Choice> choices{{"stop", "leave the plugin as it is"},
                              {"mine", "keep your side"},
                              {"theirs", "take the new version's side"}};
  if (!conflict.lines.empty()) {
    choices.push_back({"markers", "write both, to merge by hand"});
  }
  return static_cast<OnConflict>(session.user.pickOne("Which side?", choices));
}

}  // namespace

ConflictRule conflictRuleFor(Session& session, const Request& request) {
  if (request.force && request.edits == Edits::Keep && !request.onConflict) {
    return [](const auto&...) { return OnConflict::Theirs; };
  }
  if (request.onConflict || !session.mayAsk() || session.dryRun) {
    return [choice = request.onConflict.value_or(OnConflict::Stop)](const auto&...) { return choice; };
  }
  auto answers = std::make_shared<std::map<std::array<std::string, 3>, OnConflict>>();
  return
      [&session, answers](const EditConflict& conflict, const std::string& mine, const std::string& theirs) {
        const std::array key{describeConflict(conflict, session.environment), mine, theirs};
        if (!answers->contains(key)) {
          answers->emplace(key, askAboutConflict(session, conflict, mine, theirs));
        }
        return answers->at(key);
      };
}

HeldBackPlugin heldBackBySwitch(const Workspace& workspace, const PlannedPlugin& planned) {
  std::string cause = planned.id + " stays as it is, because you edited what would leave its folder:";
  for (const EditConflict& conflict : planned.conflicts) {
    cause += "\n  " + workspace.session().environment.display(conflict.path);
  }
  return {planned.id,
          {ExitCode::Refused, cause,
           "`--force` moves those edits to a backup; turning off the whole plugin keeps them in place"},
          planned.conflicts};
}

HeldBackPlugin heldBackBy(const Workspace& workspace, const std::string& id,
                          std::vector<EditConflict> conflicts) {
  std::string cause = fmt::format("{} stays as it is, because your edits conflict with the new version:", id);
  for (const EditConflict& conflict : conflicts) {
    cause += "\n  " + describeConflict(conflict, workspace.session().environment);
  }
  const LockedPlugin* plugin = workspace.find(id);
  const std::string name = shellQuote(id) + scopeFlag(workspace);
  const std::string hint = fmt::format(
      "compare {0} with `skills diff --upstream {1}`; then settle those lines with "
      "`skills update {1} --on-conflict mine`, `theirs` or `markers`, or give up all edits with `--force`, "
      "which keeps a backup",
      plugin != nullptr && plugin->patch ? plugin->patch->path.text() : "`skills diff " + name + "`", name);
  return {id, {ExitCode::Refused, cause, hint}, std::move(conflicts)};
}

}  // namespace skills

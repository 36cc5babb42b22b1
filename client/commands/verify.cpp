#include <fmt/format.h>

#include "client/commands/command.hpp"
#include "client/commands/scope_arguments.hpp"
#include "client/operations/agreement.hpp"
#include "client/operations/naming.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

struct Mismatch {
  std::string plugin;
  fs::path path;
  std::string message;
};

void noteIfOff(const Family& family, const PlaceReport& place, std::vector<Mismatch>& mismatches) {
  if (place.state == PlaceReport::State::Intact || place.state == PlaceReport::State::Source) {
    return;
  }
  std::vector<std::string> files;
  files.reserve(place.changes.size());
  for (const FileDifference& difference : place.changes) {
    files.push_back(difference.path);
  }
  mismatches.push_back(
      {family.id, place.path,
       fmt::format("is {}{}{}", describe(place.state), files.empty() ? "" : ": ", join(files, ", "))});
}

/// Returns how many skills it compared.
std::size_t compareWithDisk(Workspace& workspace, const Family& family, std::vector<Mismatch>& mismatches) {
  const FamilyState state = workspace.stateOf(family);
  for (const SkillState& skill : state.skills) {
    for (const PlaceReport& place : workspace.installer().inspect(state, skill)) {
      noteIfOff(family, place, mismatches);
    }
  }
  for (const AssetState& asset : state.assets) {
    noteIfOff(family, workspace.installer().inspect(asset), mismatches);
  }
  for (const Setting& setting : state.settings) {
    if (!settingStands(setting)) {
      mismatches.push_back({family.id, setting.file, "does not hold the recorded " + setting.label});
    }
  }
  return state.skills.size();
}

ExitCode runVerify(Session& session, const Arguments& arguments) {
  Workspace workspace(session, scopeOf(arguments, session.environment), Installer::Access::Read);
  std::vector<Mismatch> mismatches;
  std::size_t skills = 0;
  for (const Family& family : workspace.families()) {
    if (family.keeper == Family::Keeper::Us) {
      skills += compareWithDisk(workspace, family, mismatches);
    }
  }
  for (const Family& family : workspace.leftovers()) {
    mismatches.push_back({family.id, {}, family.id + " is still installed, but no longer in skills.lock"});
  }
  for (std::string& disagreement : findDisagreements(workspace)) {
    mismatches.push_back({.message = std::move(disagreement)});
  }

  Json rows = Json::array();
  for (const auto& [plugin, path, message] : mismatches) {
    rows.push_back({{"source", plugin}, {"path", path.string()}, {"message", message}});
    session.terminal.print(path.empty() ? message : session.environment.display(path) + " " + message);
  }
  if (session.json) {
    session.terminal.json({{"skills", skills}, {"mismatches", std::move(rows)}});
  }
  const bool inProject = !workspace.projectRoot().empty();
  const char* reference = inProject ? "the lock" : "the records";
  if (mismatches.empty()) {
    session.terminal.print(fmt::format("Checked {}: all as in {}.", countOf(skills, "skill"), reference));
    return ExitCode::Success;
  }
  session.terminal.error(Error(
      ExitCode::Refused, fmt::format("{} from {}", countOf(mismatches.size(), "difference"), reference),
      fmt::format("`skills diff{}` shows edits; {}", scopeFlag(workspace),
                  inProject ? "`skills install` restores the lock's files, and backs up what it displaces"
                            : "`skills doctor --fix` restores what is missing")));
  return ExitCode::Refused;
}

}  // namespace

Command verifyCommand() {
  return {
      .spec = {.name = "verify",
               .summary = "Check offline that the files match the lock",
               .description = "Compares each installed file with `skills.lock`, and the lock with "
                              "`skills.json`. With `-g` or "
                              "`--dir` it compares with the records. Exit code 3 if anything differs.",
               .options = {globalOption(), folderOption(), jsonOption()},
               .examples = {{"skills verify", "Fail a CI job if the committed skills drift from the lock"}}},
      .run = runVerify};
}

}  // namespace skills

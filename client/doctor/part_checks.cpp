#include <fmt/format.h>

#include "client/doctor/checks.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/reconcile.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Path firstPlaceOf(ScopeExam& exam, const LockedPlugin& plugin, const Part& part) {
  const std::vector<PlaceReport> places = exam.workspace.inspect(plugin, part);
  return places.empty() ? exam.workspace.scope().root : places.front().path;
}

/// The first release copied these files as they were.
void checkFrontmatter(ScopeExam& exam, const LockedPlugin& plugin, const Part& part) {
  const bool isReadByClaude =
      contains(kindOf(part).agentsOf(plugin, part), "claude-code") && !plugin.isIntact();
  if (!isReadByClaude || plugin.link || plugin.runsHooks() || !(part.isSkill() || part.isPrompt())) {
    return;
  }
  for (const PlaceReport& place : exam.workspace.inspect(plugin, part)) {
    const Path file = part.isSkill() ? place.path / skillFileName : place.path;
    if (place.state != PlaceReport::State::Intact || place.isLink ||
        statusOfTarget(file).kind != FileKind::File) {
      continue;
    }
    std::string taken;
    try {
      const auto stripped =
          stripFrontmatter({Blob(readFile(file))}, keysThatRun(part), kindOf(part).label(part));
      taken = stripped ? stripped->taken : "";
    } catch (const Error& error) {
      taken = error.what();
    }
    if (!taken.empty()) {
      exam.diagnosis.addNotice({issue::runsUnasked, file,
                                "you never agreed to what its frontmatter runs: " + taken,
                                exam.command(addCommandOf(plugin)) + " withholds it"});
      return;
    }
  }
}

}  // namespace

void checkLayout(ScopeExam& exam, const LockedPlugin& plugin) {
  const bool isAskedAsOne = plugin.source.kind->hasVersions || !plugin.nameInSource.empty();
  if (plugin.owner != Owner::Us || plugin.layout != PluginLayout::Unset || !plugin.whole || !isAskedAsOne ||
      plugin.agents.empty()) {
    return;
  }
  const Path place =
      plugin.parts.empty() ? exam.workspace.scope().root : firstPlaceOf(exam, plugin, plugin.parts.front());
  Selection again{.key = plugin.id,
                  .source = plugin.source,
                  .nameInSource = plugin.nameInSource,
                  .release = Selection::Release::ReadAgain,
                  .direct = plugin.direct,
                  .link = plugin.link,
                  .isAdded = true};
  try {
    FileStore files;
    const Target target = rehearse(exam.workspace, {.selections = {again}, .frozen = true}, files);
    const PlannedPlugin& planned = target.changes.at(plugin.id);
    if (planned.after && planned.after->isIntact()) {
      exam.diagnosis.addNotice(
          {issue::notWhole, place,
           fmt::format("{} lies loose, and would now be {}", plugin.id, planned.notes.front()),
           exam.command(addCommandOf(plugin)) + " installs it whole"});
    }
  } catch (const Error& error) {
    exam.diagnosis.addNotice(
        {issue::notWhole, place,
         fmt::format("whether {} is whole was not checked: {}", plugin.id, error.what())});
  }
}

void checkParts(ScopeExam& exam, const LockedPlugin& plugin) {
  if (plugin.owner != Owner::Us) {
    return;
  }
  for (const Part& part : plugin.parts) {
    for (const auto& [mention, place] : part.outside) {
      if (place.empty()) {
        exam.diagnosis.addNotice(
            {issue::deadReference, firstPlaceOf(exam, plugin, part),
             fmt::format("it refers to {}, which could not be installed with it", mention)});
      }
    }
    checkFrontmatter(exam, plugin, part);
  }
  if (plugin.wantsHooks && plugin.hooks() != nullptr && !plugin.runsHooks()) {
    exam.diagnosis.addNotice(
        {issue::awaitsApproval, firstPlaceOf(exam, plugin, plugin.parts.back()),
         fmt::format("the hooks of {} are withheld until you agree to them", plugin.id),
         exam.command(consentCommand(plugin, exam.workspace.scope(), "--hooks")) + " sets them up"});
  }
}

}  // namespace skills

#include <fmt/format.h>

#include "client/agents/loading.hpp"
#include "client/doctor/doctor.hpp"
#include "client/reconcile/releases.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

/// What `add` would choose or, if it would refuse them all, the newest in the range.
const Release& releaseToPreview(Session& session, const Source& source) {
  const Release* chosen = releaseToShow(session, source);
  if (chosen == nullptr) {
    throw Error(ExitCode::Refused, fmt::format("no release of {} matches {}", source.text(), source.range),
                "leave out the version to see which there are");
  }
  return *chosen;
}

SkillPreview previewSkill(const FoundSkill& found, const FileTree& files) {
  SkillPreview skill{.name = found.folder.text(), .description = found.description};
  for (const auto& [path, file] : files) {
    skill.files.push_back({path, file.content.size(), file.executable});
    if (equalsIgnoringCase(path.text(), skillFileName)) {
      skill.body = parseSkillDocument(file.content.bytes()).body;
    }
  }
  skill.findings = scanForRisks(files, skill.name);
  skill.listTokens = estimateTokens(found.name + found.description);
  skill.bodyTokens = estimateTokens(skill.body);
  return skill;
}

}  // namespace

PluginPreview previewPlugin(Session& session, const Source& source, const std::string& plugin) {
  Sources& sources = session.sources();
  sources.expect(
      {source.skills.empty() ? Demand::Extent::AllSkills : Demand::Extent::SomeSkills, source.skills});
  PluginPreview preview{.releases = sources.releases(source)};
  preview.shown = releaseToPreview(session, source);
  if (preview.shown.revoked) {
    return preview;
  }

  const Package package = sources.narrow(sources.open(preview.shown), plugin);
  preview.shown = package.release;
  if (const auto whole = pluginOf(package)) {
    preview.extras = describe(readPluginComponents(*package.tree, *whole, session.user));
  }

  const Discovery discovery = discoverIn(package, session.environment, source.skills, false);
  requireAllMatched(discovery, source.text());
  const auto& found = discovery.skills;
  const auto collected = collectFolders(*package.tree, mapped(found, &FoundSkill::path));
  for (std::size_t index = 0; index < found.size(); ++index) {
    if (const auto& failure = collected[index].failure) {
      session.user.warn(failure->what());
    }
    preview.skills.push_back(previewSkill(found[index], collected[index].files));
  }
  return preview;
}

}  // namespace skills

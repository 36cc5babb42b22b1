#include "client/operations/preview.hpp"

#include <fmt/format.h>

#include "client/agents/tokens.hpp"
#include "client/audit/audit.hpp"
#include "client/operations/fulfil.hpp"
#include "client/operations/reading.hpp"
#include "client/resolver/resolver.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

/// What `add` would choose or, if it would refuse them all, the newest in the range.
const Release& releaseToPreview(Session& session, const Source& source) {
  const Release* chosen = newestAllowed(session, Family{.source = source}, source.range);
  if (chosen == nullptr) {
    chosen = findIf(session.sources().releases(source),
                    [&](const Release& release) { return rangeAllows(source.range, release.pin.version); });
  }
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

  const Package package = narrowToPlugin(sources.open(preview.shown), plugin, session.terminal);
  preview.shown = package.release;
  if (const auto whole = pluginOf(package)) {
    preview.extras = describe(readPluginComponents(*package.tree, *whole, session.terminal));
  }

  const Discovery discovery = discoverIn(package, session.environment, source.skills, false);
  requireAllMatched(discovery, source.text());
  const auto& found = discovery.skills;
  std::vector<RelativePath> folders;
  folders.reserve(found.size());
  for (const auto& skill : found) {
    folders.push_back(skill.path);
  }
  const auto collected = collectFolders(*package.tree, folders);
  for (std::size_t index = 0; index < found.size(); ++index) {
    if (const auto& failure = collected[index].failure) {
      session.terminal.warn(failure->what());
    }
    preview.skills.push_back(previewSkill(found[index], collected[index].files));
  }
  return preview;
}

}  // namespace skills

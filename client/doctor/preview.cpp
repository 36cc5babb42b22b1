#include <fmt/format.h>

#include "client/agents/destinations.hpp"
#include "client/agents/loading.hpp"
#include "client/doctor/doctor.hpp"
#include "client/reconcile/releases.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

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
      SkillDocument document = parseSkillDocument(file.content.bytes());
      skill.facts = factsOf(document);
      skill.body = std::move(document.body);
    }
  }
  skill.findings = scanForRisks(files, skill.name);
  skill.listTokens = estimateTokens(found.name + found.description);
  skill.bodyTokens = estimateTokens(skill.body);
  return skill;
}

void previewOtherParts(PluginPreview& preview, SourceTree& tree, const Plugin& plugin,
                       const PluginComponents& components, const std::vector<RelativePath>& skills) {
  preview.otherFindings = scanPluginParts(tree, plugin, printableLine(plugin.manifest.name), skills);
  for (PartText& text : readPartTexts(tree, components)) {
    if (!text.body.empty() || !text.path.empty()) {
      SkillPreview& prompt =
          preview.prompts.emplace_back(SkillPreview{text.name, text.description, std::move(text.body)});
      prompt.listTokens = estimateTokens(prompt.name + prompt.description);
      prompt.bodyTokens = estimateTokens(prompt.body);
      prompt.facts.description = prompt.description;
    }
  }
}

}  // namespace

std::vector<const SkillPreview*> PluginPreview::texts() const {
  const auto addressOf = [](const SkillPreview& each) { return &each; };
  std::vector<const SkillPreview*> all = mapped(skills, addressOf);
  append(all, mapped(prompts, addressOf));
  return all;
}

std::vector<Finding> PluginPreview::findings() const {
  std::vector<Finding> all;
  for (const SkillPreview& skill : skills) {
    append(all, skill.findings);
  }
  append(all, otherFindings.value_or(std::vector<Finding>()));
  return all;
}

std::string PluginPreview::scanSummary() const {
  const std::size_t count = findings().size();
  return count > 0 ? countOf(count, "finding") : otherFindings ? "no findings" : "no findings in its skills";
}

std::vector<ListForecast> forecastLists(const PluginPreview& preview, const Environment& environment) {
  const Scope scope = scopesAround(environment).front();
  const std::string lead = SeenSkill{.kind = Part::Kind::Command}.label();
  AgentSurvey survey(environment);
  std::vector<ListForecast> forecasts;
  for (const Agent& agent : agentTable()) {
    if (agent.list.style == ListRule::Style::Whole || !isAgentDetected(agent, scope, environment)) {
      continue;
    }
    const AgentView view = survey.viewOf(agent.key);
    // One that is installed whole has its name in front.
    const bool isWhole = std::ranges::any_of(view.plugins, [&](const HostPlugin& each) {
      return each.contents.manifest.name == preview.shown.name;
    });
    const std::string plugin = isWhole ? preview.shown.name : "";
    std::vector<ArrivingPart> parts = mapped(preview.skills, [&](const SkillPreview& each) {
      return ArrivingPart{Part::Kind::Skill, each.name, &each.facts, plugin};
    });
    for (const SkillPreview& prompt : preview.prompts) {
      if (prompt.name.starts_with(lead)) {
        parts.push_back({Part::Kind::Command, prompt.name.substr(lead.size()), &prompt.facts, plugin});
      }
    }
    if (!parts.empty()) {
      forecasts.push_back(forecastList(view, parts, {}, scope, environment));
    }
  }
  return forecasts;
}

PluginPreview previewPlugin(Session& session, const Source& source, const std::string& plugin) {
  Sources& sources = session.sources();
  Demand demand{source.skills.empty() ? Demand::Extent::AllSkills : Demand::Extent::SomeSkills,
                source.skills};
  if (source.kind->hasVersions) {
    demand.plugins = {source.location};
    demand.purpose = Demand::Purpose::Show;
  }
  sources.expect(std::move(demand));
  PluginPreview preview{.releases = sources.releases(source)};
  preview.shown = releaseToPreview(session, source);
  if (preview.shown.revoked) {
    return preview;
  }

  const Package package = sources.narrow(sources.open(preview.shown), plugin);
  preview.shown = package.release;
  const auto whole = pluginOf(package);
  const PluginComponents components =
      whole ? readPluginComponents(*package.tree, *whole, session.user) : PluginComponents();
  preview.extras = describe(components);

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
  if (whole && !preview.extras.empty() && source.skills.empty()) {
    previewOtherParts(preview, *package.tree, *whole, components, mapped(found, &FoundSkill::path));
  }
  return preview;
}

}  // namespace skills

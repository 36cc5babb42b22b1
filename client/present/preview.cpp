#include <fmt/format.h>

#include "client/parts/lock_values.hpp"
#include "client/present/reports.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t versionsShown = 10;
constexpr std::size_t filesShown = 8;

std::string describeDependency(const Dependency& dependency) {
  return pluginId(dependency) + (dependency.range.empty() ? "" : " " + dependency.range);
}

Json releaseToJson(const Release& release) {
  return {{"version", textOrNull(release.pin.version)},
          {"commit", textOrNull(release.pin.commit)},
          {"digest", textOrNull(release.pin.digest)},
          {"date", release.date ? Json(formatTime(*release.date)) : Json()},
          {"yanked", release.yanked},
          {"revoked", release.revoked ? Json(*release.revoked) : Json()}};
}

Json skillPreviewToJson(const SkillPreview& skill) {
  Json files = Json::array();
  for (const PreviewFile& file : skill.files) {
    files.push_back({{"path", file.path.text()}, {"size", file.size}, {"executable", file.executable}});
  }
  return {{"name", skill.name},
          {"description", skill.description},
          {"listTokens", skill.listTokens},
          {"bodyTokens", skill.bodyTokens},
          {"files", files}};
}

Json previewToJson(const PluginPreview& preview) {
  const Release& release = preview.shown;
  Json json{{"name", release.name},
            {"description", release.description},
            {"source", release.source.text()},
            {"marketplace", textOrNull(release.source.marketplace)},
            {"trust", describe(release.trust)},
            {"alsoHolds", textOrNull(preview.extras)}};
  json.update(releaseToJson(release));
  setUnlessEmpty(json, "upstream", release.upstream);
  setUnlessEmpty(json, "publisher", release.publisher);
  setUnlessEmpty(json, "reviewers", release.reviewers);
  setUnlessEmpty(json, "deprecated", release.deprecated);
  for (const char* list : {"versions", "dependencies", "skills", "parts", "findings"}) {
    json[list] = Json::array();
  }
  for (const Release& other : preview.releases) {
    json["versions"].push_back(releaseToJson(other));
  }
  for (const auto& [name, marketplace, range] : release.dependencies) {
    json["dependencies"].push_back(
        {{"name", name}, {"marketplace", textOrNull(marketplace)}, {"range", range}});
  }
  json["skills"] = mapped(preview.skills, skillPreviewToJson);
  json["parts"] = mapped(preview.prompts, skillPreviewToJson);
  for (const Finding& finding : preview.findings()) {
    json["findings"].push_back({{"id", finding.id},
                                {"level", levelName(finding.level)},
                                {"skill", finding.skill},
                                {"file", finding.file},
                                {"line", finding.line},
                                {"message", finding.message}});
  }
  return json;
}

void printParagraph(Terminal& terminal, const StyledText& text, std::size_t indent) {
  const std::size_t width = std::clamp<std::size_t>(terminal.columns().value_or(100), 40, 100);
  for (const StyledText& line : text.wrapped(width - indent)) {
    terminal.print(std::string(indent, ' ') + line);
  }
}

Table factsOf(const PluginPreview& preview, const std::vector<ListForecast>& lists) {
  const Release& release = preview.shown;
  Table facts;
  const auto add = [&](const char* label, const std::string& value, Style style = Style::Plain) {
    if (!value.empty()) {
      facts.rows.push_back({styled(Style::Faint, label), styled(style, value)});
    }
  };

  std::size_t tokens = 0;
  for (const SkillPreview* text : preview.texts()) {
    tokens += text->listTokens;
  }
  add("Source", release.source.text());
  add("Fetched from", release.pin.resolved);
  add("Trust",
      fmt::format("{}{}", describe(release.trust),
                  release.pin.commit.empty() ? "" : ", " + release.pin.commit),
      release.trust == Trust::Signed ? Style::Good : Style::Plain);
  add("Imported from", release.upstream);
  add("Submitted by", release.publisher);
  add("Reviewed by", join(release.reviewers, ", "));
  add("Deprecated", release.deprecated, Style::Warning);
  add("Revoked", release.revoked.value_or(""), Style::Bad);
  add("Needs", join(mapped(release.dependencies, describeDependency), ", "));
  add(preview.skills.empty() ? "Holds" : "Also holds", preview.extras);
  if (tokens > 0) {
    add("Context",
        fmt::format("about {} tokens in every session, for {}{}", tokens,
                    countOf(preview.skills.size(), "skill"),
                    preview.prompts.empty() ? "" : " and " + countOf(preview.prompts.size(), "other part")));
  }
  for (const ListForecast& list : lists) {
    add(requireAgent(list.agent).name.c_str(), list.text(), list.fits() ? Style::Plain : Style::Warning);
  }
  if (tokens > 0 || preview.otherFindings) {
    add("Risk scan", preview.scanSummary(), preview.findings().empty() ? Style::Plain : Style::Warning);
  }
  return facts;
}

void printVersions(Terminal& terminal, const std::vector<Release>& releases, std::size_t limit) {
  Table table{.indent = 2};
  for (std::size_t index = 0; index < std::min(releases.size(), limit); ++index) {
    const Release& release = releases[index];
    table.rows.push_back({release.pin.version, release.date ? formatTime(*release.date).substr(0, 10) : "",
                          release.revoked ? styled(Style::Bad, "revoked: " + *release.revoked)
                                          : styled(Style::Warning, release.yanked ? "yanked" : "")});
  }
  terminal.print();
  terminal.print(styled(Style::Strong, "Versions"));
  terminal.print(table);
  if (releases.size() > limit) {
    terminal.print(
        styled(Style::Faint, fmt::format("  and {} more; --all shows them", releases.size() - limit)));
  }
}

void printSkillPreview(Terminal& terminal, const SkillPreview& skill, std::size_t limit) {
  terminal.print();
  terminal.print(
      styled(Style::Strong, skill.name) +
      styled(Style::Faint, fmt::format("  {}about {} tokens when used",
                                       skill.files.empty() ? "" : countOf(skill.files.size(), "file") + ", ",
                                       skill.bodyTokens)));
  printParagraph(terminal, skill.description, 2);
  Table files{.indent = 4};
  for (const PreviewFile& file : skill.files) {
    // No executable is ever left out.
    if (files.rows.size() < limit || file.executable) {
      files.rows.push_back(
          {file.path.text(), styled(Style::Faint, formatBytes(file.size)) +
                                 styled(Style::Warning, file.executable ? "  executable" : "")});
    }
  }
  terminal.print(files);
  if (const std::size_t more = skill.files.size() - files.rows.size(); more > 0) {
    terminal.print(styled(Style::Faint, fmt::format("    and {} more; --all shows them", more)));
  }
  for (const Finding& finding : skill.findings) {
    printParagraph(terminal, styled(Style::Warning, describe(finding)), 2);
  }
}

}  // namespace

void presentPreview(Terminal& terminal, const PluginPreview& preview, const std::vector<ListForecast>& lists,
                    bool showsAll) {
  if (terminal.wantsJson()) {
    Json json = previewToJson(preview);
    json["lists"] = mapped(lists, [](const ListForecast& list) {
      return Json{{"agent", list.agent},
                  {"model", textOrNull(list.budget.model)},
                  {"cut", list.cut},
                  {"pushedOut", list.pushedOut}};
    });
    terminal.json(json);
    return;
  }
  const Release& release = preview.shown;
  terminal.print(styled(Style::Strong, release.name) +
                 (release.pin.version.empty() ? "" : " " + release.pin.version));
  if (!release.description.empty()) {
    printParagraph(terminal, release.description, 0);
  }
  terminal.print();
  terminal.print(factsOf(preview, lists));

  if (release.trust == Trust::Signed) {
    printVersions(terminal, preview.releases, showsAll ? SIZE_MAX : versionsShown);
  }
  for (const SkillPreview* text : preview.texts()) {
    printSkillPreview(terminal, *text, showsAll ? SIZE_MAX : filesShown);
  }
  if (preview.otherFindings && !preview.otherFindings->empty()) {
    terminal.print();
    terminal.print(styled(Style::Strong, "Outside its skills"));
    for (const Finding& finding : *preview.otherFindings) {
      printParagraph(terminal, styled(Style::Warning, describe(finding)), 2);
    }
  }
  for (const char* code : {"S1", "S2", "S3"}) {
    if (contains(mapped(preview.findings(), &Finding::id), code)) {
      terminal.print(styled(Style::Faint, fmt::format("{} marks {}.", code, meaningOf(code))));
    }
  }
  if (preview.skills.empty() && preview.extras.empty() && !release.revoked) {
    terminal.print("It has no skills.");
  }
}

}  // namespace skills

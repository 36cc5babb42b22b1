#include <fmt/format.h>

#include <algorithm>

#include "client/audit/audit.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/stages.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Of a plugin's folder, only what is no other part.
std::vector<Finding> risksOf(const LockedPlugin& plugin, const Part& part, FileTree files) {
  if (part.kind != Part::Kind::Files) {
    return scanForRisks(
        files, part.isSkill() ? part.name : kindOf(part).lockKey(),
        part.isPrompt() && !files.empty() ? std::set{files.begin()->first} : std::set<RelativePath>());
  }
  std::erase_if(files, [&](const auto& file) {
    const RelativePath path = part.path / file.first;
    return std::ranges::any_of(plugin.parts, [&](const Part& other) {
      return other.isSkill()
                 ? path.isWithin(other.path)
                 : other.isPrompt() && file.first.text() == (other.kind == Part::Kind::Subagent
                                                                 ? "agents"
                                                                 : std::string(kindOf(other).lockKey())) +
                                                                "/" + other.name;
    });
  });
  return scanForRisks(files, part.name);
}

std::vector<Finding> newRisks(Workspace& workspace, const LockedPlugin& plugin, const Part& part,
                              const Part* before, const FileStore& store) {
  const bool isIntactFolder = part.kind == Part::Kind::Files && part.sourceDigest;
  const auto files = store.find((isIntactFolder ? part.sourceDigest : part.digest).value_or(Digest()));
  std::vector<Finding> findings = files ? risksOf(plugin, part, *files) : std::vector<Finding>();
  // The plan lists new executables itself.
  std::erase_if(findings, [](const Finding& finding) { return finding.id == "S3" && finding.line == 0; });
  if (findings.empty() || before == nullptr || !before->digest) {
    return findings;
  }
  if (const auto installed =
          workspace.installer().keptFiles(before->agreedDigest.value_or(*before->digest))) {
    // Each old finding excuses one new one, so that a second of its kind in a file still shows.
    for (const Finding& old : risksOf(plugin, part, *installed)) {
      const auto same = std::ranges::find_if(findings, [&](const Finding& finding) {
        return finding.id == old.id && finding.file == old.file && finding.message == old.message;
      });
      if (same != findings.end()) {
        findings.erase(same);
      }
    }
  }
  return findings;
}

}  // namespace

void review(Workspace& workspace, const LockedPlugin& plugin, const FileStore& store,
            PlannedPlugin& planned) {
  const LockedPlugin* installed = workspace.find(plugin.id);
  std::map<std::string, std::vector<std::string>> explained;
  for (const Part& part : plugin.parts) {
    const Part* before = installed == nullptr ? nullptr : installed->find(part.kind, part.name);
    // No agent reads a server's files as text.
    if (part.isServer() || !part.digest ||
        (before != nullptr && before->digest == part.digest && before->sourceDigest == part.sourceDigest)) {
      continue;
    }
    if (!part.mends.empty() && (part.agents.empty() || !looseAgents(plugin, part.agents).empty())) {
      planned.notes.push_back(
          plugin.link ? fmt::format("agents may not load {} as it is saved: see `skills audit`", part.name)
                      : fmt::format("mended {}/SKILL.md: {}", part.name, join(part.mends, "; ")));
    }
    for (const auto& [mention, place] : part.outside) {
      if (!place.empty()) {
        explained[fmt::format("`{}` is at `{}`", mention, place)].push_back(kindOf(part).label(part));
      }
    }
    for (const Finding& finding : newRisks(workspace, plugin, part, before, store)) {
      planned.findings.push_back(describe(finding));
      if (finding.isHiddenText()) {
        planned.hiddenText.push_back(planned.findings.back());
      }
    }
  }
  for (const auto& [line, parts] : explained) {
    planned.notes.push_back(fmt::format("adds to the text of {}: {}", foldedList(parts, 3), line));
  }
  if (const Part* hooks = plugin.hooks();
      hooks != nullptr && (installed == nullptr || installed->hooks() == nullptr ||
                           installed->hooks()->definition != hooks->definition)) {
    for (const std::string& line : describeHooks(hooks->definition)) {
      for (Finding finding : scanForRisks({{RelativePath::require("hooks"), {Blob(line)}}})) {
        finding.line = 0;
        addOnce(planned.findings, describe(finding));
      }
    }
  }
}

void noteUnaskedHooks(const LockedPlugin& plugin, const FileStore& store, PlannedPlugin& planned) {
  for (const Part& part : plugin.parts) {
    const auto form = part.forms.find(plugin.link && part.isSkill() ? Part::withHooks : "");
    const auto digest = form == part.forms.end() ? part.digest : form->second;
    // What was read for this plan has lost them already.
    const bool isAsPublished = (!planned.wasRead || plugin.link) && (part.isSkill() || part.isPrompt());
    const auto files = digest && isAsPublished ? store.find(*digest) : nullptr;
    const TreeFile* file =
        !files ? nullptr : findFile(*files, part.isSkill() ? skillFileName : files->begin()->first.text());
    const auto stripped =
        file == nullptr ? std::nullopt : stripFrontmatter(*file, keysThatRun(part), part.name);
    if (stripped) {
      append(planned.unaskedHooks,
             describeHooks(
                 compactJson({{"frontmatter", {{kindOf(part).label(part), Json::parse(stripped->taken)}}}})));
    }
  }
}

}  // namespace skills

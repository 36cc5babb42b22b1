#include "client/operations/review.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/audit/audit.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::vector<Finding> newRisks(Change& change, const FileTree& files, const FamilySkill& skill,
                              const FamilySkill* before) {
  std::vector<Finding> findings = scanForRisks(files, skill.folder.text());
  // The plan lists new executables itself.
  std::erase_if(findings, [](const Finding& finding) { return finding.id == "S3" && finding.line == 0; });
  if (findings.empty() || before == nullptr || !before->digest) {
    return findings;
  }
  if (const auto installed = change.workspace.installer().keptFiles(*before->digest)) {
    // Each old finding excuses one new one, so that a second of its kind in a file still shows.
    for (const Finding& old : scanForRisks(*installed, skill.folder.text())) {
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

void reviewFamily(Change& change, SourceTree& source, const Family& family) {
  const Family* installed = change.workspace.find(family.id);
  std::vector<std::string> neighbours;
  for (const FamilySkill& skill : family.skills) {
    neighbours.push_back(skill.folder.text());
  }
  std::vector<std::string> hiddenText;
  for (const FamilySkill& skill : family.skills) {
    const FamilySkill* before = installed == nullptr ? nullptr : installed->findSkill(skill.folder.text());
    if (!skill.digest || (before != nullptr && before->digest == skill.digest)) {
      continue;
    }
    const FileTree& files = change.files.at(*skill.digest);
    if (!skill.mends.empty()) {
      change.notes[family.id].push_back(
          family.link
              ? fmt::format("agents may not load {} as it is saved: see `skills audit`", skill.folder.text())
              : fmt::format("mended {}/SKILL.md: {}", skill.folder.text(), join(skill.mends, "; ")));
    }
    for (const Finding& finding : newRisks(change, files, skill, before)) {
      (finding.isHiddenText() && !change.force ? hiddenText : change.notes[family.id])
          .push_back(describe(finding));
    }
    for (const std::string& reference : danglingReferences(files, source, skill.path, neighbours)) {
      change.warnings[family.id].push_back(reference);
    }
  }
  if (!hiddenText.empty()) {
    throw Error(ExitCode::Refused,
                fmt::format("{} holds text that agents read and people cannot see:\n  {}", family.id,
                            join(hiddenText, "\n  ")),
                "tell its author; if you have checked it and trust it, repeat with --force");
  }
}

}  // namespace skills

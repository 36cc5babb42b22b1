#include <fmt/format.h>

#include <algorithm>

#include "client/audit/audit.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/stages.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::vector<Finding> newRisks(Workspace& workspace, const FileTree& files, const std::string& label,
                              const Part* before) {
  std::vector<Finding> findings = scanForRisks(files, label);
  // The plan lists new executables itself.
  std::erase_if(findings, [](const Finding& finding) { return finding.id == "S3" && finding.line == 0; });
  if (findings.empty() || before == nullptr || !before->digest) {
    return findings;
  }
  if (const auto installed = workspace.installer().keptFiles(*before->digest)) {
    // Each old finding excuses one new one, so that a second of its kind in a file still shows.
    for (const Finding& old : scanForRisks(*installed, label)) {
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

std::vector<std::string> review(Workspace& workspace, const LockedPlugin& plugin, SourceTree& source,
                                const FileStore& store, PlannedPlugin& planned) {
  const LockedPlugin* installed = workspace.find(plugin.id);
  auto neighbours = mapped(plugin.skills(), &Part::name);

  std::vector<std::string> warnings;
  for (const Part& part : plugin.parts) {
    const Part* before = installed == nullptr ? nullptr : installed->find(part.kind, part.name);
    // No agent reads a server's files as text.
    const auto files = part.digest && !part.isServer() ? store.find(*part.digest) : nullptr;
    if (!files || (before != nullptr && before->digest == part.digest)) {
      continue;
    }
    if (!part.mends.empty()) {
      planned.notes.push_back(
          plugin.link ? fmt::format("agents may not load {} as it is saved: see `skills audit`", part.name)
                      : fmt::format("mended {}/SKILL.md: {}", part.name, join(part.mends, "; ")));
    }
    for (const Finding& finding :
         newRisks(workspace, *files, part.isSkill() ? part.name : kindOf(part).lockKey(), before)) {
      planned.notes.push_back(describe(finding));
      if (finding.isHiddenText()) {
        planned.hiddenText.push_back(planned.notes.back());
      }
    }
    if (part.isSkill()) {
      append(warnings, danglingReferences(*files, source, part.path, neighbours));
    }
  }
  return warnings;
}

}  // namespace skills

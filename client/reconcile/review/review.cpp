#include "client/reconcile/review/review.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/audit/audit.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/fetch/patches.hpp"
#include "client/reconcile/review/access.hpp"
#include "client/reconcile/review/triggers.hpp"
#include "client/workspace/naming.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Of a plugin's folder, only what is no other part.
std::vector<Finding> risksOf(const LockedPlugin& plugin, const Part& part, FileTree files) {
  if (!part.isPluginFolder()) {
    return scanForRisks(
        files, kindOf(part).folderLabel(part),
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

std::vector<Finding> risksAtHand(const LockedPlugin& plugin, const Part& part, const FileLookup& lookUp) {
  std::vector<Finding> findings;
  if (part.isHooks()) {
    for (const std::string& line : kindOf(part).describeRuns(plugin, part)) {
      for (Finding finding : scanForRisks({{RelativePath::require("hooks"), {Blob(line)}}})) {
        finding.line = 0;
        addOnce(findings, finding);
      }
    }
    return findings;
  }
  if (const auto files = fullestFilesOf(plugin, part, lookUp)) {
    findings = risksOf(plugin, part, *files);
  }
  for (const auto& [form, digest] : plugin.outputOf(part).forms) {
    if (const auto files = part.builds && form != PartOutput::plain ? lookUp(digest) : nullptr) {
      for (const Finding& finding : risksOf(plugin, part, *files)) {
        addOnce(findings, finding);
      }
    }
  }
  // The plan lists new executables itself.
  std::erase_if(findings, [](const Finding& finding) { return finding.id == "S3" && finding.line == 0; });
  return findings;
}

bool isAsBefore(const LockedPlugin& plugin, const Part& part, const LockedPlugin& before, const Part& old) {
  return haveSameSource(before, old, plugin, part) &&
         (plugin.outputs.isRendered() || before.outputOf(old).forms == plugin.outputOf(part).forms) &&
         kindOf(part).describeRuns(plugin, part) == kindOf(old).describeRuns(before, old);
}

void noteOtherHistory(Session& session, const LockedPlugin& plugin, const LockedPlugin& installed,
                      PlannedPlugin& planned) {
  try {
    planned.review.leavesHistory = !session.sources().descends(plugin.source, plugin.pin, installed.pin);
  } catch (const Error& error) {
    addOnce(planned.notes,
            fmt::format("not checked whether its commit descends from the locked one: {}", error.what()));
  }
}

/// Whoever locked a release has accepted its hidden text, but a patch can come from anyone who can commit.
std::vector<std::string> hiddenTextOfPatch(Session& session, const PatchFile& patch) {
  const FileTree file{{patch.path, {Blob(session.readPatch(patch.path).value_or(""))}}};
  return mapped(filtered(scanForRisks(file), [](const Finding& each) { return each.isHiddenText(); }),
                [](const Finding& each) { return describe(each); });
}

void reviewContent(Workspace& workspace, PlannedPlugin& planned, FileStore& files) {
  const LockedPlugin& plugin = *planned.after;
  const FileLookup lookUp = workspace.lookUpFiles(files);
  Review& review = planned.review;
  const LockedPlugin* before = workspace.find(plugin.id);
  if (!planned.wasRead) {
    const auto older = workspace.state().behind.find(plugin.id);
    before = older == workspace.state().behind.end() ? nullptr : &older->second;
  }
  review.newAccess =
      accessBeyond(plugin.outputs.isRendered() ? plugin.access : readAccess(plugin, lookUp).access,
                   before == nullptr ? PluginAccess() : accessOf(workspace, *before, files).access);
  for (const Finding& finding : newRisks(plugin, before, lookUp)) {
    addOnce(review.findings, describe(finding));
    if (finding.isHiddenText() && planned.wasRead) {
      addOnce(review.hiddenText, describe(finding));
    }
  }
  if (planned.wasRead && before != nullptr) {
    noteOtherHistory(workspace.session(), plugin, *before, planned);
  } else if (!planned.wasRead && plugin.patch) {
    addOnce(planned.notes, "with the patch " + plugin.patch->path.text());
    review.hiddenText = hiddenTextOfPatch(workspace.session(), *plugin.patch);
  }
}

}  // namespace

std::vector<Finding> newRisks(const LockedPlugin& plugin, const LockedPlugin* before,
                              const FileLookup& lookUp) {
  std::vector<Finding> all;
  for (const Part& part : plugin.parts) {
    const Part* old = before == nullptr ? nullptr : before->find(part.kind, part.name);
    // No agent reads a server's files as text.
    std::vector<Finding> findings =
        part.isServer() || (old != nullptr && isAsBefore(plugin, part, *before, *old))
            ? std::vector<Finding>()
            : risksAtHand(plugin, part, lookUp);
    // Each old finding excuses one new one, so that a second of its kind in a file still shows.
    for (const Finding& known :
         findings.empty() || old == nullptr ? std::vector<Finding>() : risksAtHand(*before, *old, lookUp)) {
      const auto same = std::ranges::find_if(findings, [&](const Finding& finding) {
        return finding.id == known.id && finding.file == known.file && finding.message == known.message;
      });
      if (same != findings.end()) {
        findings.erase(same);
      }
    }
    append(all, findings);
  }
  return all;
}

void reviewPlan(Workspace& workspace, Plan& plan, const Consent& consent, FileStore& files) {
  // In a clone, these were read from the files that git brought.
  for (const auto& [digest, version] : plan.newVersions) {
    if (!files.find(digest)) {
      files.add(*version);
    }
  }
  const FileLookup lookUp = workspace.lookUpFiles(files);
  Landing landing = workspace.installer().landingOf(plan);
  for (PlannedPlugin& planned : plan.plugins) {
    if (!planned.after) {
      continue;
    }
    planned.review = {
        .triggers = findTriggers(
            {workspace.scope(), workspace.session().environment, landing, consent, lookUp}, *planned.after)};
    // A command that is about something else answers only for what it writes.
    if (planned.edits == Edits::Keep && !planned.wasRead) {
      std::erase_if(planned.review.triggers, [](const Trigger& trigger) { return !trigger.isWritten; });
    } else if (planned.wasRead ||
               (planned.after->isLocked() &&
                (planned.changes() || workspace.state().unrecorded.contains(planned.id)))) {
      reviewContent(workspace, planned, files);
    }
  }
}

}  // namespace skills

#include <fmt/format.h>

#include <algorithm>

#include "client/audit/audit.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/patches.hpp"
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

std::vector<Finding> risksAtHand(const LockedPlugin& plugin, const Part& part, const FileLookup& lookUp) {
  std::vector<Finding> findings;
  if (part.isHooks()) {
    for (const std::string& line : describeHooks(part.definition)) {
      for (Finding finding : scanForRisks({{RelativePath::require("hooks"), {Blob(line)}}})) {
        finding.line = 0;
        addOnce(findings, finding);
      }
    }
    return findings;
  }
  // An intact folder is at its fullest as it was published.
  for (const auto& version :
       {part.kind == Part::Kind::Files ? part.sourceDigest : std::nullopt, part.agreedDigest, part.digest}) {
    if (const auto files = version ? lookUp(*version) : nullptr) {
      findings = risksOf(plugin, part, *files);
      break;
    }
  }
  for (const auto& build : part.otherBuilds()) {
    const auto files = lookUp(build.second);
    for (const Finding& finding : files ? risksOf(plugin, part, *files) : std::vector<Finding>()) {
      addOnce(findings, finding);
    }
  }
  // The plan lists new executables itself.
  std::erase_if(findings, [](const Finding& finding) { return finding.id == "S3" && finding.line == 0; });
  return findings;
}

bool isAsBefore(const Part& part, const Part* before) {
  return before != nullptr && before->hasContentOf(part) && before->sourceDigest == part.sourceDigest;
}

/// An older lock does not say, so its files are read.
PluginAccess accessOfLocked(Workspace& workspace, const LockedPlugin& plugin, FileStore& store) {
  if (plugin.access) {
    return *plugin.access;
  }
  const AccessReading atHand = readAccess(plugin, workspace.lookUpFiles(store));
  if (atHand.isComplete || plugin.owner == Owner::OtherTool) {
    return atHand.access;
  }
  try {
    restorePlugin(workspace.session(), plugin, store);
    return readAccess(plugin, workspace.lookUpFiles(store)).access;
  } catch (const Error&) {
    return atHand.access;  // The rest then counts as new.
  }
}

void noteOtherHistory(Session& session, const LockedPlugin& plugin, const LockedPlugin& installed,
                      PlannedPlugin& planned) {
  try {
    planned.leavesHistory = !session.sources().descends(plugin.source, plugin.pin, installed.pin);
  } catch (const Error& error) {
    addOnce(planned.notes,
            fmt::format("not checked whether its commit descends from the locked one: {}", error.what()));
  }
}

void noteChangedText(const LockedPlugin& plugin, const LockedPlugin* installed, PlannedPlugin& planned) {
  std::map<std::string, std::vector<std::string>> explained;
  for (const Part& part : plugin.parts) {
    if (isAsBefore(part, installed == nullptr ? nullptr : installed->find(part.kind, part.name))) {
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
  }
  for (const auto& [line, parts] : explained) {
    planned.notes.push_back(fmt::format("adds to the text of {}: {}", foldedList(parts, 3), line));
  }
}

/// Whoever locked a release has accepted its hidden text, but a patch can come from anyone who can commit.
std::vector<std::string> hiddenTextOfPatch(Session& session, const PatchFile& patch) {
  const FileTree file{{patch.path, {Blob(session.readPatch(patch.path).value_or(""))}}};
  return mapped(filtered(scanForRisks(file), [](const Finding& each) { return each.isHiddenText(); }),
                [](const Finding& each) { return describe(each); });
}

}  // namespace

std::vector<Finding> newRisks(const LockedPlugin& plugin, const LockedPlugin* before,
                              const FileLookup& lookUp) {
  std::vector<Finding> all;
  for (const Part& part : plugin.parts) {
    const Part* old = before == nullptr ? nullptr : before->find(part.kind, part.name);
    // No agent reads a server's files as text.
    std::vector<Finding> findings =
        part.isServer() || isAsBefore(part, old) ? std::vector<Finding>() : risksAtHand(plugin, part, lookUp);
    // Each old finding excuses one new one, so that a second of its kind in a file still shows.
    for (const Finding& known :
         findings.empty() || old == nullptr ? std::vector<Finding>() : risksAtHand(plugin, *old, lookUp)) {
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

void review(Workspace& workspace, const LockedPlugin& plugin, FileStore& store, PlannedPlugin& planned) {
  const LockedPlugin* installed = workspace.find(plugin.id);
  planned.newAccess =
      accessBeyond(plugin.access.value_or(PluginAccess()),
                   installed == nullptr ? PluginAccess() : accessOfLocked(workspace, *installed, store));
  if (installed != nullptr) {
    noteOtherHistory(workspace.session(), plugin, *installed, planned);
  }
  if (installed != nullptr && installed->patch && !plugin.patch) {
    planned.notes.push_back("no longer has the patch " + installed->patch->path.text());
  } else if (plugin.patch) {
    addOnce(planned.notes, "with the patch " + plugin.patch->path.text());
  }
  noteChangedText(plugin, installed, planned);
  for (const Finding& finding : newRisks(plugin, installed, workspace.lookUpFiles(store))) {
    addOnce(planned.findings, describe(finding));
    if (finding.isHiddenText()) {
      addOnce(planned.hiddenText, describe(finding));
    }
  }
}

void reviewRestores(Workspace& workspace, Plan& plan, const FileStore& store) {
  const FileLookup stored = workspace.lookUpFiles(store);
  // In a clone, these were read from the files that git brought.
  const FileLookup lookUp = [&](const Digest& digest) {
    return plan.newVersions.contains(digest) ? plan.newVersions.at(digest) : stored(digest);
  };
  for (PlannedPlugin& planned : plan.plugins) {
    if (!planned.after || planned.wasRead || planned.edits == Edits::Keep ||
        planned.after->owner != Owner::Us ||
        !(planned.changes() || workspace.state().unrecorded.contains(planned.id))) {
      continue;
    }
    const LockedPlugin& plugin = *planned.after;
    requireAccessAsLocked(plugin, lookUp);
    const auto older = workspace.state().behind.find(plugin.id);
    const LockedPlugin* before = older == workspace.state().behind.end() ? nullptr : &older->second;
    planned.findings =
        mapped(newRisks(plugin, before, lookUp), [](const Finding& each) { return describe(each); });
    planned.newAccess =
        accessBeyond(plugin.access.value_or(PluginAccess()),
                     before == nullptr ? PluginAccess() : before->access.value_or(PluginAccess()));
    if (plugin.patch) {
      planned.notes.push_back("with the patch " + plugin.patch->path.text());
      planned.hiddenText = hiddenTextOfPatch(workspace.session(), *plugin.patch);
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

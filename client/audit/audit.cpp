#include "client/audit/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "client/audit/paths.hpp"
#include "client/audit/plugins/plugin_subject.hpp"
#include "client/audit/subject.hpp"
#include "client/audit/text/text.hpp"
#include "registry-schema/discovery/skill_places.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/json/json.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace audit {
namespace {

Finding unreadable(const std::string& skill, const Error& error) {
  return {"A1", FindingLevel::Error, skill, std::string(skillFileName), 0, printableLine(error.what())};
}

/// The plugin.json nearest above the skill, as its bytes.
std::string manifestAbove(const SkillPlace& place) {
  std::string above;
  for (int level = 0; level <= 3; ++level, above += "../") {
    for (const std::string_view name : pluginManifestPlaces()) {
      const std::string path = above + std::string(name);
      if (const auto inside = place.folder.resolve(path);
          inside && resolveLinks(place.tree, *inside).isFile()) {
        return readManifestBytes(place.tree, resolveLinks(place.tree, *inside).path);
      }
      if (const Path file = (place.onDisk.value_or("") / path).normal();
          place.onDisk && statusOfTarget(file).kind == FileKind::File) {
        return readFile(file, limits::manifestBytes.value);
      }
    }
  }
  return "{}";
}

/// A plugin cannot turn off the S checks, which are there for its users.
void ignoreAsItsPluginSays(const SkillPlace& place, SkillAudit& audit) {
  try {
    const JsonOrigin origin{"plugin.json"};
    const std::string bytes = manifestAbove(place);
    const Json document = parseEditedJson(
        decodeText(bytes).utf8.find(R"("audit")") == std::string::npos ? "{}" : bytes, origin);
    const auto metadata = JsonReader(document, origin).find("metadata");
    const auto settings = metadata ? metadata->find("audit") : std::nullopt;
    for (const JsonReader& id : settings ? settings->at("ignore").elements() : std::vector<JsonReader>()) {
      if (id.string().starts_with('S') || !contains(mapped(allChecks(), &Check::id), id.string())) {
        id.fail("must be the id of a check from A1 to P1");
      }
      audit.ignored.insert(id.string());
    }
  } catch (const Error& error) {
    if (!audit.isPlugin) {
      audit.findings.push_back({"A1", FindingLevel::Warning, place.name, std::string(skillFileName), 0,
                                printableLine(error.what())});
    }
  }
}

void dropIgnored(SkillAudit& audit, const AuditOptions& options) {
  audit.ignored.insert(options.ignored.begin(), options.ignored.end());
  std::erase_if(audit.findings, [&](const Finding& finding) { return audit.ignored.contains(finding.id); });
}

SkillAudit runChecks(const SkillPlace& place, const AuditOptions& options, const Environment& environment) {
  SkillAudit audit{place.name, place.onDisk.value_or("")};
  ignoreAsItsPluginSays(place, audit);
  try {
    Subject subject(place, options, environment);
    for (const auto check : {checkFrontmatter, checkSiblings, checkBundledFiles, checkOutsidePaths,
                             checkFolder, checkScripts, checkDisclosure, checkClaims, checkOutsideGates}) {
      check(subject);
    }
    append(audit.findings, subject.takeFindings());
    append(audit.findings, scanForRisks(subject.files, place.name));
    std::ranges::stable_sort(audit.findings, {},
                             [](const Finding& each) { return std::tie(each.id, each.file, each.line); });
    audit.passedValidator = subject.passedValidator;
    dropIgnored(audit, options);
  } catch (const Error& error) {
    audit.findings = {unreadable(place.name, error)};
  }
  return audit;
}

/// The skills of a tree, parents first. A SKILL.md among another skill's tests or templates is material of
/// that skill, and a deep `skill.md` is more often a page about skills than a misnamed one.
std::vector<RelativePath> skillFoldersOf(SourceTree& tree) {
  std::vector<RelativePath> folders;
  std::vector<RelativePath> enclosing;
  for (const RelativePath& folder : allSkillFolders(tree, {})) {
    while (!enclosing.empty() && !folder.isWithin(enclosing.back())) {
      enclosing.pop_back();
    }
    const RelativePath inner = enclosing.empty() ? RelativePath() : folder.relativeTo(enclosing.back());
    const bool isMaterial = isTestMaterial(inner) || startsWithAny(inner.text(), {"assets/", "templates/"});
    const bool isPage =
        findSkillFile(tree, folder)->name != skillFileName &&
        (!enclosing.empty() || (folder.depth() > 1 && folder.parent().fileName() != "skills"));
    if (!isMaterial && !isPage) {
      folders.push_back(folder);
      enclosing.push_back(folder);
    }
  }
  return folders;
}

class PathAuditor {
 public:
  PathAuditor(const AuditOptions& options, const Environment& environment, Spool& spool)
      : options_(options), environment_(environment), spool_(spool) {}

  void add(const Path& root) {
    try {
      const auto tree = openFolderTree(root, spool_);
      std::vector<RelativePath> folders = skillFoldersOf(*tree);
      const std::vector<Path> linked =
          findSkillFile(*tree, {}) == nullptr ? linkedSkillsIn(root) : std::vector<Path>();
      std::vector<SkillAudit> plugins = auditPlugins(*tree, root, folders, options_, environment_);
      if (folders.empty() && linked.empty() && plugins.empty()) {
        folders.emplace_back();
      }
      for (auto folder = folders.begin(); folder != folders.end(); ++folder) {
        std::vector<RelativePath> inner;
        for (auto next = folder + 1; next != folders.end() && next->isWithin(*folder); ++next) {
          inner.push_back(next->relativeTo(*folder));
        }
        addSkill(*tree, *folder, folder->empty() ? root : root / folder->text(), std::move(inner));
      }
      for (SkillAudit& plugin : plugins) {
        const Path folder = plugin.folder == root ? Path() : plugin.folder.relativeTo(root);
        ignoreAsItsPluginSays({*tree, RelativePath::require(folder.string()), plugin.skill}, plugin);
        if (const std::string origin = originOf(plugin.folder);
            origin.empty() || copies_.emplace(origin, "").second) {
          dropIgnored(audits_.emplace_back(plugin), options_);
          audits_.back().installedFrom = origin;
        }
      }
      std::ranges::for_each(linked, [this](const Path& link) { add(link); });
    } catch (const Error& error) {
      const std::string name = printableLine(root.fileName());
      audits_.push_back({name, root, {unreadable(name, error)}});
    }
  }

  std::vector<SkillAudit> take() { return std::move(audits_); }

 private:
  /// An agent's skills folder often holds only links to skills that are kept elsewhere.
  static std::vector<Path> linkedSkillsIn(const Path& folder) {
    std::vector<Path> links;
    for (const auto& [name, kind] : listFolder(folder)) {
      if (kind == FileKind::Link && statusOfTarget(folder / name / skillFileName).kind == FileKind::File) {
        links.push_back(folder / name);
      }
    }
    return links;
  }

  std::string originOf(const Path& folder) const {
    for (Path path = realPath(folder); path.isBelowRoot(); path = path.parent()) {
      if (const auto place = options_.installed.find(path); place != options_.installed.end()) {
        return place->second;
      }
    }
    return {};
  }

  /// Each agent has a copy of what is installed. One that was edited counts as a skill of its own.
  bool isFirstCopy(const Path& onDisk) {
    const auto copy = options_.copies.find(realPath(onDisk));
    return copy == options_.copies.end() || copies_.emplace(originOf(onDisk), copy->second).second;
  }

  void addSkill(SourceTree& tree, const RelativePath& folder, const Path& onDisk,
                std::vector<RelativePath> inner) {
    if (seen_.insert(realPath(onDisk)).second && isFirstCopy(onDisk)) {
      const std::string name = printableLine(onDisk.fileName());
      audits_.push_back(runChecks({tree, folder, name, onDisk, std::move(inner)}, options_, environment_));
      audits_.back().installedFrom = originOf(onDisk);
    }
  }

  const AuditOptions& options_;
  const Environment& environment_;
  Spool& spool_;
  std::set<Path> seen_;
  std::set<std::pair<std::string, std::string>> copies_;
  std::vector<SkillAudit> audits_;
};

Path folderToAudit(const Path& given, const Environment& environment) {
  Path path = environment.resolve(given);
  const FileKind kind = statusOfTarget(path).kind;
  if (kind == FileKind::Folder) {
    return path;
  }
  if (kind == FileKind::File && equalsIgnoringCase(path.fileName(), skillFileName)) {
    return path.parent();
  }
  throw Error(
      ExitCode::Usage,
      fmt::format("{} {}", given.string(), kind == FileKind::Missing ? "does not exist" : "is not a folder"),
      "name the folder of a skill, a plugin or a repository");
}

}  // namespace
}  // namespace audit

std::size_t countFindings(const std::vector<SkillAudit>& audits, FindingLevel level) {
  std::size_t count = 0;
  for (const SkillAudit& audit : audits) {
    count += std::ranges::count(audit.findings, level, &Finding::level);
  }
  return count;
}

std::vector<SkillAudit> auditPaths(const std::vector<Path>& paths, const AuditOptions& options,
                                   const Environment& environment, Spool& spool) {
  audit::PathAuditor auditor(options, environment, spool);
  for (const Path& path : paths) {
    auditor.add(audit::folderToAudit(path, environment));
  }
  return auditor.take();
}

std::vector<Finding> auditSkill(SourceTree& tree, const RelativePath& folder, const std::string& name,
                                const Environment& environment) {
  return audit::runChecks({tree, folder, name}, {}, environment).findings;
}

}  // namespace skills

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "client/audit/paths.hpp"
#include "client/audit/subject.hpp"
#include "registry-schema/plugins/plugin_manifest.hpp"
#include "registry-schema/tree_links.hpp"

namespace skills::audit {
namespace {

void checkLink(Subject& subject, const RelativePath& link) {
  const SkillPlace& place = subject.place;
  const ResolvedPath target = resolveLinks(place.tree, place.folder / link);
  const bool exists = target.isFile() || target.isFolder();
  if (!exists || !target.path.isWithin(place.folder)) {
    const bool leaves = exists || target.outcome == ResolvedPath::Outcome::Outside;
    subject.report(
        "B3", FindingLevel::Error, link, 0,
        fmt::format("it is a link to {}, which {}", quote(place.tree.linkTarget(place.folder / link)),
                    leaves ? "leaves the skill" : "leads nowhere"));
  }
}

/// Looks at the folder as it lies, with what an install would leave out or resolve.
void walk(Subject& subject, const RelativePath& folder, std::vector<RelativePath>& litter) {
  const SkillPlace& place = subject.place;
  for (const std::string& name : place.tree.unlisted(place.folder / folder)) {
    subject.report(
        "B6", FindingLevel::Warning, folder.empty() ? subject.skillFile : folder, 0,
        fmt::format("{} is no regular file with a portable name, and would not be installed", quote(name)));
  }
  std::map<std::string, std::string> namesSoFar;
  for (const SourceEntry& entry : place.tree.list(place.folder / folder)) {
    const RelativePath path = folder / entry.name;
    if (const auto problem = windowsNameProblem(entry.name)) {
      subject.report("B6", FindingLevel::Warning, path, 0, "Windows cannot hold this name: " + *problem);
    }
    if (const auto [first, isNew] = namesSoFar.try_emplace(caseBlindName(entry.name), entry.name); !isNew) {
      subject.report("B6", FindingLevel::Warning, path, 0,
                     fmt::format("Windows and macOS take this name and {} for one", quote(first->second)));
    }
    if (isLitter(entry.name)) {
      litter.push_back(path);
    } else if (entry.kind == SourceEntry::Kind::Link) {
      checkLink(subject, path);
    } else if (entry.kind == SourceEntry::Kind::Folder && !equalsIgnoringCase(entry.name, ".git") &&
               entry.name != "__pypackages__" && !subject.isInInnerSkill(path)) {
      walk(subject, path, litter);
    }
  }
}

std::set<std::string> ignoredByGit(const Subject& subject, const std::vector<RelativePath>& paths) {
  if (paths.empty() || !subject.place.onDisk) {
    return {};
  }
  std::string input;
  for (const RelativePath& path : paths) {
    input += "./" + path.text() + '\0';
  }
  // The audited repository's own configuration could name a program as its file monitor.
  const auto answer = runTool(
      subject.environment,
      {"git", "-c", "core.fsmonitor=false", "-C", *subject.place.onDisk, "check-ignore", "-z", "--stdin"},
      input);
  const std::string output = answer ? answer->output : "";
  const std::vector<std::string_view> ignored = split(output, '\0');
  return {ignored.begin(), ignored.end()};
}

bool hasChangelog(const Subject& subject) {
  std::string above;
  for (int level = 0; level <= 3; ++level, above += "../") {
    const auto isThere = [&](std::string_view name) { return subject.reaches(above + std::string(name)); };
    const bool isPluginRoot = std::ranges::any_of(pluginManifestPlaces(), isThere);
    if ((level == 0 || isPluginRoot) && isThere("CHANGELOG.md")) {
      return true;
    }
    if (isPluginRoot) {
      break;
    }
  }
  return false;
}

}  // namespace

void checkFolder(Subject& subject) {
  if (const auto problem = windowsNameProblem(subject.place.folder.fileName())) {
    subject.report("B6", FindingLevel::Warning, 0,
                   "Windows cannot hold the name of the skill's folder: " + *problem);
  }
  std::vector<RelativePath> litter;
  walk(subject, {}, litter);
  const std::set<std::string> ignored = ignoredByGit(subject, litter);
  for (const RelativePath& path : litter) {
    const bool isIgnored = ignored.contains("./" + path.text());
    subject.report(
        "B6", isIgnored ? FindingLevel::Info : FindingLevel::Warning, path, 0,
        isIgnored ? "a tool left this behind, and git ignores it" : "a tool left this behind; delete it");
  }
  if (!hasChangelog(subject)) {
    subject.report("B5", subject.options.requireChangelog ? FindingLevel::Error : FindingLevel::Info, 0,
                   "neither the skill nor its plugin has a CHANGELOG.md");
  }
  if (std::ranges::none_of(subject.files, [](const auto& entry) { return isEvaluation(entry.first); })) {
    subject.report("F4", FindingLevel::Info, 0,
                   "there are no trigger evaluations, such as assets/trigger-evals.json");
  }
}

}  // namespace skills::audit

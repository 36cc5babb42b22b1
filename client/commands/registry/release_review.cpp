#include "client/commands/registry/release_review.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/audit/audit.hpp"
#include "client/commands/command.hpp"
#include "client/commands/registry/publishing.hpp"
#include "client/present/registry.hpp"
#include "index/site/site.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/collections.hpp"
#include "support/http/url.hpp"

namespace skills {

PluginReview reviewRelease(const PublishedVersion& version, SourceTree& tree) {
  PluginReview review;
  const Plugin plugin = readPlugin(tree, {}).value_or(Plugin());
  const FileTree files = collectFolder(tree, {}).files;
  for (const auto& [path, file] : files) {
    const bool isPrompt = path.fileName() == skillFileName || path.text().starts_with("commands/");
    const bool isForPeople = path.depth() == 1 && !isPrompt && path.text().ends_with(".md");
    const FileAccess found = isForPeople ? FileAccess() : readFileAccess(path, file, isPrompt);
    review.access["tools"].insert(found.tools.begin(), found.tools.end());
    review.access["hosts"].insert(found.hosts.begin(), found.hosts.end());
    review.access["packages"].insert(found.packages.begin(), found.packages.end());
    review.access["instructions"].insert(found.instructions.begin(), found.instructions.end());
    review.access["commands"].insert(found.commands.begin(), found.commands.end());
    if (file.executable) {
      review.access["executables"].insert(path.text());
    }
  }
  std::erase_if(review.access, [](const auto& kind) { return kind.second.empty(); });
  std::vector<Finding> findings =
      scanPluginParts(tree, plugin, plugin.manifest.name, mapped(version.skills, &PublishedSkill::path));
  for (const PublishedSkill& skill : version.skills) {
    append(findings, scanForRisks(subtree(files, skill.path), skill.name));
  }
  // The page lists executables, hooks and servers by themselves.
  std::erase_if(findings,
                [](const Finding& each) { return each.level == FindingLevel::Info && each.line == 0; });
  std::ranges::stable_sort(findings, {}, &Finding::level);
  review.risks = mapped(findings, publishedFindingOf);
  return review;
}

}  // namespace skills

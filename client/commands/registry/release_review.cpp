#include "client/commands/registry/release_review.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/audit/audit.hpp"
#include "client/commands/registry/publishing.hpp"
#include "client/parts/servers/server.hpp"
#include "client/reconcile/review/access_entries.hpp"
#include "registry-schema/plugins/plugin_files.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_files.hpp"
#include "registry-schema/skill_name.hpp"
#include "support/collections.hpp"
#include "support/http/credentials.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

void reviewReleaseFiles(const FileTree& files, const PluginComponents& components, PluginReview& review) {
  std::set<RelativePath> prompts;
  for (const auto* kind : {&components.commands, &components.subagents, &components.rules}) {
    for (const PluginPrompt& prompt : *kind) {
      prompts.insert(prompt.sourcePath);
    }
  }
  for (const auto& [path, file] : files) {
    const bool isPrompt = equalsIgnoringCase(path.fileName(), skillFileName) || prompts.contains(path);
    const bool isForPeople = path.depth() == 1 && !isPrompt && path.text().ends_with(".md");
    if (!isForPeople) {
      addFileAccess(review.access, readFileAccess(path, file, isPrompt));
    }
    if (file.executable) {
      review.access["executables"].insert(path.text());
    }
  }
}

std::vector<std::string> hooksOfRelease(SourceTree& tree, const Plugin& plugin) {
  try {
    std::vector<std::string> warnings;
    return describeHooks(splitPlugin(gatherPlugin(tree, plugin, warnings)).hooks);
  } catch (const Error& error) {
    return {fmt::format("cannot be read: {}", error.what())};
  }
}

ReviewedServer reviewServer(const McpServer& server) {
  ReviewedServer reviewed{.name = server.name,
                          .definition = withoutCredentials(describeServer(server)),
                          .isInstallable = server.problem.empty() && SkillName::parse(server.name),
                          .needsClaudeCode = !problemOf(server).empty()};
  for (const VariableReference& reference : referencesIn(server)) {
    if (!reference.name.empty() && !reference.isFolder() && !reference.isEditors()) {
      addOnce(reviewed.variables, reference.name);
    }
  }
  return reviewed;
}

}  // namespace

PluginReview reviewRelease(const PublishedVersion& version, SourceTree& tree) {
  PluginReview review;
  Reporter quiet;
  const Plugin plugin = readPlugin(tree, {}).value_or(Plugin());
  const PluginComponents components = readPluginComponents(tree, plugin, quiet);
  const FileTree files = collectFolder(tree, {}).files;
  reviewReleaseFiles(files, components, review);
  for (const std::string& hook : hooksOfRelease(tree, plugin)) {
    addRunAccess(review.access, "hooks", hook);
    review.hooks.push_back(withoutCredentials(hook));
  }
  for (const McpServer& server : components.mcpServers) {
    addRunAccess(review.access, "servers", server.name + ": " + describeServer(server));
    review.servers.push_back(reviewServer(server));
  }
  std::vector<Finding> findings =
      scanPluginParts(tree, plugin, plugin.manifest.name, mapped(version.skills, &PublishedSkill::path));
  for (const PublishedSkill& skill : version.skills) {
    append(findings, scanForRisks(subtree(files, skill.path), skill.name));
  }
  // The access lists executables, hooks and servers by themselves.
  std::erase_if(findings,
                [](const Finding& each) { return each.level == FindingLevel::Info && each.line == 0; });
  std::ranges::stable_sort(findings, {}, &Finding::level);
  review.risks = mapped(findings, publishedFindingOf);
  return review;
}

}  // namespace skills

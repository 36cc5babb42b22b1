#include "client/reconcile/fetch/empty_plugin.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/parts/part_kind.hpp"
#include "registry-schema/discovery/skill_places.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool isLoadedIntact(const LockedPlugin& plugin) {
  return looseAgents(plugin, plugin.agents) != plugin.agents;
}

/// For a source that does not look like one that its user has yet to write.
std::optional<Error> whyNoSkills(const PartReading& reading) {
  const Package& package = reading.package;
  const std::string& id = reading.plugin.id;
  const auto listed = filtered(discoverPackageSkills(package).warnings,
                               [](const std::string& warning) { return !warning.starts_with("skipped "); });
  if (!listed.empty()) {
    const bool hasOthers = !allSkillFolders(*package.tree, {}).empty();
    const std::string source =
        package.release.pin.resolved.empty() ? "SOURCE" : shellQuote(package.release.pin.resolved);
    return Error(
        ExitCode::Refused, fmt::format("{} has nothing to install: {}", id, foldedList(listed, 3)),
        "ask its author to correct the manifest" +
            (hasOthers
                 ? fmt::format("; `skills add {} --list` shows the skills that its source has elsewhere",
                               source)
                 : ""));
  }
  const std::vector<std::string> unread =
      reading.manifest ? reading.manifest->manifest.unusedKeys : std::vector<std::string>();
  if (const auto* key =
          findIf(unread, [](const std::string& each) { return each.starts_with("extensions."); })) {
    return Error(
        ExitCode::Refused,
        printableLine(fmt::format(
            "{} has no parts in its folder, and its manifest's `{}` is for another program", id, *key)),
        "its owner may publish the built plugins on another branch, which `SOURCE#BRANCH` names");
  }
  if (!reading.manifest && findFirstFile(*package.tree, package.base, {"hooks.json", "hooks/hooks.json"})) {
    return Error(ExitCode::Refused, fmt::format("{} has hooks, but is no plugin", id),
                 "hooks are installed only with a plugin; a plugin.json with a name makes it one");
  }
  if (!package.plugin && findFirstFile(*package.tree, package.base, marketplaceManifestPlaces())) {
    return Error(
        ExitCode::Refused, fmt::format("{} is a marketplace, and has no skills of its own", id),
        fmt::format("run `skills marketplace add {}`, then add its plugins by name", shellQuote(id)));
  }
  return std::nullopt;
}

}  // namespace

bool givesSomething(const PartReading& reading, bool mayGetHooks) {
  const LockedPlugin& plugin = reading.plugin;
  const auto isUsed = [&](const Part& part) {
    return part.isHooks() ? mayGetHooks && !kindOf(part).agentsOf(plugin, part).empty()
                          : !part.isPluginFolder();
  };
  const auto needsNoConsent = [](const std::string& part) {
    return part == "output styles" || part == "workflows" || part == "themes";
  };
  return !plugin.dependencies.empty() || std::ranges::any_of(plugin.parts, isUsed) ||
         (isLoadedIntact(plugin) && std::ranges::any_of(reading.components.otherParts, needsNoConsent));
}

Error nothingToInstall(const PartReading& reading, bool wasInstalled) {
  const LockedPlugin& plugin = reading.plugin;
  const std::string otherParts = describe(reading.components);
  if (wasInstalled && !reading.selection.isAdded) {
    return {ExitCode::Refused, fmt::format("{} no longer offers any of the installed skills", plugin.id),
            fmt::format("they stay as they are; `skills remove {}` removes them", shellQuote(plugin.id))};
  }
  if (const auto cause = otherParts.empty() ? whyNoSkills(reading) : std::nullopt) {
    return *cause;
  }
  if (otherParts.empty()) {
    return {
        ExitCode::Refused, fmt::format("{} has no skills", plugin.id),
        "a skill is a folder with a SKILL.md that gives a name and a description; `skills init` makes one"};
  }
  std::vector<std::string> flags;
  const auto usable =
      filtered(reading.components.mcpServers, [](const McpServer& each) { return each.problem.empty(); });
  if (!usable.empty()) {
    flags.push_back("--mcp " +
                    join(mapped(usable, [](const McpServer& each) { return shellQuote(each.name); }), " "));
  }
  const bool hasOtherParts = !reading.components.otherParts.empty();
  if (hasOtherParts && plugin.layout == PluginLayout::Loose) {
    flags.emplace_back("--layout plugin");
  }
  if (hasOtherParts && !plugin.wantsHooks && (plugin.hooks() != nullptr || !plugin.isIntact())) {
    flags.emplace_back("--hooks");
  }
  const bool lacksAgent =
      plugin.hooks() != nullptr ? hookParts().agentsOf(plugin, *plugin.hooks()).empty() : flags.empty();
  if (lacksAgent && !contains(plugin.agents, "claude-code")) {
    flags.emplace_back("-a claude-code");
  }
  const auto* broken =
      findIf(reading.components.mcpServers, [](const McpServer& each) { return !each.problem.empty(); });
  return {
      ExitCode::Refused, printableLine(fmt::format("{} has no skills; it holds {}", plugin.id, otherParts)),
      printableLine(broken != nullptr && usable.empty() && !hasOtherParts
                        ? fmt::format("its server {} cannot be installed: {}", broken->name, broken->problem)
                    : flags.empty() ? "no agent takes those from this program"
                                    : fmt::format("repeat the command with `{}`", join(flags, " ")))};
}

}  // namespace skills

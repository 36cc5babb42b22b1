#include <fmt/format.h>

#include "client/agents/agent_table.hpp"
#include "client/parts/files.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/fetch/layout_choice.hpp"
#include "client/reconcile/patches.hpp"
#include "client/reconcile/releases.hpp"
#include "client/reconcile/stages.hpp"
#include "client/workspace/other_tools/other_tools.hpp"
#include "client/workspace/queries.hpp"
#include "registry-schema/discovery/skill_places.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool isLoadedIntact(const LockedPlugin& plugin) {
  return looseAgents(plugin, plugin.agents) != plugin.agents;
}

/// Whether any agent gets something, or will once the user has agreed to its hooks.
bool givesSomething(const PartReading& reading, bool mayGetHooks) {
  const LockedPlugin& plugin = reading.plugin;
  const auto isUsed = [&](const Part& part) {
    return part.isHooks() ? mayGetHooks && !kindOf(part).agentsOf(plugin, part).empty()
                          : part.kind != Part::Kind::Files;
  };
  const auto needsNoConsent = [](const std::string& part) {
    return part == "output styles" || part == "workflows" || part == "themes";
  };
  return !plugin.dependencies.empty() || std::ranges::any_of(plugin.parts, isUsed) ||
         (isLoadedIntact(plugin) && std::ranges::any_of(reading.components.otherParts, needsNoConsent));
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
  if (!package.plugin && findFirstFile(*package.tree, package.base, marketplaceManifestPlaces())) {
    return Error(
        ExitCode::Refused, fmt::format("{} is a marketplace, and has no skills of its own", id),
        fmt::format("run `skills marketplace add {}`, then add its plugins by name", shellQuote(id)));
  }
  return std::nullopt;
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

/// A link shows the working copy as it is, so nothing of it can be withheld or rewritten.
void requireLinkable(const PartReading& reading) {
  const LockedPlugin& plugin = reading.plugin;
  if (reading.package.tree->find(plugin.files()->path / claudeManifestPath) == nullptr) {
    throw Error(ExitCode::Refused,
                fmt::format("{} cannot be linked whole, as it has no {}", plugin.id, claudeManifestPath),
                "`skills init --plugin` writes one, or leave out --link");
  }
  std::string flags = plugin.hooks() != nullptr && !plugin.wantsHooks ? " --hooks" : "";
  for (const McpServer& server : reading.components.mcpServers) {
    flags +=
        plugin.find(Part::Kind::Server, server.name) == nullptr ? " --mcp " + shellQuote(server.name) : "";
  }
  if (!flags.empty() && reading.selection.isAdded) {
    throw Error(ExitCode::Refused,
                fmt::format("a link to {} cannot withhold its hooks and servers", plugin.id),
                printableLine(fmt::format("agree to them with `{}`, or leave out --link", trim(flags))));
  }
}

void readParts(PartReading& reading) {
  LockedPlugin& plugin = reading.plugin;
  if (plugin.isIntact()) {
    readIntact(reading);
  }
  for (const PartKind* kind : partKinds()) {
    append(plugin.parts, kind->read(reading));
  }
  if (!reading.published) {
    return;
  }
  buildIntact(plugin, *reading.files.find(*reading.published), reading.files);
  for (const std::string& agent : looseAgents(plugin, plugin.agents)) {
    for (const std::string& part : reading.components.otherParts) {
      if (part != "hooks") {
        reading.omissions.push_back({agent, part, "only Claude Code takes them"});
      }
    }
  }
  if (plugin.link) {
    requireLinkable(reading);
  }
}

/// Reads the parts in the layout that the plugin has or, where that is open, loose unless that loses
/// something.
PartReading readInItsLayout(const PartReading& blank, bool isNew) {
  const bool chooses = mayChooseLayout(blank, isNew);
  const LockedPlugin unread = blank.plugin;
  std::vector<std::string> losses = chooses ? evidentLossesOf(blank) : std::vector<std::string>();
  if (losses.empty()) {
    PartReading reading = blank;
    readParts(reading);
    losses = chooses ? lossesOf(reading) : losses;
    if (losses.empty()) {
      return reading;
    }
  }
  PartReading reading = blank;
  reading.plugin = unread;
  reading.plugin.layout = PluginLayout::Intact;
  reading.plugin.whole = true;
  append(reading.plugin.agents, reading.selection.agents);
  sortAgents(reading.plugin.agents);
  readParts(reading);
  reading.notes.insert(reading.notes.begin(),
                       "kept whole, since the loose layout would lose " + foldedList(losses, 3));
  return reading;
}

/// What is installed from the source, with any further skills that another tool installed from it.
LockedPlugin installedFrom(const ResolvedPlugin& resolved, Target& target) {
  const LockedPlugin* ours = target.find(resolved.id);
  if (ours == nullptr) {
    return {.id = resolved.id, .nameInSource = resolved.selection.nameInSource, .direct = false};
  }
  LockedPlugin plugin = *ours;
  if (const LockedPlugin* others = target.find(otherToolsIdOf(resolved.id));
      others != nullptr && others->owner == Owner::OtherTool) {
    append(plugin.parts, others->parts);
    plugin.sortParts();
    target.drop(others->id);
  }
  return plugin;
}

void takeRelease(LockedPlugin& plugin, const Release& release, const std::optional<Plugin>& manifest) {
  plugin.source = release.source;
  plugin.source.skills.clear();
  plugin.source.credentials.clear();
  plugin.pin = release.pin;
  plugin.trust = release.trust;
  plugin.name = plugin.source.kind->hasVersions ? plugin.source.location : plugin.id;
  if (manifest && !plugin.source.kind->hasVersions) {
    plugin.name = manifest->manifest.name.empty() ? plugin.id : printableLine(manifest->manifest.name);
    plugin.pin.version = printableLine(manifest->manifest.version);
  }
}

void takeChoices(LockedPlugin& plugin, const Selection& selection, const Scope& scope) {
  plugin.source.range = selection.source.range;
  plugin.owner = plugin.owner == Owner::OtherTool ? Owner::Us : plugin.owner;
  plugin.direct |= selection.direct;
  plugin.fullDepth |= selection.fullDepth;
  plugin.copy |= selection.copy && scope.isGlobal();
  plugin.layout = selection.layout == PluginLayout::Unset ? plugin.layout : selection.layout;
  plugin.wantsHooks = selection.hooks.value_or(plugin.wantsHooks);
  if (selection.whole || !selection.skills.empty()) {
    plugin.link = selection.link;
    append(plugin.agents, selection.agents);
    sortAgents(plugin.agents);
  }
}

void followPackage(LockedPlugin& plugin, const Selection& selection, const LockedPlugin& installed) {
  plugin.owner = Owner::Sync;
  plugin.package = selection.package;
  if (plugin.source.kind->local) {
    plugin.name = selection.package;
    plugin.pin.version = selection.packageVersion;
  }
  // What is kept, though no longer offered, was spared from the cleaning.
  auto spared = filtered(installed.skills(),
                         [&](const Part& skill) { return plugin.findSkill(skill.name) == nullptr; });
  append(plugin.parts, spared);
  plugin.sortParts();
}

PatchedRelease openResolved(Workspace& workspace, const ResolvedPlugin& resolved,
                            const LockedPlugin& installed, const ConflictRule& rule) {
  Sources& sources = workspace.session().sources();
  const Package package = resolved.package              ? *resolved.package
                          : resolved.release != nullptr ? sources.narrow(sources.open(*resolved.release),
                                                                         resolved.selection.nameInSource)
                                                        : openUnpatched(workspace.session(), installed);
  // Only reading a folder tells whether it has changed.
  const bool isNewer = resolved.release != nullptr && !installed.parts.empty() &&
                       !isInstalledFrom(&installed, *resolved.release);
  return patchRelease(workspace, package, resolved.selection, installed, isNewer, rule);
}

void noteOrigins(PartReading& reading, const Target& target) {
  const LockedPlugin& plugin = reading.plugin;
  if (target.newIds.contains(plugin.id)) {
    reading.notes.push_back(
        fmt::format("is now {}: its source has renamed or moved it", target.newIds.at(plugin.id)));
  }
  const auto& allowed = reading.package.allowedMarketplaces;
  for (const Dependency& dependency : plugin.dependencies) {
    if (allowed && dependency.marketplace != plugin.source.marketplace &&
        !contains(*allowed, dependency.marketplace)) {
      reading.notes.push_back(printableLine(fmt::format(
          "needs {} from another marketplace, which {} does not list in allowCrossMarketplaceDependenciesOn",
          pluginId(dependency), plugin.source.marketplace)));
    }
  }
}

class OnceReporter : public Reporter {
 public:
  explicit OnceReporter(Reporter& reporter) : reporter_(reporter) {}

  void warn(std::string_view message) override {
    if (said_.emplace(message).second) {
      reporter_.warn(message);
    }
  }
  void note(std::string_view message) override {
    if (said_.emplace(message).second) {
      reporter_.note(message);
    }
  }

 private:
  Reporter& reporter_;
  std::set<std::string> said_;
};

/// A file of servers that cannot be read is a warning, unless the installed servers would go on its account.
class ServerFaults : public Reporter {
 public:
  ServerFaults(Reporter& reporter, const LockedPlugin& installed)
      : reporter_(reporter), installed_(installed) {}

  void warn(std::string_view message) override {
    if (!installed_.servers().empty()) {
      throw Error(ExitCode::Failed, std::string(message), "correct that file, or tell the plugin's author");
    }
    reporter_.warn(message);
  }

 private:
  Reporter& reporter_;
  const LockedPlugin& installed_;
};

}  // namespace

void readIntoTarget(Workspace& workspace, const ResolvedPlugin& resolved, Target& target, FileStore& files) {
  Session& session = workspace.session();
  const Selection& selection = resolved.selection;
  const bool isNew = target.find(resolved.id) == nullptr;
  const LockedPlugin installed = installedFrom(resolved, target);
  PatchedRelease patched = openResolved(workspace, resolved, installed, target.onConflict);
  if (!patched.conflicts.empty()) {
    target.failures.push_back(heldBackBy(workspace, resolved.id, std::move(patched.conflicts)));
    return;
  }
  Package& package = patched.package;
  if (selection.listedSkills) {
    package.listedSkills = selection.listedSkills;
  }
  const std::optional<Plugin> manifest = pluginOf(package, &installed);
  ServerFaults faults(session.user, installed);
  const PluginComponents components =
      manifest ? readPluginComponents(*package.tree, *manifest, faults) : PluginComponents();

  LockedPlugin plugin = installed;
  takeRelease(plugin, package.release, manifest);
  takeChoices(plugin, selection, workspace.scope());
  plugin.nameInSource = selection.nameInSource;
  plugin.dependencies = resolved.dependencies.value_or(installed.dependencies);
  plugin.patch = patched.patch;
  plugin.parts.clear();
  if (!manifest && (plugin.isIntact() || !selection.servers.empty())) {
    // Only a plugin will do, so a manifest that cannot be read is the cause to name, and this throws it.
    skills::readPlugin(*package.tree, package.base);
  }
  if (plugin.isIntact() && !manifest) {
    throw Error(ExitCode::Refused,
                fmt::format("{} is not a plugin, so it has no layout but the loose one", plugin.id),
                isNew ? "name one of its plugins with --plugin, or leave out --layout"
                      : fmt::format("`skills {} --layout loose` takes its skills", addCommandOf(plugin)));
  }
  const auto others =
      filtered(target.plugins(), [&](const LockedPlugin* other) { return other->id != plugin.id; });
  // The parts may be read twice, and must not warn twice.
  OnceReporter reporter(session.user);
  PartReading reading =
      readInItsLayout({package, manifest, components, selection, installed, workspace.scope(),
                       session.environment, reporter, files, plugin, others},
                      isNew);
  const bool mayAskForHooks = selection.isAdded && !selection.hooks && session.mayAsk() && !session.dryRun;
  if (plugin.direct && !givesSomething(reading, plugin.wantsHooks || mayAskForHooks || !isNew)) {
    throw nothingToInstall(reading, !isNew);
  }
  if (selection.isAdded && selection.hooks == true && plugin.hooks() == nullptr) {
    plugin.wantsHooks = false;
  }
  if (plugin.agents.empty() && !plugin.servers().empty() && !plugin.whole) {
    // The manifest's entry must say where the servers go.
    plugin.agents = plugin.servers().front().agents;
  }
  if (selection.listedSkills) {
    followPackage(plugin, selection, installed);
  }

  if (!plugin.isIntact() && (isNew || selection.isAdded)) {
    append(reading.notes, describeLosses(reading, scopeFlag(workspace)));
  } else if (!plugin.isIntact()) {
    append(reading.leftOut, components.otherParts);
  }
  append(reading.leftOut, components.foreignParts);
  if (!reading.leftOut.empty()) {
    reading.notes.push_back("left out: " + join(reading.leftOut, "; "));
  }

  noteOrigins(reading, target);
  plugin.access = readAccess(plugin, workspace.lookUpFiles(files)).access;
  PlannedPlugin& planned = target.put(plugin);
  planned.mayAskForHooks = planned.mayAskForHooks || mayAskForHooks;
  planned.edits = selection.edits.value_or(planned.edits);
  planned.askedFor.merge(reading.askedFor);
  planned.omissions = std::move(reading.omissions);
  planned.wasRead = true;
  review(workspace, plugin, files, planned);
  for (const std::string& note : reading.notes) {
    addOnce(planned.notes, note);
  }
  for (const std::string& warning : reading.warnings) {
    addOnce(target.warnings, warning);
  }
}

}  // namespace skills

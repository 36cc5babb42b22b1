#include <fmt/format.h>

#include "client/agents/agent_table.hpp"
#include "client/parts/folder/files.hpp"
#include "client/parts/hints.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/unused.hpp"
#include "client/reconcile/fetch/empty_plugin.hpp"
#include "client/reconcile/fetch/fetch.hpp"
#include "client/reconcile/fetch/layout_choice.hpp"
#include "client/reconcile/fetch/patches.hpp"
#include "client/reconcile/fetch/pinned.hpp"
#include "client/reconcile/plan/conflicts.hpp"
#include "client/reconcile/releases.hpp"
#include "client/reconcile/render.hpp"
#include "client/reconcile/resolve/resolve.hpp"
#include "client/workspace/naming.hpp"
#include "client/workspace/other_tools/other_tools.hpp"
#include "client/workspace/past_answers.hpp"
#include "registry-schema/discovery/skill_places.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A link shows the working copy as it is, so nothing of it can be withheld.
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
  reading.draft = unread;
  reading.draft.layout = PluginLayout::Intact;
  reading.draft.whole = true;
  append(reading.draft.agents, reading.selection.agents);
  sortAgents(reading.draft.agents);
  readParts(reading);
  reading.details.push_back("kept whole, since the loose layout would lose " + foldedList(losses, 3));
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
  // A team's `add`, or its manifest, makes a personal plugin the team's.
  const bool isAskedFor = selection.isAdded || selection.hooks.has_value();
  if (selection.isPersonal) {
    plugin.owner = Owner::Personal;
  } else if (plugin.owner == Owner::OtherTool || (plugin.owner == Owner::Personal && isAskedFor)) {
    plugin.owner = Owner::Us;
  }
  plugin.direct |= selection.direct;
  plugin.fullDepth |= selection.fullDepth;
  plugin.widensSubagents |= selection.widensSubagents;
  plugin.copy |= selection.copy && scope.isGlobal();
  plugin.layout = selection.layout == PluginLayout::Unset ? plugin.layout : selection.layout;
  plugin.wantsHooks = selection.hooks.value_or(plugin.wantsHooks);
  for (const std::string& key : selection.only) {
    addOnce(plugin.only, key);
    std::erase(plugin.except, key);
  }
  if (selection.whole || plugin.whole) {
    plugin.only.clear();
  }
  if (selection.whole || !selection.skills.empty() || !selection.only.empty()) {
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
  const Package package =
      resolved.package ? *resolved.package
      : resolved.release != nullptr
          ? sources.narrow(sources.open(*resolved.release), resolved.selection.nameInSource)
          : openUnpatched(workspace.session(), workspace.scope(), installed);
  // Only reading a folder tells whether it has changed.
  const bool isNewer = resolved.release != nullptr && !installed.parts.empty() &&
                       !isInstalledFrom(&installed, *resolved.release);
  return patchRelease(workspace, package, resolved.selection, installed, isNewer, rule);
}

/// A commit that touches nothing of the plugin is no update, so the lock stays as it is. A commit that has
/// left the history could no longer be restored.
void keepPinOfSameContent(const Workspace& workspace, const LockedPlugin& installed, LockedPlugin& plugin,
                          bool knowsDependencies) {
  const auto placeOf = [](const Pin& pin) { return pin.resolved.substr(0, pin.resolved.find('#')); };
  if (plugin.pin == installed.pin || plugin.pin.commit.empty() || installed.pin.commit.empty() ||
      plugin.pin.version != installed.pin.version || placeOf(plugin.pin) != placeOf(installed.pin)) {
    return;
  }
  LockedPlugin before = installed;
  before.pin = {};
  LockedPlugin after = plugin;
  after.pin = {};
  if (haveSameInputs(before, after) && haveSameNotes(before, after) &&
      workspace.session().sources().descends(plugin.source, plugin.pin, installed.pin)) {
    if (knowsDependencies && plugin.source.kind->hasVersions &&
        plugin.pin.resolved == installed.pin.resolved) {
      keepAnswer(workspace, installed, Question::SameAt, plugin.pin.commit);
    }
    plugin.pin = installed.pin;
  }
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

/// Renders what was read, and drops the parts that come to nothing.
Rendering renderReading(Workspace& workspace, PartReading& reading, Target& target, FileStore& files) {
  LockedPlugin& plugin = reading.draft;
  target.published[plugin.id] = std::make_shared<const PluginFiles>(reading.files);
  Rendering rendering = renderInTarget(workspace, plugin, target, files);
  // Consent to hooks is about the parts that stay.
  if (dropUnusedParts(plugin) &&
      (plugin.hooks() != nullptr || plugin.parts.size() + 1 < reading.files.parts.size())) {
    renderInTarget(workspace, plugin, target, files);
  }
  return rendering;
}

/// What is changed on the way in, for the parts that are new or have other content.
void noteChangedText(const Rendering& rendering, const LockedPlugin& installed, PartReading& reading) {
  const LockedPlugin& plugin = reading.plugin;
  std::map<std::string, std::vector<std::string>> explained;
  for (const Part& part : plugin.parts) {
    const Part* before = installed.find(part.kind, part.name);
    if (before != nullptr && before->source == part.source &&
        installed.outputOf(*before).forms == plugin.outputOf(part).forms) {
      continue;
    }
    if (const auto remarks = rendering.remarks.find(part.key()); remarks != rendering.remarks.end()) {
      append(reading.notes, remarks->second);
    }
    if (const auto details = rendering.details.find(part.key()); details != rendering.details.end()) {
      append(reading.details, details->second);
    }
    if (const auto lines = rendering.explanations.find(part.key()); lines != rendering.explanations.end()) {
      for (const std::string& line : lines->second) {
        explained[line].push_back(kindOf(part).label(part));
      }
    }
  }
  for (const auto& [line, parts] : explained) {
    reading.details.push_back(fmt::format("adds to the text of {}: {}", foldedList(parts, 3), line));
  }
  if (installed.patch && !plugin.patch) {
    reading.notes.push_back("no longer has the patch " + installed.patch->path.text());
  } else if (plugin.patch) {
    reading.notes.push_back("with the patch " + plugin.patch->path.text());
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
  // An earlier release took any single file for a skill.
  if (auto earlier = installed.skills().empty() || package.release.source.kind->hasRefs
                         ? nullptr
                         : package.tree->asFirstRead();
      earlier && allSkillFolders(*package.tree, {}).empty()) {
    package.tree = std::move(earlier);
  }
  std::optional<Plugin> manifest = pluginOf(package, &installed);
  if (!manifest && selection.isAdded && selection.layout != PluginLayout::Unset) {
    manifest = impliedPluginOf(package);
  }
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
  PartReading reading = readInItsLayout({{package, manifest, components, workspace.scope(), plugin},
                                         selection,
                                         installed,
                                         session.environment,
                                         reporter,
                                         plugin,
                                         others},
                                        isNew);
  if (plugin.agents.empty() && !plugin.servers().empty() && !plugin.whole) {
    // The manifest's entry must say where the servers go.
    plugin.agents = plugin.servers().front().agents;
  }
  if (selection.listedSkills) {
    followPackage(plugin, selection, installed);
  }
  for (Part& part : plugin.parts) {
    part.disabled = !selection.startsOff ? part.disabled : part.agents.empty() ? plugin.agents : part.agents;
  }
  Rendering rendering = renderReading(workspace, reading, target, files);
  if (!isNew && !selection.isAdded) {
    // A mere look resolves none, and takes over those that are installed.
    const bool hasNone = package.release.dependencies.empty() && installed.dependencies.empty();
    keepPinOfSameContent(workspace, installed, plugin, resolved.dependencies || hasNone);
  }
  if (plugin.link && plugin.isIntact()) {
    requireLinkable(reading);
  }
  noteChangedText(rendering, installed, reading);
  append(reading.warnings, rendering.warnings);
  const bool mayAskForHooks =
      selection.isAdded && !selection.hooks &&
      ((session.mayAsk() && !session.dryRun) || session.machinePolicy().trustsHooksOf(plugin.id));
  if (plugin.direct && !givesSomething(reading, plugin.wantsHooks || mayAskForHooks || !isNew)) {
    if (const Omission* first = findIf(
            rendering.omissions, [](const Omission& each) { return each.what.starts_with("subagent"); })) {
      throw Error(ExitCode::Refused,
                  fmt::format("{} has nothing for these agents: {} does not get {}", plugin.id, first->agent,
                              first->what),
                  first->reason);
    }
    throw nothingToInstall(reading, !isNew);
  }
  if (selection.isAdded && selection.hooks == true && plugin.hooks() == nullptr) {
    plugin.wantsHooks = false;
  }

  if (!plugin.isIntact() && (isNew || selection.isAdded)) {
    append(reading.notes, describeLosses(reading, scopeFlag(workspace)));
  } else if (!plugin.isIntact()) {
    append(reading.leftOut, components.otherParts);
  }
  append(reading.leftOut, components.foreignParts);
  nameWhatIsUnused(reading, rendering);
  if (!reading.leftOut.empty()) {
    reading.notes.push_back("left out: " + join(reading.leftOut, "; "));
  }

  noteOrigins(reading, target);

  PlannedPlugin& planned = target.put(plugin);
  planned.mayAskForHooks = planned.mayAskForHooks || mayAskForHooks;
  planned.edits = selection.edits.value_or(planned.edits);
  planned.askedFor.merge(reading.askedFor);
  planned.omissions = std::move(rendering.omissions);
  planned.wasRead = true;

  for (const std::string& note : reading.notes) {
    addOnce(planned.notes, note);
  }
  planned.unused = std::move(rendering.unused);
  for (const std::string& detail : reading.details) {
    addOnce(planned.details, detail);
  }
  for (const std::string& warning : reading.warnings) {
    addOnce(target.warnings, warning);
  }
}

}  // namespace skills

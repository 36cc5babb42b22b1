#include <fmt/format.h>

#include "client/agents/agent_table.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/stages.hpp"
#include "client/workspace/other_tools/other_tools.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Error nothingToInstall(const LockedPlugin& plugin, const std::string& otherParts, bool wasInstalled) {
  if (wasInstalled) {
    return {ExitCode::Refused, fmt::format("{} no longer offers any of the installed skills", plugin.id),
            fmt::format("they stay as they are; `skills remove {}` removes them", shellQuote(plugin.id))};
  }
  if (otherParts.empty()) {
    return {
        ExitCode::Refused, fmt::format("{} has no skills", plugin.id),
        "a skill is a folder with a SKILL.md that gives a name and a description; `skills init` makes one"};
  }
  return {ExitCode::Refused, fmt::format("{} has no skills; it holds {}", plugin.id, otherParts),
          "commands and subagents install with `-a claude-code`, and an MCP server with `--mcp NAME`"};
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

void readIntoTarget(Workspace& workspace, ResolvedPlugin resolved, Target& target, FileStore& files) {
  Session& session = workspace.session();
  const Selection& selection = resolved.selection;
  const bool isNew = target.find(resolved.id) == nullptr;
  const LockedPlugin installed = installedFrom(resolved, target);
  Sources& sources = session.sources();
  Package package = resolved.package ? std::move(*resolved.package)
                                     : sources.narrow(resolved.release != nullptr
                                                          ? sources.open(*resolved.release)
                                                          : sources.restore(installed.source, installed.pin),
                                                      selection.nameInSource);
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
  plugin.dependencies = resolved.dependencies.value_or(installed.dependencies);
  plugin.parts.clear();
  PartReading reading{
      package,      manifest, components, selection, installed, workspace.scope(), session.environment,
      session.user, files,    plugin};
  for (const PartKind* kind : partKinds()) {
    append(plugin.parts, kind->read(reading));
  }
  if (plugin.parts.empty() && plugin.dependencies.empty() && plugin.direct) {
    throw nothingToInstall(plugin, describe(components), !isNew);
  }
  if (plugin.agents.empty() && !plugin.servers().empty() && !plugin.whole) {
    // The manifest's entry must say where the servers go.
    plugin.agents = plugin.servers().front().agents;
  }
  if (selection.listedSkills) {
    followPackage(plugin, selection, installed);
  }

  PlannedPlugin& planned = target.put(plugin);
  planned.wasRead = true;
  planned.edits = selection.edits.value_or(planned.edits);
  planned.askedFor = std::move(reading.askedFor);
  append(planned.notes, reading.notes);
  append(reading.leftOut, components.otherParts);
  if (!reading.leftOut.empty()) {
    planned.notes.push_back("left out: " + join(reading.leftOut, "; "));
  }
  append(target.warnings, reading.warnings);
  append(target.warnings, review(workspace, plugin, *package.tree, files, planned));
}

}  // namespace skills

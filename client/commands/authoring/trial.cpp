#include "client/commands/authoring/trial.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "client/present/shares.hpp"
#include "client/reconcile/fetch/fetch.hpp"
#include "client/reconcile/plan/plan.hpp"
#include "client/reconcile/render.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/workspace/quiet_session.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/platform.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::vector<std::string> agentsThatTakePlugins() {
  return mapped(filtered(agentTable(), [](const Agent& agent) { return !agent.subagents.format.empty(); }),
                [](const Agent& agent) { return std::string(agent.key); });
}

/// A machine with no settings of the author's, so that the result is the same for everyone.
Environment blankMachineAt(const Path& folder) {
  return {
      .variables = {{std::string(platform.homeVariable), folder.string()}, {"SKILLS_HOME", folder.string()}},
      .workingFolder = folder};
}

ResolvedPlugin allOf(const Package& package, const Plugin& plugin, std::vector<std::string> agents) {
  Selection selection{.source = package.release.source,
                      .nameInSource = plugin.manifest.name,
                      .whole = true,
                      .agents = std::move(agents),
                      .isAdded = true,
                      .hooks = true};
  for (const McpServer& server : serversOf(package)) {
    if (server.problem.empty()) {
      selection.servers.push_back(server.name);
    }
  }
  return {printableLine(plugin.manifest.name), selection, nullptr, package, plugin.manifest.dependencies};
}

void agreeToAll(Workspace& workspace, PlannedPlugin& planned, Target& target, FileStore& files) {
  Consent& consent = target.consentIn(workspace);
  consent.barsHooks = consent.barsServers = false;
  for (const auto& [part, output] : planned.after->outputs.parts) {
    if (output.runnable) {
      consent.contents.insert(output.runnable->content);
    }
  }
  planned.omissions = renderInTarget(workspace, *planned.after, target, files).omissions;
}

/// Such a warning tells of what an agent cannot do, which is no fault of the plugin.
bool namesAnAgent(const std::string& warning, const std::vector<std::string>& agents) {
  const std::string words = replaceAll(warning, ",", "");
  return std::ranges::any_of(split(words, ' '),
                             [&](std::string_view word) { return contains(agents, word); });
}

PluginTrial rehearseAdding(Workspace& workspace, const ResolvedPlugin& resolved) {
  Target target(workspace.state(), Edits::Replace);
  FileStore files;
  readIntoTarget(workspace, resolved, target, files);
  PlannedPlugin& planned = target.changes.at(resolved.id);
  if (planned.after->needsConsent()) {
    agreeToAll(workspace, planned, target, files);
  }
  PluginTrial trial{.shares = describeShares(planned, *planned.after)};
  if (trial.shares.empty()) {
    trial.shares = {"Every agent gets " + countOf(planned.after->skills().size(), "skill")};
  }
  for (const std::string& warning : target.warnings) {
    (namesAnAgent(warning, resolved.selection.agents) ? trial.shares : trial.warnings).push_back(warning);
  }
  planTarget(workspace, {}, target, files);
  if (!target.failures.empty()) {
    throw Error(target.failures.front().reason);
  }
  return trial;
}

PluginTrial tryFor(Workspace& workspace, const Package& package, const std::vector<std::string>& agents) {
  try {
    return rehearseAdding(workspace, allOf(package, *package.plugin, agents));
  } catch (const Error& error) {
    rethrowIfUnread(error);
    return {.refusal = error.what()};
  } catch (const Json::exception& error) {
    return {.refusal = fmt::format("one of its JSON files has a value of the wrong type: {}", error.what())};
  }
}

/// `add` refuses a server that one of the agents cannot express, though it is sound for the others.
PluginTrial tryForThoseThatCan(Workspace& workspace, const Package& package,
                               const std::vector<std::string>& agents) {
  PluginTrial trial = tryFor(workspace, package, agents);
  if (trial.refusal.empty() || serversOf(package).empty()) {
    return trial;
  }
  std::vector<std::string> able;
  std::vector<std::string> refusals;
  for (const std::string& agent : agents) {
    if (const std::string refusal = tryFor(workspace, package, {agent}).refusal; refusal.empty()) {
      able.push_back(agent);
    } else {
      refusals.push_back(
          fmt::format("For {}, `add --mcp` refuses it: {}", requireAgent(agent).name, refusal));
    }
  }
  if (!able.empty()) {
    trial = tryFor(workspace, package, able);
    append(trial.shares, refusals);
  }
  return trial;
}

}  // namespace

PluginTrial tryAdding(SourceTree& tree, const Plugin& plugin, std::vector<std::string> agents,
                      const Environment& environment) {
  const TemporaryFolder scratch(environment.temporaryFolder(), "skills-audit-");
  const Scope scope{.root = realPath(scratch.path())};
  AbsentUser user;
  QuietSession session(blankMachineAt(scope.root / "home"), user);
  session.dryRun = session.offline = true;
  Workspace workspace(session, scope, Installer::Access::Read);
  agents = expandAgents(agents.empty() ? agentsThatTakePlugins() : agents, scope, session.environment);

  // The caller owns the tree.
  const Package package{
      .release = {.source = folderSource(scope.root / "source"), .name = plugin.manifest.name},
      .tree = std::shared_ptr<SourceTree>(std::shared_ptr<void>(), &tree),
      .base = plugin.root,
      .plugin = plugin};
  PluginTrial trial = tryForThoseThatCan(workspace, package, agents);
  append(trial.warnings, user.warnings);
  return trial;
}

}  // namespace skills

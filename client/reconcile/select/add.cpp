#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "client/agents/agent_table.hpp"
#include "client/agents/destinations.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/select/select.hpp"
#include "client/workspace/agreement.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::vector<std::string> pickAgents(const Workspace& workspace, const std::vector<std::string>& ticked) {
  const Environment& environment = workspace.session().environment;
  std::vector<std::string> keys = ticked;
  for (const Agent& agent : agentTable()) {
    addOnce(keys, std::string(agent.key));
  }
  std::vector<std::string> offered;
  std::vector<Choice> choices;
  for (const std::string& key : keys) {
    if (const auto folder = destinationOf(key, workspace.scope(), environment)) {
      offered.push_back(key);
      choices.push_back(
          {std::string(requireAgent(key).name), environment.display(*folder), contains(ticked, key)});
    }
  }
  auto picked = mapped(workspace.session().user.pickMany("Install for which agents?", choices),
                       [&](std::size_t position) { return offered[position]; });
  sortAgents(picked);
  return picked;
}

void requireSensible(const Scope& scope, const Selection& selection, bool isAlone) {
  if (scope.kind == Scope::Kind::Directory && (!selection.agents.empty() || !selection.servers.empty())) {
    throw Error(ExitCode::Usage, "--dir names the destination itself, so it takes no agent and no MCP server",
                "leave out --dir, or -a and --mcp");
  }
  if (scope.kind == Scope::Kind::Directory && selection.layout == PluginLayout::Intact) {
    throw Error(ExitCode::Usage, "--dir takes only skills, so it has no layout but the loose one",
                "leave out --dir, or --layout");
  }
  if (selection.renames.contains("*") && !isAlone) {
    throw Error(ExitCode::Usage, "--as gives one skill another name, and several sources are named",
                "say which, as in `--as OLD=NEW`");
  }
  if (selection.link && (!selection.source.kind->linkable || selection.copy || !selection.renames.empty())) {
    throw Error(ExitCode::Usage, "--link takes a folder on this machine as it is, with no --copy and no --as",
                "write it as `skills add --link ./my-skill -g`");
  }
}

/// What the source leaves open stays as it was recorded: the marketplace, the range and the ref.
void takeRecordedDetails(const Workspace& workspace, Selection& selection) {
  Source& source = selection.source;
  const auto isAbout = [&](const LockedPlugin& plugin) { return selection.describes(plugin); };
  if (std::ranges::count_if(workspace.plugins(), isAbout) == 1) {
    const Source& recorded = findIf(workspace.plugins(), isAbout)->source;
    source.marketplace = recorded.marketplace;
    source.range = source.range.empty() ? recorded.range : source.range;
    source.ref = source.ref.empty() ? recorded.ref : source.ref;
  }
  if (source.range == "*") {
    source.range.clear();
  }
}

/// `-s` can choose a server or the hooks, but does not agree to them.
void askForRunningParts(Selection& selection) {
  if (contains(selection.only, hookParts().lockKey())) {
    selection.hooks = selection.hooks.value_or(true);
    selection.layout = selection.layout == PluginLayout::Unset ? PluginLayout::Intact : selection.layout;
  }
  std::erase_if(selection.only, [&](const std::string& key) {
    if (key.starts_with("mcp/")) {
      addOnce(selection.servers, key.substr(4));
    }
    return key.starts_with("mcp/");
  });
}

void announceDemand(Session& session, const std::vector<Selection>& selections) {
  Demand demand{.extent = Demand::Extent::SomeSkills, .purpose = Demand::Purpose::Add};
  for (const Selection& each : selections) {
    append(demand.skills, each.skills);
    if (!each.whole && !(session.yes && each.skills.empty() && each.servers.empty())) {
      continue;
    }
    // A source that holds several plugins is not wanted whole.
    const std::string& plugin = each.source.kind->hasVersions ? each.source.location : each.nameInSource;
    if (plugin.empty()) {
      demand.extent = Demand::Extent::AllSkills;
    } else {
      demand.plugins.push_back(plugin);
      demand.isIntact = demand.isIntact || each.layout == PluginLayout::Intact;
    }
  }
  session.sources().expect(std::move(demand));
  session.sources().prefetch(mapped(selections, &Selection::source));
}

}  // namespace

std::vector<std::string> defaultAgentsFor(const Workspace& workspace) {
  Session& session = workspace.session();
  const Scope& scope = workspace.scope();
  if (scope.kind == Scope::Kind::Directory) {
    return {};
  }
  std::vector<std::string> keys = projectAgents(workspace);
  if (keys.empty()) {
    keys = session.sources().config().defaultAgents;
  }
  if (keys.empty()) {
    keys = agentsForHost(scope, session.environment);
  }
  keys = expandAgents(keys, scope, session.environment);
  std::erase_if(keys,
                [&](const std::string& key) { return !destinationOf(key, scope, session.environment); });
  return keys.empty() ? fallbackAgents(scope, session.environment) : keys;
}

const std::vector<std::string>& AgentChoice::agents() {
  if (!agents_) {
    std::vector<std::string> usual = defaultAgentsFor(workspace_);
    const bool isOpen = !usual.empty() && projectAgents(workspace_).empty();
    agents_ = workspace_.session().mayAsk() && isOpen ? pickAgents(workspace_, usual) : std::move(usual);
  }
  return *agents_;
}

std::vector<std::string> selectAdditions(const Workspace& workspace, std::vector<Selection> selections,
                                         Request& request) {
  const Scope& scope = workspace.scope();
  const Environment& environment = workspace.session().environment;
  // A mistyped agent is reported before any source is contacted.
  for (Selection& selection : selections) {
    requireSensible(scope, selection, selections.size() == 1);
    selection.agentsNamed = !selection.agents.empty() && !contains(selection.agents, "*");
    selection.agents = expandAgents(selection.agents, scope, environment);
    selection.whole = std::erase(selection.skills, "*") > 0;
    selection.whole |= selection.skills.empty() && (selection.layout == PluginLayout::Intact ||
                                                    (selection.hooks == true && !selection.servers.empty()));
    selection.whole |= selection.skills.empty() && !selection.except.empty();
    selection.isAdded = true;
    selection.isPersonal = selection.isPersonal || request.isPersonal;
    takeRecordedDetails(workspace, selection);
    selection.key = pluginId(selection.source, selection.nameInSource, workspace.projectRoot());
  }
  announceDemand(workspace.session(), selections);
  std::vector<std::string> unmatched = settleContent(workspace, selections);

  AgentChoice forNewPlugins(workspace);
  const std::vector<std::string> team =
      scope.isProject() ? projectAgents(workspace) : std::vector<std::string>();
  for (Selection& selection : selections) {
    const LockedPlugin* installed = installedFor(workspace, selection);
    if (selection.isPersonal && installed != nullptr && installed->owner != Owner::Personal) {
      throw Error(ExitCode::Refused, installed->id + " is the team's already, so --local cannot change it",
                  fmt::format("leave out --local, or turn it on with `skills enable --local {}`",
                              shellQuote(installed->id)));
    }
    if (selection.agents.empty() && installed != nullptr && !installed->agents.empty()) {
      // A plugin of servers alone can have an agent that takes no skills.
      std::ranges::copy_if(installed->agents, std::back_inserter(selection.agents),
                           [&](const std::string& key) {
                             return !selection.servers.empty() || destinationOf(key, scope, environment);
                           });
    } else if (selection.agents.empty()) {
      selection.agents = forNewPlugins.agents();
    }
    if (const auto missed =
            filtered(team, [&](const std::string& key) { return !contains(selection.agents, key); });
        installed == nullptr && !missed.empty() && selection.agentsNamed && !selection.isPersonal) {
      request.warnings.push_back(
          fmt::format("this project also has {}, which will not get {}; without -a it would",
                      join(agentNames(missed), ", "), selection.key));
    }
    if (installed == nullptr && scope.isProject() && !selection.isPersonal && selection.source.kind->local &&
        !isWithin(selection.source.location, scope.root)) {
      request.warnings.push_back(fmt::format(
          "{} lies outside the project, so teammates cannot restore it; move it inside, or publish it",
          selection.key));
    }
  }
  for (Selection& selection : selections) {
    append(request.agreement.servers, selection.servers);
    request.agreement.hooks = request.agreement.hooks || selection.hooks == true;
    askForRunningParts(selection);
  }
  append(request.selections, selections);
  return unmatched;
}

}  // namespace skills

#include <fmt/format.h>

#include <set>

#include "client/agents/agent_table.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/personal.hpp"
#include "client/present/reports.hpp"
#include "client/sources/peer.hpp"
#include "client/workspace/origin.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

StyledText pluginHeading(const Workspace& workspace, const LockedPlugin& plugin) {
  const StyledText name =
      styled(Style::Strong, plugin.id) + (plugin.revision().empty() ? "" : " " + plugin.revision());
  if (plugin.owner == Owner::OtherTool) {
    return name + styled(Style::Faint, " (installed by another tool; `skills update` takes it over)");
  }
  return name + styled(Style::Faint, fmt::format(" ({}{}{}{})", describeTrust(workspace, plugin),
                                                 plugin.link ? ", linked" : "",
                                                 plugin.owner == Owner::Personal ? ", only for you" : "",
                                                 plugin.direct ? "" : ", a dependency"));
}

StyledText conditionOf(Workspace& workspace, const LockedPlugin& plugin, const Part& part,
                       const std::vector<Omission>& unmet) {
  std::vector<std::string> words;
  for (const PlaceReport& place : workspace.inspect(plugin, part)) {
    if (place.state != PlaceReport::State::Intact &&
        (place.state != PlaceReport::State::Missing || !workspace.isUnchosen(plugin.id))) {
      addOnce(words, std::string(describe(place.state)));
    }
  }
  if (part.needsConsent() && !plugin.outputOf(part).isAgreed() && (plugin.isIntact() || part.isHooks())) {
    words.emplace_back("withheld");
  }
  if (part.manual) {
    words.emplace_back("manual");
  }
  if (!part.disabled.empty()) {
    words.push_back("disabled for " + join(agentNames(part.disabled), ", "));
  }
  if (!part.offEvents.empty()) {
    words.push_back("off at " + join(part.offEvents, ", "));
  }
  auto off = agentsWithItOff(plugin, part, workspace.switchesOf(plugin.id));
  for (const Omission& each : unmet) {
    if (each.what == kindOf(part).label(part)) {
      std::erase(off, each.reason == "stays on" ? each.agent : "");
      words.push_back(fmt::format("{} in {}", each.reason, requireAgent(each.agent).name));
    }
  }
  if (workspace.isUnchosen(plugin.id, &part)) {
    words.emplace_back("in no chosen profile");
  } else if (off != agentsWithItOff(plugin, part, {})) {
    words.push_back(off.empty() ? "on for you" : "off for you in " + join(agentNames(off), ", "));
  }
  if (workspace.switchesOf(plugin.id).manual.contains(keyOf(part))) {
    words.emplace_back("manual for you");
  }
  return styled(Style::Warning, words.empty() ? "" : "  [" + join(words, "; ") + "]");
}

void printPlugins(Terminal& terminal, Workspace& workspace, const std::vector<InventoryRow>& rows) {
  for (const LockedPlugin& plugin : workspace.plugins()) {
    Table table{.indent = 2};
    const std::vector<Omission> unmet =
        workspace.switches().contains(plugin.id) || workspace.unchosen().contains(plugin.id)
            ? workspace.unmetWishesOf(plugin)
            : std::vector<Omission>();
    for (const Part& part : plugin.parts) {
      const std::vector<std::string> agents = kindOf(part).agentsOf(plugin, part);
      if (part.isSkill() || !agents.empty()) {
        table.rows.push_back({kindOf(part).label(part), styled(Style::Faint, join(agentNames(agents), ", ")) +
                                                            conditionOf(workspace, plugin, part, unmet)});
      }
    }
    terminal.print(pluginHeading(workspace, plugin));
    terminal.print(table);
  }
  const Environment& environment = workspace.session().environment;
  Table others{.indent = 2};
  for (const InventoryRow& row : rows) {
    if (row.plugin == nullptr) {
      const auto places = mapped(row.places, [&](const Path& place) { return environment.display(place); });
      others.rows.push_back({row.name, styled(Style::Faint, join(places, ", "))});
    }
  }
  if (!others.rows.empty()) {
    terminal.print(styled(Style::Strong, "Not installed by skills"));
    terminal.print(others);
  }
}

/// Prints the plugin and what it needs, and returns the same for `--json`. Each plugin unfolds once.
Json walkTree(Terminal& terminal, const Workspace& workspace, const LockedPlugin& plugin,
              const std::string& range, const std::string& lead, const std::string& indent,
              std::set<std::string>& unfolded) {
  const bool isRepeat = !unfolded.insert(plugin.id).second;
  if (!terminal.wantsJson()) {
    terminal.print(StyledText(lead) + pluginHeading(workspace, plugin) +
                   (range.empty() ? "" : " for " + range) +
                   (isRepeat && !plugin.dependencies.empty() ? " (see above)" : ""));
  }
  Json dependencies = Json::array();
  for (const Dependency& requirement : plugin.dependencies) {
    const LockedPlugin* dependency = isRepeat ? nullptr : workspace.find(pluginId(requirement));
    const bool isLast = &requirement == &plugin.dependencies.back();
    if (dependency != nullptr) {
      dependencies.push_back(walkTree(terminal, workspace, *dependency, requirement.range,
                                      indent + (isLast ? "└─ " : "├─ "), indent + (isLast ? "   " : "│  "),
                                      unfolded));
    }
  }
  return {{"plugin", plugin.name},
          {"source", plugin.id},
          {"version", textOrNull(plugin.revision())},
          {"range", textOrNull(range)},
          {"dependencies", std::move(dependencies)}};
}

Json listTree(Terminal& terminal, const Workspace& workspace) {
  Json roots = Json::array();
  std::set<std::string> unfolded;
  for (const LockedPlugin& plugin : workspace.plugins()) {
    if (plugin.direct) {
      roots.push_back(walkTree(terminal, workspace, plugin, plugin.source.range, "", "", unfolded));
    }
  }
  return roots;
}

}  // namespace

std::string describeTrust(const Workspace& workspace, const LockedPlugin& plugin) {
  if (plugin.owner == Owner::OtherTool) {
    return "";
  }
  Session& session = workspace.session();
  const bool isRevoked =
      plugin.trust == Trust::Signed && knownRevocation(originOf(session, plugin), session.environment);
  return isRevoked ? "revoked" : std::string(describe(plugin.trustInFiles()));
}

Json skillRowToJson(const InventoryRow& row, const Scope& scope, const std::string& trust) {
  const LockedPlugin* plugin = row.plugin;
  const PeerSource source = plugin == nullptr ? PeerSource() : peerSourceOf(*plugin, scope.projectRoot());
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(20);
  json["name"] = row.name;
  json["path"] = textOrNull(row.places.empty() ? "" : row.places.front().string());
  json["scope"] = scope.kindName();
  json["agents"] = agentNames(row.agents);
  json["source"] = textOrNull(source.source);
  json["sourceUrl"] = textOrNull(source.url);
  json["sourceType"] = textOrNull(source.type);
  json["plugin"] = textOrNull(plugin == nullptr ? "" : plugin->name);
  json["version"] = textOrNull(plugin == nullptr             ? ""
                               : plugin->pin.version.empty() ? plugin->revision()
                                                             : plugin->pin.version);
  json["trust"] = textOrNull(trust);
  json["managed"] = plugin != nullptr && plugin->owner != Owner::OtherTool;
  Json& destinations = json["destinations"] = Json::array();
  for (const Path& place : row.places) {
    destinations.push_back(place.string());
  }
  return json;
}

void presentInventory(Terminal& terminal, Workspace& workspace, bool asTree) {
  const std::vector<InventoryRow> inventory = asTree ? std::vector<InventoryRow>() : takeInventory(workspace);
  Json rows = asTree ? listTree(terminal, workspace) : Json::array();
  if (terminal.wantsJson()) {
    std::map<const LockedPlugin*, std::string> trusts;
    for (const LockedPlugin& plugin : workspace.plugins()) {
      trusts[&plugin] = describeTrust(workspace, plugin);
    }
    for (const InventoryRow& row : inventory) {
      rows.push_back(skillRowToJson(row, workspace.scope(), trusts[row.plugin]));
    }
    terminal.json(rows);
  } else if (inventory.empty() && workspace.plugins().empty()) {
    terminal.print(fmt::format("No skills in {}. `skills search WORD` finds some{}.",
                               describeScope(workspace),
                               workspace.scope().isProject() ? ", and -g lists your global ones" : ""));
  } else if (!asTree) {
    workspace.installer().lookAhead();
    printPlugins(terminal, workspace, inventory);
  }
  for (const LockedPlugin& plugin : workspace.state().switchedOff) {
    terminal.note(
        fmt::format("The global plugin {} has switches that turn it off in this project.", plugin.name));
  }
}

}  // namespace skills

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/agent_table.hpp"
#include "client/parts/skills/skill.hpp"
#include "client/present/changes.hpp"
#include "client/present/reports.hpp"
#include "client/reconcile/select/select.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Also names the plugin of a skill that lies in a plugin's folder without being listed by it.
std::vector<FoundSkill> offersOf(UserSession& session, const Package& package, const Selection& selection) {
  const Source& source = selection.source;
  Discovery discovery = discoverIn(package, session.environment, selection.skills, selection.fullDepth);
  reportDiscovery(discovery, session.terminal);
  requireAllMatched(discovery, source.text());
  if (discovery.skills.empty()) {
    throw Error(ExitCode::Refused, source.text() + " has no skills",
                "a skill is a folder with a SKILL.md; `skills info NAME` shows what else a plugin holds");
  }
  Reporter quiet;
  const std::vector<Plugin> plugins =
      package.plugin ? std::vector<Plugin>{*package.plugin} : findPlugins(*package.tree, package.base, quiet);
  for (FoundSkill& skill : discovery.skills) {
    const Plugin* holder = findIf(plugins, [&](const Plugin& each) {
      return !each.onlyListedSkills && skill.path.isWithin(each.root);
    });
    if (skill.plugin.empty() && holder != nullptr) {
      skill.plugin = holder->manifest.name;
    }
  }
  return std::move(discovery.skills);
}

Json installedRow(const LockedPlugin& plugin, const Part& skill, const PlannedPart& planned,
                  const Workspace& workspace, bool dryRun) {
  InventoryRow row{skill.skillName(), &plugin, &skill, skill.agents};
  if (const auto inside = placeInsidePlugin(workspace, plugin, skill)) {
    row.places.push_back(*inside);
  }
  bool linked = false;
  for (const PlannedPlace& place : planned.places) {
    if (place.action != PlannedPlace::Action::Remove) {
      row.places.push_back(place.path);
      linked = linked || place.isLink;
    }
  }
  Json json = skillRowToJson(row, workspace.scope(), describeTrust(workspace, plugin));
  json["status"] = dryRun ? "planned" : "installed";
  json["ref"] = textOrNull(plugin.source.ref);
  json["hash"] = skill.peerHash;
  json["mode"] = linked ? "symlink" : "copy";
  json["security"] = nullptr;
  return json;
}

void printInvocations(Terminal& terminal, const PlannedPlugin& planned, const LockedPlugin& plugin) {
  const auto askedFor = [&](const Part& skill) { return planned.askedFor.contains(skill.name); };
  const Part* skill = plugin.findSkill(plugin.name);
  skill = skill != nullptr && askedFor(*skill) ? skill : findIf(plugin.parts, askedFor);
  std::vector<std::string> ways;
  for (const std::string& key : skill == nullptr ? std::vector<std::string>() : skill->agents) {
    if (const std::string invocation = invocationOf(key, plugin, *skill); !invocation.empty()) {
      ways.push_back(fmt::format("{} in {}", invocation, requireAgent(key).name));
    }
  }
  if (!ways.empty()) {
    terminal.print(fmt::format("Agents load a skill when it fits the task. To call one yourself: {}.",
                               join(ways, ", ")));
  }
}

}  // namespace

void presentOffers(UserSession& session, const std::vector<Selection>& selections) {
  Json rows = Json::array();
  for (const Selection& selection : selections) {
    const Package package = previewOf(session, selection);
    const std::vector<FoundSkill> skills = offersOf(session, package, selection);
    const bool hasPlugins =
        std::ranges::any_of(skills, [](const auto& skill) { return !skill.plugin.empty(); });
    Table table{.indent = 2};
    for (const FoundSkill& skill : skills) {
      rows.push_back({{"name", skill.name},
                      {"description", skill.description},
                      {"path", skill.path.empty() ? "." : skill.path.text()},
                      {"plugin", textOrNull(skill.plugin)}});
      table.rows.push_back({styled(Style::Strong, skill.name), skill.description});
      if (hasPlugins) {
        table.rows.back().insert(table.rows.back().begin() + 1, styled(Style::Faint, skill.plugin));
      }
    }
    if (!session.terminal.wantsJson()) {
      session.terminal.print(fmt::format("{} ({}) has {}:", package.release.source.text(),
                                         describe(package.release.trust), countOf(skills.size(), "skill")));
      session.terminal.print(table);
    }
  }
  session.terminal.jsonIfWanted(rows);
}

void presentAdded(UserSession& session, const Workspace& workspace, const Reconciled& result,
                  const std::vector<std::string>& unmatched) {
  presentApplied(session, result);
  const bool isFirst = workspace.plugins().empty();
  Json rows = Json::array();
  for (const std::string& name : unmatched) {
    rows.push_back({{"name", name}, {"status", "skipped"}, {"reason", "No matching skill found in source"}});
  }
  for (const PlannedPlugin& planned : result.plan.plugins) {
    if (!planned.after) {
      continue;
    }
    if (session.terminal.wantsJson()) {
      for (const PlannedPart& part : planned.parts) {
        if (part.isSkill() && planned.askedFor.contains(part.name)) {
          rows.push_back(installedRow(*planned.after, *planned.after->findSkill(part.name), part, workspace,
                                      session.dryRun));
        }
      }
    } else if (isFirst && planned.id == result.selected.front() && result.plan.changesAnything &&
               !session.dryRun) {
      printInvocations(session.terminal, planned, *planned.after);
    }
  }
  session.terminal.jsonIfWanted(rows);
}

}  // namespace skills

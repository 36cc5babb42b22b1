#include "client/commands/add_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "client/commands/skill_rows.hpp"
#include "client/operations/reading.hpp"
#include "client/operations/wish_content.hpp"
#include "client/parts/extras.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Also names the plugin of a skill that lies in a plugin's folder without being listed by it.
std::vector<FoundSkill> offersOf(Session& session, const Package& package, const Source& source,
                                 const AddOptions& options) {
  std::vector<std::string> wanted = options.skills;
  append(wanted, source.skills);
  Discovery discovery = discoverIn(package, session.environment, wanted, options.fullDepth);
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

Json installedRow(const Change& change, const Family& family, const FamilySkill& skill,
                  const PlannedSkill& planned) {
  InventoryRow row{skill.renamed ? skill.folder.text() : skill.name, &family, &skill, skill.agents};
  bool linked = false;
  for (const PlannedPlace& place : planned.places) {
    if (place.action != PlannedPlace::Action::Remove) {
      row.places.push_back(place.path);
      linked = linked || place.isLink;
    }
  }
  Json json = skillRowToJson(row, change.workspace.scope());
  json["status"] = change.workspace.session().dryRun ? "planned" : "installed";
  json["ref"] = textOrNull(family.source.ref);
  json["hash"] = skill.peerHash;
  json["mode"] = linked ? "symlink" : "copy";
  json["security"] = nullptr;
  return json;
}

}  // namespace

void printOffers(Session& session, const AddOptions& options) {
  Json rows = Json::array();
  for (const Source& source : options.sources) {
    for (const std::string& plugin :
         options.plugins.empty() ? std::vector<std::string>{""} : options.plugins) {
      const Package package = previewOf(session, source, plugin);
      const std::vector<FoundSkill> skills = offersOf(session, package, source, options);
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
      if (!session.json) {
        session.terminal.print(fmt::format("{} ({}) has {}:", package.release.source.text(),
                                           describe(package.release.trust), countOf(skills.size(), "skill")));
        session.terminal.print(table);
      }
    }
  }
  if (session.json) {
    session.terminal.json(rows);
  }
}

Json addedToJson(const Change& change, const Proposal& proposal, const Added& added) {
  Json rows = Json::array();
  for (const std::string& name : added.unmatched) {
    rows.push_back({{"name", name}, {"status", "skipped"}, {"reason", "No matching skill found in source"}});
  }
  for (const PlannedFamily& planned : proposal.plan.families) {
    const Family* family = change.find(planned.id);
    for (const PlannedSkill& plannedSkill : planned.skills) {
      const FamilySkill* skill = family == nullptr ? nullptr : family->findSkill(plannedSkill.folder);
      if (skill != nullptr && plannedSkill.change != ItemChange::Dropped &&
          change.askedFor.contains(skill->folder)) {
        rows.push_back(installedRow(change, *family, *skill, plannedSkill));
      }
    }
  }
  return rows;
}

void printInvocations(const Change& change, const Added& added) {
  const Family* family = added.families.empty() ? nullptr : change.find(added.families.front());
  if (family == nullptr) {
    return;
  }
  const auto asked = [&](const FamilySkill& skill) { return change.askedFor.contains(skill.folder); };
  const FamilySkill* skill = family->findSkill(family->name);
  skill = skill != nullptr && asked(*skill) ? skill : findIf(family->skills, asked);
  std::vector<std::string> ways;
  for (const std::string& key : skill == nullptr ? std::vector<std::string>() : skill->agents) {
    if (const std::string invocation = invocationOf(key, *skill); !invocation.empty()) {
      ways.push_back(fmt::format("{} in {}", invocation, requireAgent(key).name));
    }
  }
  if (!ways.empty()) {
    change.workspace.session().terminal.print(fmt::format(
        "Agents load a skill when it fits the task. To call one yourself: {}.", join(ways, ", ")));
  }
}

}  // namespace skills

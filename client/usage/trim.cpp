#include "client/usage/trim.hpp"

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/personal.hpp"
#include "client/parts/skills/skill.hpp"
#include "client/reconcile/select/select.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

using TrimAction = TrimChange::Action;

/// The lowest goes first: what is unused, what only the user calls, what nothing speaks for, and last what
/// the model uses. Among equals, what saves more.
auto worthOf(const TrimChange& change, std::size_t saving) {
  std::size_t byModel = 0;
  std::size_t byUser = 0;
  bool isUnused = true;
  for (const UsageRow* row : change.rows) {
    byModel += row->byModel;
    byUser += row->byUser;
    isUnused = isUnused && row->state == UsageRow::State::Unused;
  }
  const int tier = isUnused ? 0 : byModel > 0 ? 4 : change.action == TrimAction::Off ? 3 : byUser > 0 ? 1 : 2;
  return std::tuple(tier, static_cast<double>(byModel) / static_cast<double>(saving),
                    -static_cast<double>(saving) / static_cast<double>(change.rows.size()));
}

}  // namespace

std::string TrimChange::name() const {
  const UsageRow& row = *rows.front();
  const Part::Key& key = row.record.value().part;
  return isWholePlugin ? row.plugin : row.plugin + ":" + partWordOf({key.first, key.second});
}

Trim::Trim(Workspace& workspace, const UsageReport& report, bool isPersonal)
    : workspace_(workspace), report_(report), isPersonal_(isPersonal) {
  if (workspace.scope().isProject()) {
    Session& session = workspace.session();
    global_.emplace(session, globalScope(session.environment), Installer::Access::Read);
    session.useScope(workspace.files());
  }
  std::set<const UsageRow*> taken;
  const auto take = [&](TrimChange change) {
    if (std::ranges::any_of(change.rows, [&](const UsageRow* row) { return taken.contains(row); })) {
      return false;
    }
    taken.insert(change.rows.begin(), change.rows.end());
    for (const UsageRow* row : change.rows) {
      change.tokens += row->uncutTokens;
    }
    proposal_.push_back(std::move(change));
    return true;
  };
  for (const AgentUsage& agent : report.agents) {
    std::size_t wanted = wantedAfter(agent, proposal_);
    for (const TrimChange& change : agent.cut ? candidatesFor(agent) : std::vector<TrimChange>()) {
      if (wanted > agent.budget.size && take(change)) {
        wanted -= savingOf(change, agent.agent);
      }
    }
  }
  for (const UsageRow& row : report.rows) {
    const auto worksThere = [&](const AgentUsage& agent) {
      return works(row, TrimAction::Off, false, agent.agent);
    };
    if (row.state == UsageRow::State::Unused && row.tokens != 0U &&
        std::ranges::any_of(report.agents, worksThere)) {
      take({TrimAction::Off, {&row}});
    }
  }
}

bool Trim::isFromAbove(const UsageRow& row) const {
  return global_ && row.record && row.record->isGlobal;
}

Named Trim::find(const UsageRow& row) const {
  const LockedPlugin* plugin =
      row.record ? (isFromAbove(row) ? *global_ : workspace_).find(row.record->plugin) : nullptr;
  const Part* part =
      plugin == nullptr ? nullptr : plugin->find(row.record->part.first, row.record->part.second);
  return part == nullptr ? Named() : Named{plugin, part};
}

/// Lays the plugin out with that switch on all of its parts, and sees what the agents lack a route for.
const Trim::Failures& Trim::failuresOf(const LockedPlugin& plugin, TrimAction action, bool isWhole) const {
  const auto [known, isNew] = failures_.try_emplace({&plugin, action, isWhole});
  if (!isNew) {
    return known->second;
  }
  PersonalSwitches trial;
  for (const Part& part : plugin.parts) {
    if (action == TrimAction::Manual) {
      trial.manual.insert(keyOf(part));
    } else if (isWhole || !part.isPluginFolder()) {
      trial.choices[keyOf(part)][PersonalSwitches::all] = false;
    }
  }
  for (const Omission& each : workspace_.unmetWishesOf(plugin, &trial)) {
    known->second.emplace(each.agent, each.what);
  }
  return known->second;
}

bool Trim::works(const UsageRow& row, TrimAction action, bool isWhole, const std::string& agent) const {
  const auto [plugin, part] = find(row);
  if (plugin == nullptr || !contains(holdersOf(*plugin, *part), agent)) {
    return false;
  }
  const Agent& facts = requireAgent(agent);
  if (isFromAbove(row)) {
    Part switched = isWhole && loadsIntact(*plugin, agent) ? *plugin->files() : *part;
    switched.disabled = {agent};
    switched.manual = action == TrimAction::Manual;
    return (!isPersonal_ || !facts.settings.privateProject.empty()) &&
           !projectSwitchesOf(*plugin, {&switched, 1}, workspace_.scope(), workspace_.session().environment)
                .empty();
  }
  if (isPersonal_ && plugin->owner != Owner::Personal) {
    return !failuresOf(*plugin, action, isWhole).contains({agent, kindOf(*part).label(*part)});
  }
  // A link cannot be rendered otherwise, and neither can another tool's files.
  if (action == TrimAction::Manual) {
    return !plugin->link && part->source && facts.manual != Agent::Manual::Nothing;
  }
  return isWhole || !plugin->link || !loadsIntact(*plugin, agent);
}

std::size_t Trim::savingOf(const TrimChange& change, const std::string& agent) const {
  std::size_t saving = 0;
  for (const UsageRow* row : change.rows) {
    if (row->listUnits.contains(agent) && works(*row, change.action, change.isWholePlugin, agent)) {
      saving += row->listUnits.at(agent);
    }
  }
  return saving;
}

std::size_t Trim::wantedAfter(const AgentUsage& agent, const std::vector<TrimChange>& changes) const {
  std::size_t wanted = agent.budget.wanted;
  for (const TrimChange& change : changes) {
    wanted -= savingOf(change, agent.agent);
  }
  return wanted;
}

/// Nothing that was used is turned off.
std::vector<TrimChange> Trim::candidatesFor(const AgentUsage& agent) const {
  std::vector<TrimChange> changes;
  std::map<const LockedPlugin*, TrimChange> wholes;
  for (const UsageRow& row : report_.rows) {
    if (!row.listUnits.contains(agent.agent) || find(row).plugin == nullptr) {
      continue;
    }
    const bool canBeManual = works(row, TrimAction::Manual, false, agent.agent);
    const bool canBeOff = works(row, TrimAction::Off, false, agent.agent);
    if (canBeOff && row.uses() == 0 && (row.state == UsageRow::State::Unused || !canBeManual)) {
      changes.push_back({TrimAction::Off, {&row}, false, true});
    } else if (canBeManual) {
      changes.push_back({TrimAction::Manual, {&row}, false, true});
    } else if (!canBeOff) {
      wholes[find(row).plugin] = {TrimAction::Off, {}, true, true};
    }
  }
  for (const UsageRow& row : report_.rows) {
    if (const auto whole = wholes.find(find(row).plugin); whole != wholes.end()) {
      whole->second.rows.push_back(&row);
    }
  }
  for (const auto& [plugin, whole] : wholes) {
    // No log tells whether hooks are missed.
    if (!plugin->runsHooks() && savingOf(whole, agent.agent) > 0 &&
        std::ranges::all_of(whole.rows, [](const UsageRow* row) { return row->uses() == 0; })) {
      changes.push_back(whole);
    }
  }
  std::multimap<std::pair<std::tuple<int, double, double>, std::string>, TrimChange> byWorth;
  for (const TrimChange& change : changes) {
    byWorth.emplace(std::pair(worthOf(change, savingOf(change, agent.agent)), change.name()), change);
  }
  return mapped(byWorth, [](const auto& each) { return each.second; });
}

void Trim::select(const std::vector<TrimChange>& changes, Request& request) {
  // By whether they are the global scope's, the action, and the agents in which it works.
  std::map<std::tuple<bool, TrimAction, std::vector<std::string>>, std::vector<Named>> groups;
  for (const TrimChange& change : changes) {
    std::vector<std::string> agents =
        filtered(mapped(report_.agents, &AgentUsage::agent), [&](const std::string& agent) {
          return std::ranges::any_of(change.rows, [&](const UsageRow* row) {
            return works(*row, change.action, change.isWholePlugin, agent);
          });
        });
    const bool isGlobal = isFromAbove(*change.rows.front());
    Named named = find(*change.rows.front());
    named.part = change.isWholePlugin ? nullptr : named.part;
    // Otherwise it lies in the files, and holds for all agents.
    if (change.action == TrimAction::Manual && !isGlobal) {
      agents.clear();
    }
    groups[{isGlobal, change.action, agents}].push_back(named);
  }
  for (const auto& [key, named] : groups) {
    const SwitchRequest switches{.manual = std::get<1>(key) == TrimAction::Manual,
                                 .agents = std::get<2>(key)};
    std::get<0>(key) ? switchInProject(workspace_, named, switches, request)
                     : switchNamed(workspace_, named, switches, request);
  }
  // The proposal has said it all.
  for (Selection& selection : request.selections) {
    selection.notes.clear();
  }
}

}  // namespace skills

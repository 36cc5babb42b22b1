#include "client/agents/destinations.hpp"
#include "client/installer/plan/planning.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

/// Pins a global plugin to the folders that it is in.
void recordDestinations(const ScopeContext& context, const Wanted::Put& put, Records& records) {
  const std::string& id = put.installation.id;
  std::set<std::string> agents;
  for (const Placement& placement : put.installation.placements) {
    agents.insert(placement.agents.begin(), placement.agents.end());
  }
  for (const std::string& agent : agents) {
    const fs::path folder = requireDestination(agent, context.scope, context.environment);
    if (context.scope.isGlobal()) {
      const auto recorded = context.records.destinations.find({id, agent});
      const bool renews = put.edits == Edits::Replace || recorded == context.records.destinations.end();
      records.destinations[{id, agent}] = renews ? folder.native() : recorded->second;
    }
  }
}

/// One plugin, before and after. A plugin that is not there has an empty installation.
struct Transition {
  Installation before;
  Installation after;
  Edits edits = Edits::Keep;
  std::vector<Located> oldItems;
  std::vector<Located> newItems;
};

void planPlugin(Planning& planning, const Transition& transition, PlannedPlugin& planned) {
  std::map<std::string, const Located*> left;
  for (const Located& item : transition.oldItems) {
    left.emplace(item.key(), &item);
  }
  planning.present = left;
  for (const Located& item : transition.newItems) {
    const auto old = left.extract(item.key());
    planned.parts.push_back(planPart(planning, planned, old ? old.mapped() : nullptr, &item));
  }
  for (const auto& [key, item] : left) {
    planned.parts.push_back(planPart(planning, planned, item, nullptr));
  }
  append(planned.parts,
         planSettings(planning, planned, transition.before.settings, transition.after.settings));
}

}  // namespace

Plan planChange(ScopeContext& context, Survey& survey, const Wanted& wanted, const FileStore& files) {
  Plan plan{.force = wanted.force, .records = context.records};
  std::map<std::string, Transition> transitions;
  for (const std::string& id : wanted.drop) {
    if (plan.records.find(id) != nullptr) {
      plan.records.erase(id);
      transitions[id] = {};
    }
  }
  std::set<std::string> requested;
  for (const Wanted::Put& put : wanted.put) {
    plan.records.erase(put.installation.id);
    plan.records.put(put.installation);
    recordDestinations(context, put, plan.records);
    transitions[put.installation.id] = {.after = put.installation, .edits = put.edits};
    requested.insert(put.installation.id);
  }
  if (transitions.empty()) {
    return plan;
  }

  survey.useStore(files);
  Planning planning{context, survey, files, plan, wanted.onConflict};
  plan.clashes = findClashes(context, plan.records, requested, planning.wanted);
  if (!plan.clashes.empty()) {
    return plan;
  }
  Layout oldLayout(context, context.records);
  Layout newLayout(context, plan.records);
  for (auto& [id, transition] : transitions) {
    if (const Installation* record = context.records.find(id)) {
      transition.before = *record;
    }
    transition.oldItems = oldLayout.locate(transition.before);
    transition.newItems = newLayout.locate(transition.after);
    std::map<std::string, std::optional<Digest>> coming;
    for (const Located& item : transition.newItems) {
      coming[item.key()] = item.digest;
    }
    for (const Located& item : transition.oldItems) {
      for (const Place& place : item.places) {
        planning.held.emplace(place.real.native(), survey.examine(item, place, coming[item.key()]));
      }
    }
  }
  for (const auto& [id, transition] : transitions) {
    PlannedPlugin& planned = plan.plugins.emplace_back(PlannedPlugin{.id = id, .edits = transition.edits});
    try {
      planPlugin(planning, transition, planned);
    } catch (const Error& error) {
      planned.failure = error;
    }
  }
  spareOtherScopes(context, plan);
  keepLocalFiles(survey, plan);
  plan.changesAnything = !plan.steps.empty() || plan.records.plugins != context.records.plugins;
  return plan;
}

}  // namespace skills

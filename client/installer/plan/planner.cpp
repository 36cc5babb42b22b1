#include <fmt/format.h>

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
    const Path folder = requireDestination(agent, context.scope, context.environment);
    if (context.scope.isGlobal()) {
      const auto recorded = context.records.destinations.find({put.recordedId(), agent});
      const bool renews = put.edits == Edits::Replace || recorded == context.records.destinations.end();
      records.destinations[{id, agent}] = renews ? folder.string() : recorded->second;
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

/// The builds of a skill share their key, so each goes on from the places that it will have.
std::vector<Located> regroupedBuilds(const std::vector<Located>& oldItems,
                                     const std::vector<Located>& newItems) {
  std::map<std::string, std::pair<std::vector<const Located*>, std::vector<const Located*>>> byKey;
  for (const Located& item : oldItems) {
    byKey[item.key()].first.push_back(&item);
  }
  for (const Located& item : newItems) {
    byKey[item.key()].second.push_back(&item);
  }
  std::vector<Located> regrouped;
  for (const auto& [key, sides] : byKey) {
    const auto& [olds, news] = sides;
    if (olds.size() == 1 && news.size() <= 1) {
      regrouped.push_back(*olds.front());
      continue;
    }
    std::map<std::size_t, Located> byHeir;
    for (const Located* old : olds) {
      for (const Place& place : old->places) {
        const auto heir = std::ranges::find_if(news, [&](const Located* item) {
          return contains(mapped(item->places, &Place::claim), place.claim);
        });
        const auto build = static_cast<std::size_t>(heir - news.begin());
        byHeir.try_emplace(build, Located{*old, old->linked, {}, build})
            .first->second.places.push_back(place);
      }
    }
    for (auto& [build, item] : byHeir) {
      regrouped.push_back(std::move(item));
    }
  }
  return regrouped;
}

/// To its readers, a plan has each skill once.
void joinBuilds(std::vector<PlannedPart>& parts) {
  std::vector<PlannedPart> joined;
  std::map<std::string, std::size_t> skills;
  for (PlannedPart& part : parts) {
    if (!part.isSkill() || skills.emplace(part.name, joined.size()).second) {
      joined.push_back(std::move(part));
      continue;
    }
    PlannedPart& first = joined[skills.at(part.name)];
    append(first.places, part.places);
    for (const std::string& path : part.newExecutables) {
      addOnce(first.newExecutables, path);
    }
    if (first.change == PartChange::Unchanged || part.change == PartChange::Merged) {
      const bool onlyItsAgentsChange = part.change == PartChange::Added || part.change == PartChange::Dropped;
      first.change = onlyItsAgentsChange ? PartChange::Replaced : part.change;
    }
  }
  parts = std::move(joined);
}

/// `next` is what takes the item's place, if anything does.
PlaceFinding examinePlace(Planning& planning, const Located& item, const Place& place, const Located* next) {
  const std::optional<Digest> coming = next != nullptr ? next->digest : std::nullopt;
  PlaceFinding finding = planning.survey.examine(item, place, coming);
  // Without the state folder, another agent's copy can still tell what belongs to this one alone.
  if (finding.condition == PlaceFinding::Condition::Edited && finding.base &&
      planning.survey.takeVersionFromCopy(item, *finding.base)) {
    finding = planning.survey.examine(item, place, coming);
  }
  const bool replaces = next != nullptr && (next->edits == Edits::Replace || next->edits == Edits::Restore);
  if (finding.condition == PlaceFinding::Condition::Edited && !(replaces && planning.plan.force)) {
    planning.survey.setPrivateEditsAside(item, finding, coming, !replaces);
  }
  if (replaces) {
    for (const auto& [path, file] : finding.privateEdits.edited) {
      planning.plan.warnings.push_back(fmt::format(
          "{} is private, so its edit stays; `--force` replaces it, and keeps a backup",
          planning.context.environment.display(item.isFolder ? place.path / path.text() : place.path)));
    }
  }
  return finding;
}

void mergePrivateEdits(Planning& planning, const Transition& transition, PlannedPlugin& planned) {
  for (const Located& item : transition.oldItems) {
    for (const Place& place : item.places) {
      const PlaceFinding& finding = *planning.heldAt(place);
      const TreeMerge merge = keepPrivateEdits(planning.survey, planning.plan, place, *finding.content,
                                               finding.privateEdits, planning.onConflict);
      append(planned.conflicts, merge.conflicts);
      append(planned.marked, merge.marked);
    }
  }
}

void planPlugin(Planning& planning, const Transition& transition, PlannedPlugin& planned) {
  std::map<std::pair<std::string, std::size_t>, const Located*> left;
  planning.present.clear();
  for (const Located& item : transition.oldItems) {
    left.emplace(std::pair(item.key(), item.build), &item);
    planning.present.emplace(item.key(), &item);
  }
  for (const Located& item : transition.newItems) {
    const auto old = left.extract({item.key(), item.build});
    planned.parts.push_back(planPart(planning, planned, old ? old.mapped() : nullptr, &item));
  }
  for (const auto& [key, item] : left) {
    planned.parts.push_back(planPart(planning, planned, item, nullptr));
  }
  mergePrivateEdits(planning, transition, planned);
  joinBuilds(planned.parts);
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
    plan.records.erase(put.recordedId());
    plan.records.put(put.installation);
    recordDestinations(context, put, plan.records);
    transitions[put.recordedId()] = {.after = put.installation, .edits = put.edits};
    requested.insert(put.installation.id);
  }
  if (transitions.empty()) {
    return plan;
  }

  survey.useStore(files);
  Planning planning{context, survey, files, plan, wanted.onConflict};
  plan.clashes = findClashes(context, plan.records, requested, planning.wanted);
  if (!plan.clashes.empty()) {
    for (const Wanted::Put& put : wanted.put) {
      for (Clash& clash : plan.clashes) {
        for (std::string* id : {&clash.owner, &clash.newcomer}) {
          *id = *id == put.installation.id ? put.recordedId() : *id;
        }
      }
    }
    return plan;
  }
  Layout oldLayout(context, context.records);
  Layout newLayout(context, plan.records);
  std::vector<const Located*> installed;
  for (auto& [id, transition] : transitions) {
    if (const Installation* record = context.records.find(id)) {
      transition.before = *record;
    }
    transition.newItems = newLayout.locate(transition.after);
    transition.oldItems = regroupedBuilds(oldLayout.locate(transition.before), transition.newItems);
    append(installed, mapped(transition.oldItems, [](const Located& item) { return &item; }));
  }
  survey.lookAhead(installed);
  for (const auto& [id, transition] : transitions) {
    std::map<std::pair<std::string, std::size_t>, const Located*> coming;
    for (const Located& item : transition.newItems) {
      coming[{item.key(), item.build}] = &item;
    }
    for (const Located& item : transition.oldItems) {
      for (const Place& place : item.places) {
        planning.held.emplace(place.real.string(),
                              examinePlace(planning, item, place, coming[{item.key(), item.build}]));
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

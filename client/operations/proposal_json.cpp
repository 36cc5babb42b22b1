#include "client/operations/commit.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

Json revisionOrNull(const Family* family) {
  return family == nullptr || family->revision().empty() ? Json() : Json(family->revision());
}

Json familyToJson(const Change& change, const PlannedFamily& planned) {
  const Family* before = change.workspace.find(planned.id);
  const Family* after = change.find(planned.id);
  const Family* known = after != nullptr ? after : before;
  Json skills = Json::array();
  for (const PlannedSkill& skill : planned.skills) {
    Json destinations = Json::array();
    for (const PlannedPlace& place : skill.places) {
      destinations.push_back(place.path.string());
    }
    skills.push_back({{"name", skill.folder},
                      {"change", describe(skill.change)},
                      {"destinations", std::move(destinations)},
                      {"newExecutables", skill.newExecutables}});
  }
  Json extras = Json::array();
  for (const PlannedExtra& extra : planned.extras) {
    extras.push_back(
        {{"label", extra.label}, {"path", extra.path.string()}, {"change", describe(extra.change)}});
  }
  const ItemChange overall = after == nullptr    ? ItemChange::Dropped
                             : before == nullptr ? ItemChange::Added
                             : planned.changes() ? ItemChange::Changed
                                                 : ItemChange::Unchanged;
  return {{"plugin", known == nullptr ? planned.id : known->name},
          {"source", planned.id},
          {"from", revisionOrNull(before)},
          {"to", revisionOrNull(after)},
          {"change", describe(overall)},
          {"skills", std::move(skills)},
          {"extras", std::move(extras)}};
}

}  // namespace

Json proposalToJson(const Change& change, const Proposal& proposal) {
  Json result = {{"dryRun", change.workspace.session().dryRun},
                 {"plugins", Json::array()},
                 {"conflicts", Json::array()},
                 {"displaced", Json::array()}};
  for (const PlannedFamily& family : proposal.plan.families) {
    result["plugins"].push_back(familyToJson(change, family));
  }
  for (const HeldBackFamily& held : proposal.plan.heldBack) {
    for (const EditConflict& conflict : held.conflicts) {
      result["conflicts"].push_back(
          {{"source", held.id}, {"path", conflict.path.string()}, {"reason", conflict.reason}});
    }
  }
  for (const OccupiedPlace& place : proposal.plan.occupied) {
    result["displaced"].push_back({{"path", place.path.string()}, {"reason", place.reason}});
  }
  return result;
}

}  // namespace skills

#include <fmt/format.h>

#include <algorithm>

#include "client/agents/destinations.hpp"
#include "client/installer/ownership.hpp"
#include "client/installer/planning.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"

namespace skills {
namespace {

/// Pins a global family to the folders that it is in. Only `add` follows a changed environment.
void recordDestinations(const ScopeContext& context, const FamilyState& family, bool renew, Records& wanted) {
  std::set<std::string> agents;
  for (const SkillState& skill : family.skills) {
    agents.insert(skill.agents.begin(), skill.agents.end());
  }
  for (const std::string& agent : agents) {
    const fs::path folder = requireDestination(agent, context.scope, context.environment);
    if (context.scope.kind == Scope::Kind::Global) {
      const auto recorded = context.records.destinations.find({family.id, agent});
      wanted.destinations[{family.id, agent}] =
          renew || recorded == context.records.destinations.end() ? folder.native() : recorded->second;
    }
  }
}

void putFamily(const ScopeContext& context, const Request& request, const FamilyState& family,
               Records& wanted) {
  wanted.erase(family.id);
  wanted.put(family);
  FamilyState record = *wanted.find(family.id);
  for (std::size_t index = 0; index < family.skills.size(); ++index) {
    const SkillState& skill = family.skills[index];
    if (skill.files && !skill.liveFolder) {
      record.skills[index].digest = requireTreeDigest(*skill.files, skill.digest, skill.folder.text());
    }
  }
  for (const AssetState& asset : family.assets) {
    if (asset.files) {
      requireTreeDigest(*asset.files, asset.digest, asset.label);
    }
  }
  wanted.put(record);
  recordDestinations(context, family, request.edits == Request::Edits::Replace, wanted);
}

/// One family, before and after.
struct Transition {
  FamilyPlanning family;
  const FamilyState* before = nullptr;
  const FamilyState* after = nullptr;
  std::vector<Item> oldItems;
  std::vector<Item> newItems;
};

std::string keyOf(const Item& item) {
  return item.isSkill ? item.name : item.places.front().path.native();
}

/// The records hold no files, so the items take them from the request.
void attachFiles(std::vector<Item>& items, const std::vector<Item>& requested) {
  std::map<std::string, const Item*> byKey;
  for (const Item& item : requested) {
    byKey.emplace(keyOf(item), &item);
  }
  for (Item& item : items) {
    const Item& original = *byKey.at(keyOf(item));
    item.files = original.files;
    item.sourceFolder = original.sourceFolder;
    item.keepEdits = original.keepEdits;
  }
}

std::vector<Transition> transitionsOf(Planning& planning, const std::set<std::string>& ids) {
  Layout oldLayout(planning.context, planning.context.records);
  Layout newLayout(planning.context, planning.work.records);
  std::map<std::string, const FamilyState*> requested;
  for (const FamilyState& family : planning.request.put) {
    requested[family.id] = &family;
  }
  std::vector<Transition> transitions;
  for (const std::string& id : ids) {
    Transition transition{{id}, planning.context.records.find(id), planning.work.records.find(id)};
    if (transition.before != nullptr) {
      transition.oldItems = oldLayout.itemsOf(*transition.before);
    }
    if (transition.after != nullptr) {
      transition.newItems = newLayout.itemsOf(*transition.after);
    }
    if (const auto family = requested.find(id); family != requested.end()) {
      transition.family.edits = planning.request.edits;
      attachFiles(transition.newItems, newLayout.itemsOf(*family->second));
    }
    for (const Item& item : transition.oldItems) {
      for (const Place& place : item.places) {
        planning.held.emplace(place.real.native(), planning.survey.examine(item, place));
      }
    }
    for (const Item& item : transition.newItems) {
      for (const Place& place : item.places) {
        planning.wanted.insert(place.real.native());
      }
    }
    transitions.push_back(std::move(transition));
  }
  return transitions;
}

PlannedFamily planFamily(Planning& planning, Transition& transition) {
  PlannedFamily planned{transition.family.id, transition.before == nullptr, transition.after == nullptr};
  const auto add = [&](const Item* before, const Item* after) {
    const Item& item = after != nullptr ? *after : *before;
    PlannedSkill result = planItem(planning, transition.family, before, after);
    if (item.isSkill) {
      planned.skills.push_back(std::move(result));
    } else {
      planned.extras.push_back({item.name, item.places.front().path, result.change});
    }
  };
  std::map<std::string, const Item*> left;
  for (const Item& item : transition.oldItems) {
    left.emplace(keyOf(item), &item);
  }
  for (const Item& item : transition.newItems) {
    const auto old = left.extract(keyOf(item));
    add(old ? old.mapped() : nullptr, &item);
  }
  for (const auto& [key, item] : left) {
    add(item, nullptr);
  }
  const auto settingsOf = [](const FamilyState* family) {
    return family != nullptr ? family->settings : std::vector<Setting>();
  };
  append(planned.extras, planSettings(planning, transition.family, settingsOf(transition.before),
                                      settingsOf(transition.after)));
  return planned;
}

/// Plans all but the families of `heldBack`, and adds to it those that turn out to have conflicts.
Plan attempt(const ScopeContext& context, Survey& survey, const Request& request,
             std::vector<HeldBackFamily>& heldBack) {
  Plan plan{.summary = request.summary,
            .work = std::make_shared<PlannedWork>(PlannedWork{.force = request.force})};
  Planning planning{context, survey, request, plan, *plan.work};
  Records& wanted = plan.work->records = context.records;
  std::set<std::string> ids;
  for (const std::string& id : request.drop) {
    if (wanted.find(id) != nullptr) {
      wanted.erase(id);
      ids.insert(id);
    }
  }
  for (const FamilyState& family : request.put) {
    if (findIf(heldBack, [&](const HeldBackFamily& held) { return held.id == family.id; }) == nullptr) {
      putFamily(context, request, family, wanted);
      ids.insert(family.id);
    }
  }
  plan.moves = settleOwnership(context, wanted, ids, request.force);
  for (const OwnershipMove& move : plan.moves) {
    ids.insert(move.fromFamily);
  }
  for (Transition& transition : transitionsOf(planning, ids)) {
    plan.families.push_back(planFamily(planning, transition));
    if (!transition.family.conflicts.empty()) {
      heldBack.push_back({transition.family.id, std::move(transition.family.conflicts)});
    }
  }
  return plan;
}

}  // namespace

Digest requireTreeDigest(const FileTree& files, const std::optional<Digest>& expected,
                         std::string_view name) {
  const Digest actual = treeDigest(files);
  if (expected && *expected != actual) {
    throw Error(
        ExitCode::Unverified,
        fmt::format("the files of `{}` have the digest {}, where {} was expected", name, actual.text(),
                    expected->text()),
        "find out why the source or the lock changed; `skills update` accepts what the source has now");
  }
  return actual;
}

Plan planRequest(ScopeContext& context, const Request& request) {
  Survey survey(context);
  std::vector<HeldBackFamily> heldBack;
  Plan plan = attempt(context, survey, request, heldBack);
  if (!heldBack.empty()) {
    // A conflict concerns one family alone, so the second attempt meets none.
    plan = attempt(context, survey, request, heldBack);
  }
  plan.heldBack = std::move(heldBack);
  plan.outcome = plan.work->records.families;
  plan.changesAnything = !plan.work->steps.empty() || plan.outcome != context.records.families;
  return plan;
}

}  // namespace skills

#include "client/installer/ownership.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "support/collections.hpp"
#include "support/error.hpp"

namespace skills {
namespace {

struct Claim {
  enum class Kind { Skill, Asset, Setting };

  Kind kind = Kind::Skill;
  std::string familyId;
  std::string name;
  fs::path path;
  std::vector<std::string> agents;
  /// Families may share a setting on which they agree.
  const Setting* setting = nullptr;
};

/// By real path, or by a setting's identity.
using Claims = std::map<std::string, std::vector<Claim>>;

Claims claimsOf(const ScopeContext& context, const Records& records) {
  Layout layout(context, records);
  Claims claims;
  for (const FamilyState& family : records.families) {
    for (Item& item : layout.itemsOf(family)) {
      for (Place& place : item.places) {
        claims[place.claim.native()].push_back({item.isSkill ? Claim::Kind::Skill : Claim::Kind::Asset,
                                                family.id, item.name, std::move(place.path),
                                                std::move(place.agents)});
      }
    }
    for (const Setting& setting : family.settings) {
      claims[settingIdentity(setting)].push_back(
          {Claim::Kind::Setting, family.id, setting.label, setting.file, {}, &setting});
    }
  }
  return claims;
}

[[noreturn]] void refuse(const ScopeContext& context, const Claim& owner, const Claim& newcomer) {
  const std::string where = context.environment.display(owner.path);
  if (owner.familyId == newcomer.familyId) {
    throw Error(ExitCode::Refused, fmt::format("{} would write {} twice", owner.familyId, where),
                "choose one of the two, or install one under another name with `--as NAME`");
  }
  throw Error(ExitCode::Refused,
              fmt::format("`{}` in {} belongs to {}, so {} cannot install it there", owner.name, where,
                          owner.familyId, newcomer.familyId),
              owner.kind == Claim::Kind::Skill
                  ? "pass `--as NAME` to install it under another name, or `--force` to move the ownership"
                  : "pass `--force` to move the ownership");
}

void release(FamilyState& family, const std::string& key, const Claim& claim) {
  if (claim.kind == Claim::Kind::Setting) {
    std::erase_if(family.settings, [&](const Setting& setting) { return settingIdentity(setting) == key; });
  } else if (claim.kind == Claim::Kind::Asset) {
    std::erase_if(family.assets, [&](const AssetState& asset) { return asset.path == claim.path; });
  } else {
    const auto isLost = [&](const std::string& agent) { return contains(claim.agents, agent); };
    const auto skill = std::ranges::find(family.skills, claim.name,
                                         [](const SkillState& known) { return known.folder.text(); });
    std::erase_if(skill->agents, isLost);
    std::erase_if(skill->parked, isLost);
    if (skill->agents.empty() || claim.agents.empty()) {
      family.skills.erase(skill);
    }
  }
}

}  // namespace

std::vector<OwnershipMove> settleOwnership(const ScopeContext& context, Records& wanted,
                                           const std::set<std::string>& requested, bool force) {
  const Claims claims = claimsOf(context, wanted);
  std::optional<Claims> held;
  std::map<std::string, FamilyState> losers;
  std::vector<OwnershipMove> moves;
  for (const auto& entry : claims) {
    if (entry.second.size() < 2) {
      continue;
    }
    if (!held) {
      held = claimsOf(context, context.records);
    }
    // The winner is one that was requested, and of those one that does not hold the place already.
    const auto rank = [&](const Claim& claim) {
      return std::tuple(requested.contains(claim.familyId),
                        findIf((*held)[entry.first],
                               [&](const Claim& old) { return old.familyId == claim.familyId; }) == nullptr);
    };
    const Claim& winner = *std::ranges::max_element(entry.second, {}, rank);
    for (const Claim& other : entry.second) {
      if (&other == &winner || !requested.contains(winner.familyId) ||
          (other.setting != nullptr && other.setting->value == winner.setting->value)) {
        continue;
      }
      if (!force || other.familyId == winner.familyId) {
        refuse(context, other, winner);
      }
      release(losers.try_emplace(other.familyId, *wanted.find(other.familyId)).first->second, entry.first,
              other);
      addOnce(moves, OwnershipMove{other.name, other.familyId, winner.familyId});
    }
  }
  for (const auto& [id, family] : losers) {
    wanted.put(family);
  }
  return moves;
}

}  // namespace skills

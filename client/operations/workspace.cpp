#include "client/operations/workspace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "client/agents/destinations.hpp"
#include "client/parts/extras.hpp"
#include "client/peer/takeover.hpp"
#include "client/project/family_json.hpp"
#include "client/project/lock.hpp"
#include "client/settings/editor.hpp"
#include "support/collections.hpp"
#include "support/limits.hpp"

namespace skills {
namespace {

Error unresolvedMerge(std::string_view file) {
  return {ExitCode::Failed, fmt::format("{} has merge markers", file),
          "run `skills install`, which resolves it from both sides"};
}

void requireKnownAgents(const Family& family) {
  const auto check = [&](const std::vector<std::string>& agents) {
    for (const std::string& key : agents) {
      if (findAgent(key) == nullptr) {
        throw Error(ExitCode::Failed,
                    fmt::format("skills.lock: {} names the unknown agent \"{}\"", family.id, key),
                    "correct it (`skills runtimes` lists the keys), or upgrade skills");
      }
    }
  };
  check(family.agents);
  for (const FamilySkill& skill : family.skills) {
    check(skill.agents);
    check(skill.disabled);
  }
  for (const FamilyServer& server : family.servers) {
    check(server.agents);
  }
}

/// Keeps in `state` what only the older record lists, so that the next change of the family removes it.
void keepRemnants(const FamilyState& record, const std::set<SkillName>& lockedFolders, FamilyState& state) {
  for (const SkillState& recorded : record.skills) {
    if (auto* skill =
            findIf(state.skills, [&](const auto& each) { return each.folder == recorded.folder; })) {
      append(skill->agents, recorded.agents);
      sortAgents(skill->agents);
    } else if (!lockedFolders.contains(recorded.folder)) {
      state.skills.push_back(recorded);
    }
  }
  for (const AssetState& asset : record.assets) {
    if (!findIf(state.assets, [&](const AssetState& each) { return each.path == asset.path; })) {
      state.assets.push_back(asset);
    }
  }
  for (const Setting& setting : record.settings) {
    const auto samePlace = [&](const Setting& each) {
      return each.file == setting.file && each.keys == setting.keys &&
             (each.shape == Setting::Shape::Member || each.value == setting.value);
    };
    if (Setting* locked = findIf(state.settings, samePlace)) {
      *locked = setting;
    } else {
      state.settings.push_back(setting);
    }
  }
}

}  // namespace

Workspace::Workspace(Session& session, const Scope& scope, Installer::Access access, Conflicts conflicts)
    : session_(session),
      installer_(session.environment, scope, session.spool, session.terminal,
                 session.dryRun ? Installer::Access::Read : access),
      projectRoot_(scope.kind == Scope::Kind::Project ? scope.root : fs::path()) {
  // Only now, under the scope's lock, are the project's files safe to read.
  session.useProject(projectRoot_.empty() ? std::nullopt : std::optional(projectRoot_));
  if (projectRoot_.empty()) {
    readRecords();
  } else if (session.manifest()->conflicted() && conflicts == Conflicts::Refuse) {
    throw unresolvedMerge(manifestFileName);
  } else if (const auto lock = readFileIfExists(projectRoot_ / lockFileName, limits::manifestBytes.value)) {
    followLock(*lock, conflicts);
  } else {
    readRecords();
    forgetVanished();
  }
  for (Family& family : otherToolsFamilies(scope, session.environment, families_, session.terminal)) {
    if (find(family.id) != nullptr) {
      family.id = strayIdOf(family.id);
    }
    families_.push_back(std::move(family));
  }
  std::ranges::sort(families_, {}, &Family::id);
}

void Workspace::readRecords() {
  for (const FamilyState& record : installer_.families()) {
    families_.push_back(familyFromProvenance(record.id, record.provenance, projectRoot_));
  }
}

void Workspace::followLock(const std::string& lockText, Conflicts conflicts) {
  Lock lock = parseLock(lockText, projectRoot_);
  hasLock_ = true;
  lockConflicted_ = lock.conflicted;
  if (lock.conflicted && conflicts == Conflicts::Refuse) {
    throw unresolvedMerge(lockFileName);
  }
  std::set<SkillName> lockedFolders;
  for (Family& family : lock.families) {
    requireKnownAgents(family);
    for (const FamilySkill& skill : family.skills) {
      lockedFolders.insert(skill.folder);
    }
    (find(family.id) == nullptr ? families_ : rivals_).push_back(std::move(family));
  }

  std::vector<FamilyState> assumed;
  std::vector<std::string> forgotten;
  for (Family& family : families_) {
    const FamilyState* record =
        findIf(installer_.families(), [&](const auto& each) { return each.id == family.id; });
    if (record != nullptr && !family.servers.empty()) {
      carryApprovals(familyFromProvenance(record->id, record->provenance, projectRoot_), family);
    }
    FamilyState state = stateOf(family);
    if (record == nullptr || record->provenance != state.provenance) {
      if (record != nullptr) {
        keepRemnants(*record, lockedFolders, state);
      }
      assumed.push_back(std::move(state));
    }
  }
  for (const FamilyState& record : installer_.families()) {
    if (find(record.id) != nullptr) {
      continue;
    }
    Family family = familyFromProvenance(record.id, record.provenance, projectRoot_);
    std::erase_if(family.skills, [&](const auto& skill) { return lockedFolders.contains(skill.folder); });
    if (isOnDisk(family)) {
      assumed.push_back(stateOf(family));
      (family.keeper == Family::Keeper::Us ? leftovers_ : families_).push_back(std::move(family));
    } else {
      forgotten.push_back(record.id);
    }
  }
  if (!assumed.empty() || !forgotten.empty()) {
    installer_.assume(assumed, forgotten);
  }
}

/// With no lock, records of what is gone from the disk belong to another branch.
void Workspace::forgetVanished() {
  std::vector<std::string> forgotten;
  std::erase_if(families_, [&](const Family& family) {
    const bool vanished = !isOnDisk(family);
    if (vanished) {
      forgotten.push_back(family.id);
    }
    return vanished;
  });
  if (!forgotten.empty()) {
    installer_.assume({}, forgotten);
  }
}

bool Workspace::isOnDisk(const Family& family) {
  const auto present = [](const PlaceReport& place) { return place.state != PlaceReport::State::Missing; };
  const FamilyState state = stateOf(family);
  return std::ranges::any_of(state.skills,
                             [&](const auto& skill) {
                               return std::ranges::any_of(installer_.inspect(state, skill), present);
                             }) ||
         std::ranges::any_of(state.assets,
                             [&](const auto& asset) { return present(installer_.inspect(asset)); }) ||
         std::ranges::any_of(state.settings, settingStands);
}

const Family* Workspace::find(std::string_view id) const {
  return findIf(families_, [&](const Family& family) { return family.id == id; });
}

FamilyState Workspace::stateOf(const Family& family) const {
  FamilyState state{
      .id = family.id, .provenance = familyToProvenance(family, projectRoot_), .copy = family.copy};
  for (const FamilySkill& skill : family.skills) {
    SkillState placed{.folder = skill.folder, .digest = skill.digest, .agents = skill.agents};
    if (family.source.kind == Source::Kind::Folder) {
      const fs::path folder =
          session_.environment.resolve(fs::path(family.source.location) / skill.path.text());
      (family.link ? placed.liveFolder : placed.sourceFolder) = folder;
    }
    if (family.link) {
      placed.digest.reset();
    }
    state.skills.push_back(std::move(placed));
  }
  addExtras(state, family, scope(), session_.environment);
  return state;
}

std::vector<PlaceReport> Workspace::inspect(const Family& family, const FamilySkill& skill) {
  auto known = states_.find(family.id);
  if (known == states_.end()) {
    known = states_.emplace(family.id, stateOf(family)).first;
  }
  const FamilyState& state = known->second;
  return installer_.inspect(state, state.skills.at(static_cast<std::size_t>(&skill - family.skills.data())));
}

std::string strayIdOf(const std::string& id) {
  return id + " (other tool)";
}

bool settingStands(const Setting& setting) {
  try {
    return findSetting(readFileIfExists(setting.file), setting) == SettingPresence::Same;
  } catch (const Error&) {
    // A file that cannot be read holds nothing that its agent could use.
    return false;
  }
}

}  // namespace skills

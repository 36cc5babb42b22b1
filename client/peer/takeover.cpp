#include "client/peer/takeover.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "client/agents/destinations.hpp"
#include "client/peer/foreign_skill.hpp"
#include "client/peer/lock_file.hpp"
#include "client/peer/scope_survey.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

class Takeover {
 public:
  Takeover(const Scope& scope, const Environment& environment, const std::vector<Family>& ours,
           Reporter& reporter)
      : scope_(scope),
        environment_(environment),
        ours_(ours),
        reporter_(reporter),
        projectRoot_(scope.kind == Scope::Kind::Project ? scope.root : fs::path()),
        survey_(scope, environment) {
    for (const Family& family : ours) {
      for (const FamilySkill& skill : family.skills) {
        claimed_.insert(skill.folder.text());
        // The peer files a name without ASCII under another folder than we do.
        if (!SkillName::slug(skill.name)) {
          claimed_.insert(skill.name);
        }
      }
    }
  }

  std::vector<Family> run() {
    despiteFaults("the skills that it lists are not managed until it is mended", [&] { readLock(); });
    for (const auto& [name, folder] : survey_.realFolders()) {
      if (!claimed_.contains(name)) {
        readMarks(folder);
      }
    }
    std::vector<Family> families;
    families.reserve(families_.size());
    for (auto& [id, family] : families_) {
      std::ranges::sort(family.skills, {}, &FamilySkill::folder);
      sortAgents(family.agents);
      families.push_back(std::move(family));
    }
    return families;
  }

 private:
  template <typename Step>
  void despiteFaults(std::string_view consequence, Step step) {
    try {
      step();
    } catch (const Error& error) {
      reporter_.warn(fmt::format("{}; {}", error.what(), consequence));
    }
  }

  void readLock() {
    const Json lock = readPeerLock(scope_, environment_);
    if (lock.is_null()) {
      return;
    }
    const JsonOrigin origin{environment_.display(peerLockPath(scope_, environment_).value_or(fs::path()))};
    for (const auto& member : JsonReader(lock, origin).membersAt("skills")) {
      if (!claimed_.contains(member.first) && !claimed_.contains(peerFolderOf(member.first))) {
        despiteFaults(
            fmt::format("the entry `{}` of {} was skipped", printableLine(member.first), origin.name),
            [&] { adopt(readPeerEntry(member.first, member.second, scope_.root, environment_)); });
      }
    }
  }

  void readMarks(const fs::path& folder) {
    despiteFaults(fmt::format("{} is not managed", environment_.display(folder)), [&] {
      if (auto foreign = readGhMarks(folder, environment_)) {
        adopt(std::move(*foreign));
      }
    });
  }

  void adopt(ForeignSkill foreign) {
    FamilySkill& skill = foreign.skill;
    const auto [agents, copies] = survey_.placementOf(foreign);
    skill.agents = agents;
    std::ranges::copy_if(foreign.subagents, std::back_inserter(skill.agents),
                         [](const std::string& key) { return findAgent(key) != nullptr; });
    if (skill.agents.empty()) {
      const bool sharedFolderTaken = statusOf(scope_.root / ".agents/skills" / skill.folder.text()).exists();
      if (projectRoot_.empty() || !foreign.package.empty() || sharedFolderTaken) {
        return;
      }
      skill.agents = {"universal"};
    }
    sortAgents(skill.agents);
    claimed_.insert(skill.folder.text());
    Family& family = familyOf(foreign);
    family.copy = family.copy || (projectRoot_.empty() && copies > 1);
    family.link = !foreign.package.empty() && isLocal(foreign.source) && copies == 0;
    append(family.agents, skill.agents);
    family.skills.push_back(std::move(skill));
  }

  Family& familyOf(ForeignSkill& foreign) {
    const Family::Keeper keeper = foreign.package.empty() ? Family::Keeper::OtherTool : Family::Keeper::Sync;
    Source& source = foreign.source;
    std::string id = familyId(source, {}, projectRoot_);
    const auto known = families_.find(id);
    const Family* namesake = known != families_.end()
                                 ? &known->second
                                 : findIf(ours_, [&](const Family& family) { return family.id == id; });
    // A family follows one ref, so a skill that follows another becomes a family of its own.
    if (namesake != nullptr && source.kind == Source::Kind::Git &&
        (namesake->source.ref != source.ref ||
         (namesake->keeper == Family::Keeper::Sync) != (keeper == Family::Keeper::Sync))) {
      source.subpath = foreign.skill.path.text();
      id = familyId(source, {}, projectRoot_);
    }
    const Trust trust = isLocal(source)                    ? Trust::Local
                        : source.kind == Source::Kind::Git ? Trust::Commit
                                                           : Trust::Digest;
    const bool isPackage = keeper == Family::Keeper::Sync && isLocal(source);
    return families_
        .try_emplace(id, Family{.id = id,
                                .name = isPackage ? foreign.package : id,
                                .source = source,
                                .pin = {.version = foreign.version},
                                .trust = trust,
                                .keeper = keeper,
                                .package = foreign.package})
        .first->second;
  }

  const Scope& scope_;
  const Environment& environment_;
  const std::vector<Family>& ours_;
  Reporter& reporter_;
  fs::path projectRoot_;
  ScopeSurvey survey_;
  std::set<std::string> claimed_;
  std::map<std::string, Family> families_;
};

}  // namespace

std::vector<Family> otherToolsFamilies(const Scope& scope, const Environment& environment,
                                       const std::vector<Family>& ours, Reporter& reporter) {
  if (scope.kind == Scope::Kind::Directory) {
    return {};
  }
  return Takeover(scope, environment, ours, reporter).run();
}

}  // namespace skills

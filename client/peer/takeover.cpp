#include "client/peer/takeover.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "client/installer/runtimes.hpp"
#include "client/peer/foreign_skill.hpp"
#include "client/peer/lock_file.hpp"
#include "support/collections.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace skills {
namespace {

/// A skills folder, and the runtimes whose destination it is.
struct SkillsFolder {
  fs::path path;
  std::vector<const Runtime*> runtimes;
};

struct Holder {
  const SkillsFolder* folder;
  bool isLink;
};

class Takeover {
 public:
  Takeover(const Scope& scope, const Environment& environment, const std::vector<Family>& ours,
           Reporter& reporter)
      : scope_(scope),
        environment_(environment),
        ours_(ours),
        reporter_(reporter),
        projectRoot_(scope.kind == Scope::Kind::Project ? scope.root : fs::path()) {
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
    scanFolders();
    despiteFaults("the skills that it lists are not managed until it is mended", [&] { readLock(); });
    for (const auto& [name, holders] : holders_) {
      const Holder* copy = findIf(
          holders, [&](const Holder& holder) { return !holder.isLink && isInstallFolder(*holder.folder); });
      if (copy != nullptr && !claimed_.contains(name)) {
        readMarks(copy->folder->path / name);
      }
    }
    std::vector<Family> families;
    families.reserve(families_.size());
    for (auto& [id, family] : families_) {
      std::ranges::sort(family.skills, {}, &FamilySkill::folder);
      sortRuntimes(family.runtimes);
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

  void scanFolders() {
    for (const Runtime& runtime : runtimeTable()) {
      if (const auto path = destinationOf(runtime.key, scope_, environment_)) {
        SkillsFolder& folder = folders_[path->string()];
        folder.path = *path;
        folder.runtimes.push_back(&runtime);
      }
    }
    for (const auto& [path, folder] : folders_) {
      // One that cannot be read is reported by whatever needs to write there.
      std::error_code unreadable;
      for (fs::directory_iterator entry(folder.path, unreadable), end; !unreadable && entry != end;
           entry.increment(unreadable)) {
        const std::string name = entry->path().filename().string();
        if (!claimed_.contains(name) && (entry->is_symlink(unreadable) || entry->is_directory(unreadable))) {
          holders_[name].push_back({&folder, entry->is_symlink(unreadable)});
        }
      }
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

  /// A plain `skills/` is some runtimes' destination, but more often where an author keeps the originals.
  bool isInstallFolder(const SkillsFolder& folder) const {
    return projectRoot_.empty() || folder.runtimes.front()->projectFolder.starts_with('.') ||
           std::ranges::any_of(folder.runtimes, [&](const Runtime* runtime) { return isDetected(*runtime); });
  }

  bool isDetected(const Runtime& runtime) const {
    const auto [known, isNew] = detected_.emplace(&runtime, false);
    if (isNew) {
      known->second = isRuntimeDetected(runtime, scope_, environment_);
    }
    return known->second;
  }

  /// Whether the other tool put this there, and not a person.
  bool wasInstalled(const Holder& holder, const ForeignSkill& foreign) const {
    const fs::path place = holder.folder->path / foreign.skill.folder.text();
    if (holder.isLink) {
      const fs::path target = (realPath(holder.folder->path) / readLink(place)).lexically_normal();
      const fs::path canonical = realPath(scope_.root / ".agents/skills") / foreign.skill.folder.text();
      return target == canonical || (!foreign.package.empty() && contains(target, fs::path("node_modules")));
    }
    if (foreign.source.kind == Source::Kind::Folder) {
      const fs::path source = realPath(foreign.source.location);
      const bool isHidden =
          projectRoot_.empty() || holder.folder->runtimes.front()->projectFolder.starts_with('.');
      if (isWithin(source, realPath(holder.folder->path)) ||
          (!isHidden && isWithin(realPath(place), source))) {
        return false;
      }
    }
    return isInstallFolder(*holder.folder);
  }

  /// No record says for whom a shared folder was filled: those on this machine are the best guess.
  std::vector<std::string> runtimesOf(const SkillsFolder& folder) const {
    std::vector<std::string> keys;
    for (const Runtime* runtime : folder.runtimes) {
      if (isDetected(*runtime)) {
        keys.emplace_back(runtime->key);
      }
    }
    if (keys.empty()) {
      const std::vector<std::string> pair = defaultRuntimePair(scope_);
      const auto* usual =
          findIf(folder.runtimes, [&](const Runtime* runtime) { return contains(pair, runtime->key); });
      keys.emplace_back((usual != nullptr ? *usual : folder.runtimes.front())->key);
    }
    return keys;
  }

  void adopt(ForeignSkill foreign) {
    FamilySkill& skill = foreign.skill;
    std::size_t copies = 0;
    const auto held = holders_.find(skill.folder.text());
    for (const Holder& holder : held != holders_.end() ? held->second : std::vector<Holder>()) {
      if (wasInstalled(holder, foreign)) {
        append(skill.runtimes, runtimesOf(*holder.folder));
        copies += holder.isLink ? 0 : 1;
      }
    }
    std::ranges::copy_if(foreign.subagents, std::back_inserter(skill.runtimes),
                         [](const std::string& key) { return findRuntime(key) != nullptr; });
    if (skill.runtimes.empty()) {
      const bool sharedFolderTaken = statusOf(scope_.root / ".agents/skills" / skill.folder.text()).exists();
      if (projectRoot_.empty() || !foreign.package.empty() || sharedFolderTaken) {
        return;
      }
      skill.runtimes = {"universal"};
    }
    sortRuntimes(skill.runtimes);
    claimed_.insert(skill.folder.text());
    Family& family = familyOf(foreign);
    family.copy = family.copy || (projectRoot_.empty() && copies > 1);
    family.link = !foreign.package.empty() && isLocal(foreign.source) && copies == 0;
    append(family.runtimes, skill.runtimes);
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
  std::set<std::string> claimed_;
  std::map<std::string, SkillsFolder> folders_;
  std::map<std::string, std::vector<Holder>> holders_;
  mutable std::map<const Runtime*, bool> detected_;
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

#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/installer/installer.hpp"
#include "client/operations/session.hpp"
#include "client/project/family.hpp"

namespace skills {

/// What one scope has installed, from its records, its lock and other tools' records taken together.
/// To change it, fill in a `Change` and pass that to `commit` (see "commit.hpp").
class Workspace {
 public:
  /// Who can go on when the manifest or the lock holds merge markers.
  enum class Conflicts { Refuse, Accept };

  /// Points the session at this scope's project. A dry run never takes write access.
  Workspace(Session& session, const Scope& scope, Installer::Access access,
            Conflicts conflicts = Conflicts::Refuse);

  Session& session() const { return session_; }
  Installer& installer() { return installer_; }
  const Scope& scope() const { return installer_.scope(); }
  /// Empty outside project scope.
  const fs::path& projectRoot() const { return projectRoot_; }

  /// In order of id. Where there is a lock, its word counts. Unchanged by a commit: open the scope anew.
  const std::vector<Family>& families() const { return families_; }
  const Family* find(std::string_view id) const;
  /// Families that the records hold and the lock no longer lists, as after a pull. `install` removes them.
  const std::vector<Family>& leftovers() const { return leftovers_; }
  /// For ids that a conflicted lock has twice: the other side's entries.
  const std::vector<Family>& rivals() const { return rivals_; }
  bool hasLock() const { return hasLock_; }
  bool lockConflicted() const { return lockConflicted_; }

  /// The family in the installer's terms, without files.
  FamilyState stateOf(const Family& family) const;
  /// Where each copy of the skill is, and whether it was edited. Both must come from `families`.
  std::vector<PlaceReport> inspect(const Family& family, const FamilySkill& skill);

 private:
  void followLock(const std::string& lockText, Conflicts conflicts);
  void forgetVanished();
  void readRecords();
  bool isOnDisk(const Family& family);

  Session& session_;
  Installer installer_;
  fs::path projectRoot_;
  std::vector<Family> families_;
  std::vector<Family> leftovers_;
  std::vector<Family> rivals_;
  std::map<std::string, FamilyState> states_;
  bool hasLock_ = false;
  bool lockConflicted_ = false;
};

/// The id of the skills that another tool installed from the source of our family `id`. They join that family
/// when it is next read from its source.
std::string strayIdOf(const std::string& id);

/// Whether the setting is in its file, with our value.
bool settingStands(const Setting& setting);

}  // namespace skills

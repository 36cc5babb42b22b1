#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "client/operations/workspace.hpp"

namespace skills {

/// The state that a command wants a workspace to have. Several operations can work on one change, and each
/// sees what the earlier ones did.
class Change {
 public:
  /// `description` goes into the history, such as "add pdf".
  Change(Workspace& target, std::string description, Request::Edits onEdits);

  /// The families as they would be, in order of id. `put` and `drop` end the life of a pointer to that
  /// family.
  std::vector<const Family*> families() const;
  const Family* find(std::string_view id) const;
  /// Wants exactly this of the family. It needs no files: they are found or fetched by digest.
  void put(Family family);
  void drop(const std::string& id);

  const std::map<std::string, Family, std::less<>>& wanted() const { return wanted_; }
  const std::set<std::string, std::less<>>& dropped() const { return dropped_; }

  Workspace& workspace;
  std::string summary;
  Request::Edits edits;
  bool force = false;
  /// Leaves the manifest and the locks as they are.
  bool frozen = false;
  /// Files that were read for this change, by tree digest.
  std::map<Digest, FileTree> files;
  /// The folders of skills that the user asked for by `add`. Under `Edits::Replace`, all others keep edits.
  std::set<SkillName> askedFor;
  /// By family id: lines for the plan, and those that are warnings.
  std::map<std::string, std::vector<std::string>> notes;
  std::map<std::string, std::vector<std::string>> warnings;

 private:
  std::map<std::string, Family, std::less<>> wanted_;
  std::set<std::string, std::less<>> dropped_;
};

}  // namespace skills

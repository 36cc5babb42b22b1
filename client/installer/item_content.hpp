#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/installer/planning.hpp"

namespace skills {

/// Decides what an item's copies should hold: the wanted version, with the user's edits where they stay.
/// It reads and fetches files only when they are asked for.
class ItemContent {
 public:
  /// Whether the request may be asked to supply files.
  enum class Reach { Local, Anywhere };

  /// Adds any conflicts to `family`. `findings` are the places of `before`.
  ItemContent(Planning& planning, FamilyPlanning& family, const Item* before, const Item& after,
              std::vector<const PlaceFinding*> findings);

  /// Whether edited copies stay as they are.
  bool leavesEdits() const { return leavesEdits_; }
  /// Whether the content holds the edits of this copy.
  bool carriesEditsOf(const PlaceFinding& finding) const;
  bool isMerged() const { return merged_; }
  /// Whether a real copy already is what it should be.
  bool matches(const PlaceScan& scan) const;

  /// Null if they cannot be had.
  std::shared_ptr<const FileTree> files(Reach reach);
  /// The version that the files stem from, which a later merge starts with.
  std::optional<Digest> baseVersion() const;
  const std::map<std::string, fs::path>& carried() const { return carried_; }
  /// Has the transaction pack the unedited version, if that is at hand and not packed yet.
  void keepVersion();

 private:
  std::shared_ptr<const FileTree> findVersion(const Digest& version, Reach reach);
  void mergeEdits(const std::vector<const PlaceFinding*>& edited);
  void carryOtherEntries(const PlaceFinding& finding);

  Planning& planning_;
  FamilyPlanning& family_;
  const Item& item_;
  std::vector<const PlaceFinding*> findings_;
  std::vector<const PlaceFinding*> carriedFrom_;
  bool leavesEdits_ = false;
  bool merged_ = false;
  std::optional<Digest> digest_;
  std::shared_ptr<const FileTree> files_;
  std::map<std::string, fs::path> carried_;
  std::map<Digest, std::shared_ptr<const FileTree>> versions_;
};

}  // namespace skills

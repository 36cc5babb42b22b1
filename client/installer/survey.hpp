#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "client/installer/inspection.hpp"
#include "client/installer/layout.hpp"

namespace skills {

/// What is at one place of an installed item.
struct PlaceFinding {
  enum class Condition {
    Missing,
    Intact,
    Reformatted,  ///< Intact but for its line endings.
    Outdated,     ///< Exactly an earlier version of ours.
    Edited,
    Alias,  ///< A link to another place of the item, or to its live folder.
    BrokenLink,
    WrongKind,
    Source,
  };

  Place place;
  Condition condition = Condition::Missing;
  /// The entry itself, and what it leads to.
  const PlaceScan* entry = nullptr;
  const PlaceScan* content = nullptr;
  /// The version that the content started from.
  std::optional<Digest> base;

  bool isLink() const { return entry->kind == FileKind::Link; }
};

/// Looks at the disk, once for each path.
class Survey {
 public:
  explicit Survey(ScopeContext& context) : context_(context) {}

  const PlaceScan& scan(const fs::path& real);
  const FileTree& filesOf(const PlaceScan& scan);
  /// Null if there is no sound packed copy.
  std::shared_ptr<const FileTree> keptVersion(const Digest& version);
  /// Whether a packed copy is absent, or was found to be damaged.
  bool lacksKeptVersion(const Digest& version) const;

  PlaceFinding examine(const Item& item, const Place& place);
  PlaceReport report(const Item& item, const Place& place);

 private:
  PlaceFinding::Condition judge(const Item& item, const PlaceFinding& finding);
  bool differsOnlyInLineEndings(const PlaceScan& content, const Digest& version);

  ScopeContext& context_;
  std::map<std::string, PlaceScan> scans_;
  std::map<std::string, FileTree> files_;
  std::map<Digest, std::shared_ptr<const FileTree>> versions_;
};

/// Whether the item's source folder is at the place, or inside it.
bool holdsItsSource(const Item& item, const Place& place);

}  // namespace skills

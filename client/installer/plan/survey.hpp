#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/installer/plan/place_scan.hpp"
#include "client/installer/reports.hpp"
#include "client/installer/scope_context.hpp"

namespace skills {

/// One path that a placement occupies.
struct Place {
  /// As the user knows it.
  Path path;
  /// With the links of its parents resolved. Agents whose paths lead here share the place.
  Path real;
  /// What a plugin owns by it: `real`, or where a parked skill would be if it were not parked.
  Path claim;
  std::vector<std::string> agents;
  bool parked = false;
};

/// A placement with its agents turned into paths.
struct Located : Placement {
  /// Whether every place but the first is a link to the first.
  bool linked = false;
  /// In table order, with the parked ones last.
  std::vector<Place> places;
  /// Counts the placements before it that have the same key: the builds of one skill.
  std::size_t build = 0;
};

/// Turns agents into places.
class Layout {
 public:
  /// A global destination that `records` holds for a plugin wins over today's environment.
  Layout(const ScopeContext& context, const Records& records) : context_(context), records_(records) {}

  /// Agents that have no destination in this scope get no place.
  Located locate(const Installation& plugin, const Placement& placement);
  std::vector<Located> locate(const Installation& plugin);

 private:
  std::optional<Path> destination(const std::string& pluginId, const std::string& agent);
  const Path& resolved(const Path& folder);

  const ScopeContext& context_;
  const Records& records_;
  std::map<std::string, std::optional<Path>> destinations_;
  std::map<std::string, Path> resolved_;
};

/// Throws `Refused` if `path` is written as part of the project but a link leads it out, or into `.git`.
/// `force` allows that, and `records` then remembers it.
void requireInsideProject(const ScopeContext& context, const Path& path, const Path& real, bool force,
                          Records& records);

/// The changed files of a copy that belong to it alone, and that no other copy or patch may get.
struct PrivateEdits {
  /// Those of the files that the copy's version has, as it has them.
  FileTree base;
  FileTree edited;

  /// The copy's `files` as they would be without these edits.
  FileTree revert(FileTree files) const;
};

/// What is at one place of an installed item.
struct PlaceFinding {
  enum class Condition {
    Missing,
    Intact,
    Reformatted,  ///< Intact but for what a checkout changes: line endings, and executable bits that git
                  ///< lacks.
    Outdated,     ///< Exactly an earlier version of ours.
    Edited,
    Alias,  ///< A link to another place of the item, or to its live folder.
    BrokenLink,
    WrongKind,
    Unreadable,
    Source,
  };

  Place place;
  Condition condition = Condition::Missing;
  /// The entry itself, and what it leads to.
  const PlaceScan* entry = nullptr;
  const PlaceScan* content = nullptr;
  /// The version that the content started from.
  std::optional<Digest> base;

  bool lacksModes = false;
  /// Once these are set aside, `content` and `condition` describe the copy without them.
  PrivateEdits privateEdits;

  bool isLink() const { return entry->kind == FileKind::Link; }
};

/// Looks at the disk, once for each path.
class Survey {
 public:
  explicit Survey(ScopeContext& context) : context_(context) {}

  /// The files of versions are then looked for there too. It must outlive the calls that follow.
  void useStore(const FileStore& files) { store_ = &files; }

  /// Scans their places side by side, for every survey of the scope to use.
  void lookAhead(const std::vector<const Located*>& items);
  /// As `scanCopy` last saw it, if it did.
  const PlaceScan& scan(const Path& real);
  /// Scans a copy that started from `base`. What neither that nor one of `others` has is local.
  const PlaceScan& scanCopy(const Path& real, const Digest& base, const std::vector<Digest>& others = {});
  /// The same, with the paths given.
  const PlaceScan& scanCopy(const Path& real, const std::set<RelativePath>& shipped);
  /// From the store, or else its packed copy. Null if there is neither.
  std::shared_ptr<const FileTree> versionAtHand(const Digest& version);
  const FileTree& filesOf(const PlaceScan& scan);
  /// Null if there is no sound packed copy.
  std::shared_ptr<const FileTree> keptVersion(const Digest& version);
  /// Whether a packed copy is absent, or was found to be damaged.
  bool lacksKeptVersion(const Digest& version) const;

  /// `coming` is the version that is to replace it.
  PlaceFinding examine(const Located& item, const Place& place, const std::optional<Digest>& coming = {});
  /// Puts `version` at hand if it is not, and one of the item's copies holds just that. Returns whether it
  /// did.
  bool takeVersionFromCopy(const Located& item, const Digest& version);
  /// The edits of private files in a copy of `base`.
  PrivateEdits privateEdits(const PlaceScan& scan, const Digest& base);
  /// For an edited copy. What a `coming` version has as well is no secret. If that version is to be `merged`,
  /// a local file in its way belongs to the copy too.
  void setPrivateEditsAside(const Located& item, PlaceFinding& finding, const std::optional<Digest>& coming,
                            bool merged);
  PlaceReport report(const Located& item, const Place& place);

 private:
  const PlaceScan& remember(PlaceScan scan);
  /// Null if neither this survey nor `lookAhead` has scanned it.
  const PlaceScan* findScan(const Path& real) const;
  /// The files that a place had when it was last seen.
  std::set<RelativePath> lastSeenAt(const Path& real) const;
  PlaceFinding::Condition judge(const Located& item, PlaceFinding& finding);
  std::set<RelativePath> executablesOf(const Digest& version);
  /// For a platform without the bit: gives the files those of the version that they match, or else of `base`.
  const PlaceScan& lendExecutableBits(PlaceScan scan, const Digest& base, const std::vector<Digest>& others);
  bool isAsCheckedOut(PlaceFinding& finding, const Digest& version);
  void listChanges(const PlaceFinding& finding, PlaceReport& report);

  ScopeContext& context_;
  const FileStore* store_ = nullptr;
  std::map<std::string, PlaceScan> scans_;
  std::list<PlaceScan> scansWithoutPrivateEdits_;
  std::map<const PlaceScan*, FileTree> files_;
  std::map<Digest, std::shared_ptr<const FileTree>> versions_;
  std::map<Digest, std::shared_ptr<const FileTree>> versionsFromCopies_;
};

/// Whether the item's source folder is at the place, or inside it.
bool holdsItsSource(const Located& item, const Place& place);

}  // namespace skills

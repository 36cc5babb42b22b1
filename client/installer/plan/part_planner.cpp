#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "client/installer/plan/planning.hpp"
#include "support/collections.hpp"
#include "support/platform.hpp"

namespace skills {
namespace {

using Action = PlannedPlace::Action;
using Condition = PlaceFinding::Condition;

class PartPlanner {
 public:
  PartPlanner(Planning& planning, PlannedPlugin& plugin, const Located* before, const Located* after)
      : planning_(planning),
        records_(planning.plan.records),
        plugin_(plugin),
        before_(before),
        after_(after) {
    if (before != nullptr) {
      for (const Place& place : before->places) {
        findings_.push_back(&planning.held.at(place.real.string()));
      }
    }
    if (after != nullptr) {
      content_.emplace(planning, plugin, before, *after, findings_);
    }
  }

  PlannedPart run() {
    const Located& item = after_ != nullptr ? *after_ : *before_;
    PlannedPart planned{.name = item.name, .path = item.path};
    if (content_) {
      for (const Place& place : after_->places) {
        planned.places.push_back(fill(place, contentFor(place)));
      }
      content_->keepVersion();
      planned.newExecutables = newExecutables();
      noteMoves();
    }
    for (const PlaceFinding* finding : findings_) {
      const Place& place = finding->place;
      const auto isSamePlace = [&](const Place& other) { return other.real.string() == place.real.string(); };
      if (after_ == nullptr || std::ranges::none_of(after_->places, isSamePlace)) {
        planned.places.push_back({place.path, place.agents, vacate(*finding), false, place.parked});
      }
    }
    planned.change = changeOf(planned);
    return planned;
  }

 private:
  /// The other place at which a real copy goes on, as when it is parked. Null if there is none.
  const Place* heirOf(const PlaceFinding& finding) const {
    const auto hasItsClaim = [&](const Place& place) {
      return place.claim.string() == finding.place.claim.string();
    };
    const Place* heir = after_->linked && &finding == findings_.front() && !after_->places.empty()
                            ? &after_->places.front()
                            : findIf(after_->places, hasItsClaim);
    const bool isCopy = finding.entry->kind == FileKind::Folder || finding.entry->kind == FileKind::File;
    return isCopy && heir != nullptr && heir->real.string() != finding.place.real.string() ? heir : nullptr;
  }

  /// A copy that only moves takes along its own edits, and no other copy's.
  PartContent& contentFor(const Place& place) {
    // A copy that becomes a link hands its edits to the first.
    const auto isEdited = [](const PlaceFinding* found) {
      return found->condition == Condition::Edited && !found->isLink();
    };
    if (after_->linked && !findings_.empty() &&
        std::any_of(findings_.begin() + 1, findings_.end(), isEdited)) {
      return *content_;
    }
    for (const PlaceFinding* finding : findings_) {
      if (content_->leavesEdits() && heirOf(*finding) == &place && !holdsItsSource(*after_, place) &&
          (finding->condition == Condition::Edited || finding->condition == Condition::Intact)) {
        return moving_.try_emplace(finding, planning_, plugin_, before_, *after_, std::vector{finding})
            .first->second;
      }
    }
    return *content_;
  }

  /// Says where each copy goes on whose folder changes.
  void noteMoves() {
    std::vector<FolderMove>& moves = planning_.plan.moves;
    for (const PlaceFinding* finding : findings_) {
      if (const Place* heir = heirOf(*finding)) {
        moves.push_back({finding->place.real, heir->real});
      }
    }
    for (const Place& place : after_->places) {
      if (const PlaceFinding* held = planning_.heldAt(place); held != nullptr && !contains(findings_, held)) {
        moves.push_back({place.real, {}});
      }
    }
    const Place* heir = findIf(after_->places, [&](const Place& place) {
      return after_->linked || !contains(findings_, planning_.heldAt(place));
    });
    for (const MovedFiles& moved : after_->moved) {
      const auto holder = planning_.present.find(moved.key);
      if (heir == nullptr || holder == planning_.present.end()) {
        continue;
      }
      const auto below = [](const Located& item, const Place& place, const RelativePath& path) {
        return path.empty() || !item.isFolder ? place.real : place.real / path.text();
      };
      for (const Place& place : holder->second->places) {
        // A plugin's folder and its skill have the same path if they have the same name.
        if (!planning_.wanted.contains(place.real.string()) || place.real == heir->real) {
          moves.push_back({below(*holder->second, place, moved.from), below(*after_, *heir, moved.to)});
        }
      }
    }
  }

  PartChange changeOf(const PlannedPart& planned) const {
    if (content_ && content_->isMerged()) {
      return PartChange::Merged;
    }
    if (before_ == nullptr || after_ == nullptr) {
      return before_ == nullptr ? PartChange::Added : PartChange::Dropped;
    }

    if (before_->digest != after_->digest || before_->liveFolder != after_->liveFolder) {
      return PartChange::Changed;
    }
    const bool sameReaders =
        std::ranges::equal(before_->places, after_->places, {}, &Place::agents, &Place::agents);
    const bool untouched = std::ranges::all_of(planned.places, [](const PlannedPlace& place) {
      return place.action == Action::Keep || place.action == Action::LeaveSource;
    });
    return sameReaders && untouched ? PartChange::Unchanged : PartChange::Replaced;
  }

  std::vector<std::string> newExecutables() {
    std::vector<std::string> paths;
    const auto files = after_->digest ? planning_.files.find(*after_->digest) : nullptr;
    if (!files || (before_ != nullptr && before_->digest == after_->digest)) {
      return paths;
    }
    for (const auto& entry : *files) {
      const auto hadIt = [&](const PlaceFinding* finding) {
        const auto old = finding->content->files.find(entry.first);
        return old != finding->content->files.end() && old->second.executable();
      };
      if (entry.second.executable && std::ranges::none_of(findings_, hadIt)) {
        paths.push_back(entry.first.text());
      }
    }
    return paths;
  }

  bool isOwnSource(const Place& place, const PlaceScan& entry) const {
    const PlaceFinding* held = planning_.heldAt(place);
    if (entry.kind == FileKind::Missing) {
      return false;
    }
    const bool isUsersLinkToSource = held == nullptr && entry.kind == FileKind::Link &&
                                     after_->sourceFolder &&
                                     realPath(place.real) == realPath(*after_->sourceFolder);
    if (isUsersLinkToSource || holdsItsSource(*after_, place)) {
      return true;
    }
    if (held == nullptr || held->condition != Condition::Source) {
      return false;
    }
    if (!contains(findings_, held)) {
      throw Error(
          ExitCode::Refused,
          fmt::format("{} is the source of an installed skill, and is never replaced", display(place)),
          "pass `--as NAME` to install under another name, or move that folder away");
    }
    return true;
  }

  /// Empty if the place should be a real copy.
  std::optional<std::string> linkTargetFor(const Place& place) const {
    if (after_->liveFolder) {
      // Within a project the link is relative, so that the project can move. A junction is always absolute.
      const Scope& scope = planning_.context.scope;
      const Path& folder = *after_->liveFolder;
      return scope.isProject() && isWithin(folder, scope.root) && !platform.hasWindowsPaths
                 ? folder.relativeTo(place.real.parent())
                 : folder;
    }
    const Place& first = after_->places.front();
    if (!after_->linked || &place == &first || records_.isMarked(PathMark::NoLinks, place.real.parent())) {
      return std::nullopt;
    }
    // The first copy hands its private edits on. Any other that has some stays a copy.
    if (const PlaceFinding* held = planning_.heldAt(place);
        contains(findings_, held) && held != findings_.front() && !held->privateEdits.edited.empty()) {
      return std::nullopt;
    }
    return platform.hasWindowsPaths ? first.real : first.real.relativeTo(place.real.parent());
  }

  /// Whether a copy may stay although it is not exactly the content.
  bool staysAsItIs(const PlaceFinding& held, const PartContent& content) const {
    if (!contains(findings_, &held)) {
      return false;
    }
    if (held.condition == Condition::Edited) {
      return content.leavesEdits();
    }
    if (held.lacksModes && after_->edits == Edits::Restore) {
      return false;
    }
    return (held.condition == Condition::Intact || held.condition == Condition::Reformatted) &&
           !held.isLink() && before_->digest == after_->digest && !sharesItsCopy();
  }

  /// Whether the first place must take over edits from a copy that becomes a link or goes.
  bool sharesItsCopy() const {
    return after_->linked && content_ && content_->leavesEdits() &&
           std::ranges::any_of(
               findings_, [](const PlaceFinding* found) { return found->condition == Condition::Edited; });
  }

  PlannedPlace fill(const Place& place, PartContent& content) {
    const PlaceScan& entry = planning_.survey.scan(place.real);
    PlannedPlace planned{place.path, place.agents, Action::Keep, entry.kind == FileKind::Link, place.parked};
    if (isOwnSource(place, entry)) {
      records_.marks.emplace(PathMark::OwnSource, place.real);
      records_.versions.erase(place.real.string());
      planned.action = Action::LeaveSource;
      return planned;
    }
    records_.marks.erase({PathMark::OwnSource, place.real});
    if (const std::optional<std::string> target = linkTargetFor(place)) {
      planned.action = fillWithLink(place, entry, *target, content);
    } else {
      planned.action = fillWithCopy(place, entry, content);
    }
    planned.isLink = planned.action == Action::Link || (planned.action == Action::Keep && planned.isLink);
    return planned;
  }

  Action fillWithLink(const Place& place, const PlaceScan& entry, const std::string& target,
                      PartContent& content) {
    const PlaceFinding* held = planning_.heldAt(place);
    if (held != nullptr && held->condition == Condition::Edited && content.leavesEdits() &&
        !content.carriesEditsOf(*held)) {
      return Action::Keep;
    }
    records_.versions.erase(place.real.string());
    if (entry.kind == FileKind::Link && readLink(place.real) == target) {
      return Action::Keep;
    }
    const Path origin = after_->liveFolder ? Path() : after_->places.front().real;
    Step step{
        .kind = StepKind::Link, .origin = origin, .leftOutOfOrigin = localsAt(origin), .linkTarget = target};
    if (std::ranges::any_of(planning_.held,
                            [](const auto& each) { return !each.second.privateEdits.edited.empty(); })) {
      step.filesInsteadOfLink = content.files(PartContent::Reach::Local);
    }
    addStep(place, std::move(step));
    return Action::Link;
  }

  std::set<Path> localsAt(const Path& real) const {
    std::set<Path> paths;
    for (const LocalEntry& local :
         real.empty() ? std::vector<LocalEntry>() : planning_.survey.scan(real).locals) {
      paths.insert(real / local.name);
    }
    return paths;
  }

  /// In a clone, nothing tells local files and private edits from the rest until the installed version has
  /// been fetched.
  void wishForBases() {
    for (const PlaceFinding* finding : findings_) {
      if (finding->condition != Condition::Edited || !finding->base ||
          planning_.files.wasFetched(*finding->base)) {
        continue;
      }
      if (after_->isFolder
              ? !finding->content->knowsLocals
              : !finding->content->modes.empty() && !planning_.survey.versionAtHand(*finding->base)) {
        plugin_.wished.insert(*finding->base);
      }
    }
  }

  Action fillWithCopy(const Place& place, const PlaceScan& entry, PartContent& content) {
    const PlaceFinding* held = planning_.heldAt(place);
    if (held != nullptr && staysAsItIs(*held, content)) {
      recordVersion(place, held->condition == Condition::Edited ? held->base : after_->digest);
      return Action::Keep;
    }
    if (held != nullptr && held->content->failure && content.leavesEdits()) {
      planning_.plan.warnings.push_back(
          fmt::format("{} was not checked: {}", display(place), held->content->failure->what()));
      return Action::Keep;
    }
    if (content.matches(contains(findings_, held) && !held->isLink() ? *held->content : entry)) {
      recordVersion(place, content.baseVersion());
      return Action::Keep;
    }
    wishForBases();
    // A command that is about something else mends a place if it can, but fetches nothing for it.
    const bool isRepair = content.leavesEdits() && held != nullptr && held->condition != Condition::Alias;
    const bool staysOffline = isRepair && after_->edits == Edits::Keep;
    const auto files = content.files(staysOffline ? PartContent::Reach::Local : PartContent::Reach::Anywhere);
    if (!files && !staysOffline && !plugin_.missing.empty()) {
      return Action::Copy;  // Planned again once they are fetched.
    }
    if (!files) {
      if (!isRepair && plugin_.conflicts.empty()) {
        throw Error(ExitCode::Failed,
                    fmt::format("cannot write {}: no copy of that version is at hand", display(place)),
                    "run `skills install` or `skills update` to fetch it");
      }
      planning_.plan.warnings.push_back(
          fmt::format("{} is not as recorded, and stays so until it is installed again", display(place)));
      return Action::Keep;
    }
    recordVersion(place, content.baseVersion());
    addStep(place, {.kind = after_->isFolder ? StepKind::Folder : StepKind::File,
                    .files = files,
                    .carried = content.carried(),
                    .modes = content.modes()});
    return Action::Copy;
  }

  void recordVersion(const Place& place, const std::optional<Digest>& version) {
    if (version) {
      records_.versions[place.real.string()] = *version;
    }
  }

  Action vacate(const PlaceFinding& finding) {
    const Path& real = finding.place.real;
    if (planning_.wanted.contains(real.string())) {
      return Action::Remove;  // Its next owner replaces it, or another plugin still has it.
    }
    records_.versions.erase(real.string());
    records_.marks.erase({PathMark::OwnSource, real});
    if (finding.condition == Condition::Source ||
        (after_ != nullptr && holdsItsSource(*after_, finding.place))) {
      return Action::LeaveSource;
    }
    if (finding.condition != Condition::Missing) {
      addStep(finding.place, {.kind = StepKind::Removal});
    }
    return Action::Remove;
  }

  void addStep(const Place& place, Step step) {
    if (step.files && step.kind == StepKind::Folder) {
      requireStorableNames(*step.files, place.path);
    } else if (step.files) {
      // A lone file takes the name of its place.
      requireStorableNames({}, place.path);
    }
    // An `add` that merges the edits still replaces what is in its way.
    const bool goesByPlugin =
        after_ == nullptr || (plugin_.edits == Edits::Replace && after_->edits == Edits::Merge);
    const auto moving = moving_.find(planning_.heldAt(place));
    addDisplacingStep(
        {planning_, goesByPlugin ? plugin_.edits : after_->edits, after_, content_ ? &*content_ : nullptr,
         moving != moving_.end() && moving->second.carriesEditsOf(*moving->first)},
        place, std::move(step));
  }

  std::string display(const Place& place) const { return planning_.context.environment.display(place.path); }

  Planning& planning_;
  Records& records_;
  PlannedPlugin& plugin_;
  const Located* before_;
  const Located* after_;
  std::vector<const PlaceFinding*> findings_;
  std::optional<PartContent> content_;
  std::map<const PlaceFinding*, PartContent> moving_;
};

}  // namespace

PlannedPart planPart(Planning& planning, PlannedPlugin& plugin, const Located* before, const Located* after) {
  return PartPlanner(planning, plugin, before, after).run();
}

}  // namespace skills

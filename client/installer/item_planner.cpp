#include <fmt/format.h>

#include <algorithm>

#include "client/installer/displacement.hpp"
#include "client/installer/item_content.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"

namespace skills {
namespace {

using Action = PlannedPlace::Action;
using Condition = PlaceFinding::Condition;
using Edits = Request::Edits;

class ItemPlanner {
 public:
  ItemPlanner(Planning& planning, FamilyPlanning& family, const Item* before, const Item* after)
      : planning_(planning),
        records_(planning.work.records),
        family_(family),
        before_(before),
        after_(after) {
    if (before != nullptr) {
      for (const Place& place : before->places) {
        findings_.push_back(&planning.held.at(place.real.native()));
      }
    }
    if (after != nullptr) {
      content_.emplace(planning, family, before, *after, findings_);
    }
  }

  PlannedSkill run() {
    PlannedSkill planned{.folder = (after_ != nullptr ? after_ : before_)->name};
    if (content_) {
      for (const Place& place : after_->places) {
        planned.places.push_back(fill(place, *content_));
      }
      content_->keepVersion();
      planned.newExecutables = newExecutables();
    }
    for (const PlaceFinding* finding : findings_) {
      const Place& place = finding->place;
      const auto isSamePlace = [&](const Place& other) { return other.real.native() == place.real.native(); };
      if (after_ == nullptr || std::ranges::none_of(after_->places, isSamePlace)) {
        planned.places.push_back({place.path, place.agents, vacate(*finding), false, place.parked});
      }
    }
    planned.change = changeOf(planned);
    return planned;
  }

 private:
  ItemChange changeOf(const PlannedSkill& planned) const {
    if (before_ == nullptr || after_ == nullptr) {
      return before_ == nullptr ? ItemChange::Added : ItemChange::Dropped;
    }
    if (before_->digest != after_->digest || before_->liveFolder != after_->liveFolder) {
      return content_ && content_->isMerged() ? ItemChange::Merged : ItemChange::Changed;
    }
    const bool sameReaders =
        std::ranges::equal(before_->places, after_->places, {}, &Place::agents, &Place::agents);
    const bool untouched = std::ranges::all_of(planned.places, [](const PlannedPlace& place) {
      return place.action == Action::Keep || place.action == Action::LeaveSource;
    });
    return sameReaders && untouched ? ItemChange::Unchanged : ItemChange::Replaced;
  }

  std::vector<std::string> newExecutables() {
    std::vector<std::string> paths;
    if (after_->files == nullptr || (before_ != nullptr && before_->digest == after_->digest)) {
      return paths;
    }
    for (const auto& entry : *after_->files) {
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
      // Within a project the link is relative, so that the project can move.
      const Scope& scope = planning_.context.scope;
      const fs::path& folder = *after_->liveFolder;
      return scope.kind == Scope::Kind::Project && isWithin(folder, scope.root)
                 ? folder.lexically_relative(place.real.parent_path())
                 : folder;
    }
    const Place& first = after_->places.front();
    if (!after_->linked || &place == &first ||
        records_.isMarked(PathMark::NoLinks, place.real.parent_path())) {
      return std::nullopt;
    }
    return first.real.lexically_relative(place.real.parent_path()).native();
  }

  /// Whether a copy may stay although it is not exactly the content.
  bool staysAsItIs(const PlaceFinding& held, const ItemContent& content) const {
    if (!contains(findings_, &held)) {
      return false;
    }
    if (held.condition == Condition::Edited) {
      return content.leavesEdits();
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

  PlannedPlace fill(const Place& place, ItemContent& content) {
    const PlaceScan& entry = planning_.survey.scan(place.real);
    PlannedPlace planned{place.path, place.agents, Action::Keep, entry.kind == FileKind::Link, place.parked};
    if (isOwnSource(place, entry)) {
      records_.marks.emplace(PathMark::OwnSource, place.real);
      records_.versions.erase(place.real.native());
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
                      const ItemContent& content) {
    const PlaceFinding* held = planning_.heldAt(place);
    if (held != nullptr && held->condition == Condition::Edited && content.leavesEdits() &&
        !content.carriesEditsOf(*held)) {
      return Action::Keep;
    }
    records_.versions.erase(place.real.native());
    if (entry.kind == FileKind::Link && readLink(place.real) == target) {
      return Action::Keep;
    }
    addStep(place, {.kind = StepKind::Link,
                    .origin = after_->liveFolder ? fs::path() : after_->places.front().real,
                    .linkTarget = target});
    return Action::Link;
  }

  Action fillWithCopy(const Place& place, const PlaceScan& entry, ItemContent& content) {
    const PlaceFinding* held = planning_.heldAt(place);
    if (held != nullptr && staysAsItIs(*held, content)) {
      recordVersion(place, held->condition == Condition::Edited ? held->base : after_->digest);
      return Action::Keep;
    }
    if (content.matches(entry)) {
      recordVersion(place, content.baseVersion());
      return Action::Keep;
    }
    // A command that is about something else mends a place if it can, but fetches nothing for it.
    const bool isRepair = content.leavesEdits() && held != nullptr && held->condition != Condition::Alias;
    const bool staysOffline = isRepair && family_.editsOf(after_) == Edits::Keep;
    const auto files = content.files(staysOffline ? ItemContent::Reach::Local : ItemContent::Reach::Anywhere);
    if (!files) {
      if (!isRepair && family_.conflicts.empty()) {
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
                    .carried = content.carried()});
    return Action::Copy;
  }

  void recordVersion(const Place& place, const std::optional<Digest>& version) {
    if (version) {
      records_.versions[place.real.native()] = *version;
    }
  }

  Action vacate(const PlaceFinding& finding) {
    const fs::path& real = finding.place.real;
    if (planning_.wanted.contains(real.native())) {
      return Action::Remove;  // Its next owner replaces it.
    }
    records_.versions.erase(real.native());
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
    addDisplacingStep({planning_, family_.editsOf(after_), after_, content_ ? &*content_ : nullptr}, place,
                      std::move(step));
  }

  std::string display(const Place& place) const { return planning_.context.environment.display(place.path); }

  Planning& planning_;
  Records& records_;
  FamilyPlanning& family_;
  const Item* before_;
  const Item* after_;
  std::vector<const PlaceFinding*> findings_;
  std::optional<ItemContent> content_;
};

}  // namespace

PlannedSkill planItem(Planning& planning, FamilyPlanning& family, const Item* before, const Item* after) {
  return ItemPlanner(planning, family, before, after).run();
}

}  // namespace skills

#include "client/installer/plan/survey.hpp"

#include <algorithm>
#include <array>

#include "registry-schema/skill_document.hpp"

namespace skills {

using Condition = PlaceFinding::Condition;

const PlaceScan& Survey::scan(const fs::path& real) {
  const auto known = scans_.find(real.native());
  return known != scans_.end()
             ? known->second
             : scans_.emplace(real.native(), scanPlace(real, context_.statCache)).first->second;
}

const FileTree& Survey::filesOf(const PlaceScan& scan) {
  const auto known = files_.find(scan.path.native());
  return known != files_.end()
             ? known->second
             : files_.emplace(scan.path.native(), readScannedFiles(scan, context_.spool)).first->second;
}

std::shared_ptr<const FileTree> Survey::keptVersion(const Digest& version) {
  if (!versions_.contains(version)) {
    std::optional<FileTree> files = context_.kept.read(version, context_.spool);
    versions_[version] = files ? std::make_shared<const FileTree>(std::move(*files)) : nullptr;
  }
  return versions_.at(version);
}

bool Survey::lacksKeptVersion(const Digest& version) const {
  const auto known = versions_.find(version);
  return known != versions_.end() ? known->second == nullptr : !context_.kept.has(version);
}

bool Survey::differsOnlyInLineEndings(const PlaceScan& content, const Digest& version) {
  if (!content.otherEntries.empty()) {
    return false;
  }
  if (const std::shared_ptr<const FileTree> installed = keptVersion(version)) {
    return installed->size() == content.files.size() && compareTrees(*installed, filesOf(content)).empty();
  }
  // A clone has no packed copy. Git may have turned every LF into CRLF there, or the reverse.
  TreeHasher withLf;
  TreeHasher withCrLf;
  for (const auto& [path, file] : filesOf(content)) {
    const std::optional<std::string> text = comparableText(file.content);
    const std::string plain = replaceAll(text.value_or(""), "\r\n", "\n");
    withLf.add(path, file.executable, text ? Digest::of(plain) : file.content.digest());
    withCrLf.add(path, file.executable,
                 text ? Digest::of(replaceAll(plain, "\n", "\r\n")) : file.content.digest());
  }
  return withLf.finish() == version || withCrLf.finish() == version;
}

Condition Survey::judge(const Located& item, const PlaceFinding& finding) {
  const PlaceScan& content = *finding.content;
  if (content.failure) {
    return Condition::Unreadable;
  }
  if (content.kind != (item.isFolder ? FileKind::Folder : FileKind::File)) {
    return Condition::WrongKind;
  }
  if (item.digest && content.isExactly(*item.digest)) {
    return Condition::Intact;
  }
  if (finding.base && content.isExactly(*finding.base)) {
    return Condition::Outdated;
  }
  return item.digest && differsOnlyInLineEndings(content, *item.digest) ? Condition::Reformatted
                                                                        : Condition::Edited;
}

PlaceFinding Survey::examine(const Located& item, const Place& place) {
  PlaceFinding finding{.place = place, .entry = &scan(place.real), .base = item.digest};
  finding.content = finding.entry;
  if (finding.entry->kind == FileKind::Missing) {
    return finding;
  }
  if (context_.records.isMarked(PathMark::OwnSource, place.real)) {
    finding.condition = Condition::Source;
    return finding;
  }
  if (const auto seen = context_.records.versions.find(place.real.native());
      seen != context_.records.versions.end()) {
    finding.base = seen->second;
  }
  if (finding.isLink()) {
    if (!statusOfTarget(place.real).exists()) {
      finding.condition = Condition::BrokenLink;
      return finding;
    }
    const fs::path target = realPath(place.real);
    if ((item.liveFolder && target == realPath(*item.liveFolder)) ||
        std::ranges::any_of(item.places,
                            [&](const Place& other) { return other.real.native() == target.native(); })) {
      finding.condition = Condition::Alias;
      return finding;
    }
    finding.content = &scan(target);
  }
  finding.condition = judge(item, finding);
  return finding;
}

PlaceReport Survey::report(const Located& item, const Place& place) {
  using State = PlaceReport::State;
  PlaceFinding finding = examine(item, place);
  PlaceReport report{
      .path = place.path, .agents = place.agents, .isLink = finding.isLink(), .parked = place.parked};
  if (finding.condition == Condition::Alias && !item.liveFolder) {
    finding = examine(item, {.real = realPath(place.real)});
  }
  report.base = finding.base;
  report.problem = finding.content->failure ? finding.content->failure->what() : "";
  static const std::map<Condition, State> faults{
      {Condition::Missing, State::Missing},       {Condition::Outdated, State::Outdated},
      {Condition::BrokenLink, State::BrokenLink}, {Condition::WrongKind, State::WrongKind},
      {Condition::Unreadable, State::Unreadable}, {Condition::Source, State::Source}};
  if (const auto fault = faults.find(finding.condition); fault != faults.end()) {
    report.state = fault->second;
  } else if (finding.condition == Condition::Edited && item.digest) {
    report.state = State::Edited;
    report.lostItsSkillFile = item.isSkill() && !statusOf(place.path / skillFileName).exists();
    if (const std::shared_ptr<const FileTree> installed = keptVersion(finding.base.value_or(*item.digest))) {
      report.changes = compareTrees(*installed, filesOf(*finding.content));
      for (const std::string& name : finding.content->otherEntries) {
        report.changes.push_back({name, FileDifference::Kind::Added});
      }
    }
  }
  return report;
}

bool holdsItsSource(const Located& item, const Place& place) {
  return item.sourceFolder && statusOf(place.real).kind == FileKind::Folder &&
         isWithin(realPath(*item.sourceFolder), place.real);
}

std::string_view describe(PlaceReport::State state) {
  constexpr std::array words{"intact",     "edited",        "another version",
                             "missing",    "a broken link", "of the wrong kind",
                             "unreadable", "its own source"};
  return words.at(static_cast<std::size_t>(state));
}

}  // namespace skills

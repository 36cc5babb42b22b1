#include "client/installer/plan/survey.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <unordered_set>

#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/collections.hpp"
#include "support/parallel.hpp"
#include "support/platform.hpp"
#include "support/process/checkout.hpp"
#include "support/text/text.hpp"

namespace skills {

using Condition = PlaceFinding::Condition;

void Survey::lookAhead(const std::vector<const Located*>& items) {
  std::vector<Path> places;
  std::unordered_set<std::string> listed;
  for (const Located* item : items) {
    for (const Place& place : item->places) {
      if (findScan(place.real) == nullptr && !context_.records.isMarked(PathMark::OwnSource, place.real) &&
          listed.insert(place.real.string()).second) {
        places.push_back(place.real);
        context_.statCache.try_emplace(place.real.string());  // So that no thread has to add one.
      }
    }
  }
  const auto scanOne = [&](const Path& real) {
    const std::set<RelativePath> shipped = lastSeenAt(real);
    try {
      return scanPlace(real, context_.statCache, &shipped);
    } catch (const Error& error) {
      return PlaceScan{.failure = error};  // Whoever needs it meets the same failure.
    }
  };
  for (PlaceScan& found : mappedInParallel(places, 8, scanOne)) {
    if (!found.failure && found.locals.empty() && found.otherEntries.empty()) {
      std::string real = found.path.string();
      context_.earlyScans.emplace(std::move(real), std::move(found));
    }
  }
}

const PlaceScan* Survey::findScan(const Path& real) const {
  if (const auto known = scans_.find(real.string()); known != scans_.end()) {
    return &known->second;
  }
  const auto early = context_.earlyScans.find(real.string());
  return early == context_.earlyScans.end() ? nullptr : &early->second;
}

std::set<RelativePath> Survey::lastSeenAt(const Path& real) const {
  std::set<RelativePath> paths;
  if (const auto cached = context_.statCache.find(real.string()); cached != context_.statCache.end()) {
    for (const auto& file : cached->second) {
      paths.insert(paths.end(), file.first);
    }
  }
  return paths;
}

const PlaceScan& Survey::scan(const Path& real) {
  const PlaceScan* known = findScan(real);
  return known != nullptr ? *known : remember(scanPlace(real, context_.statCache));
}

const PlaceScan& Survey::remember(PlaceScan scan) {
  PlaceScan& known = scans_[scan.path.string()];
  files_.erase(&known);
  return known = std::move(scan);
}

const PlaceScan& Survey::scanCopy(const Path& real, const std::set<RelativePath>& shipped) {
  return remember(scanPlace(real, context_.statCache, &shipped));
}

const PlaceScan& Survey::scanCopy(const Path& real, const Digest& base, const std::vector<Digest>& others) {
  const auto needsNoSorting = [&](const PlaceScan& found) {
    return found.kind != FileKind::Folder || (found.locals.empty() && found.otherEntries.empty() &&
                                              (found.digest == base || contains(others, found.digest)));
  };
  if (const PlaceScan* known = findScan(real); known != nullptr && needsNoSorting(*known)) {
    return *known;
  }
  // Most copies hold just the files that were last seen there, which spares reading their version.
  std::set<RelativePath> shipped = lastSeenAt(real);
  if (const PlaceScan& found = scanCopy(real, shipped); needsNoSorting(found)) {
    return found;
  }
  shipped.clear();
  const auto addPathsOf = [&](const Digest& version) {
    const std::shared_ptr<const FileTree> files = versionAtHand(version);
    if (files) {
      std::ranges::transform(*files, std::inserter(shipped, shipped.end()),
                             [](const auto& file) { return file.first; });
    }
    return files != nullptr;
  };
  const bool knowsBase = addPathsOf(base);
  // Git may have brought one of the others.
  if (std::ranges::count_if(others, addPathsOf) < std::ssize(others) || !knowsBase) {
    if (const PlaceScan& whole = remember(scanPlace(real, context_.statCache));
        !knowsBase || needsNoSorting(whole)) {
      return whole;
    }
  }
  return scanCopy(real, shipped);
}

std::shared_ptr<const FileTree> Survey::versionAtHand(const Digest& version) {
  std::shared_ptr<const FileTree> stored = store_ == nullptr ? nullptr : store_->find(version);
  if (stored) {
    return stored;
  }
  if (auto mixed = context_.mixedVersions.find(version)) {
    return mixed;
  }
  const auto copied = versionsFromCopies_.find(version);
  return copied != versionsFromCopies_.end() ? copied->second : keptVersion(version);
}

bool Survey::takeVersionFromCopy(const Located& item, const Digest& version) {
  if (versionAtHand(version)) {
    return false;
  }
  for (const Place& place : item.places) {
    const PlaceScan& copy = scan(realPath(place.real));
    if (copy.digest == version && treeDigest(filesOf(copy)) == version) {
      versionsFromCopies_[version] = std::make_shared<const FileTree>(filesOf(copy));
      return true;
    }
  }
  return false;
}

const FileTree& Survey::filesOf(const PlaceScan& scan) {
  const auto known = files_.find(&scan);
  return known != files_.end() ? known->second
                               : files_.emplace(&scan, readScannedFiles(scan, context_.spool)).first->second;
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

std::set<RelativePath> Survey::executablesOf(const Digest& version) {
  const std::shared_ptr<const FileTree> files = versionAtHand(version);
  if (!files) {
    const auto hinted = context_.checkoutHints.find(version);
    return hinted == context_.checkoutHints.end() ? std::set<RelativePath>() : hinted->second.executables;
  }
  std::set<RelativePath> paths;
  for (const auto& [path, file] : *files) {
    if (file.executable) {
      paths.insert(path);
    }
  }
  return paths;
}

const PlaceScan& Survey::lendExecutableBits(PlaceScan scan, const Digest& base,
                                            const std::vector<Digest>& others) {
  const auto isWithBitsOf = [&](const Digest& version) {
    const std::set<RelativePath> executables = executablesOf(version);
    for (auto& [path, file] : scan.files) {
      file = file.meantToRun(executables.contains(path));
    }
    scan.sumUp();
    return scan.digest == version;
  };
  if (!scan.failure && !scan.files.empty() && std::ranges::none_of(others, isWithBitsOf)) {
    isWithBitsOf(base);
  }
  return remember(std::move(scan));
}

bool Survey::isAsCheckedOut(PlaceFinding& finding, const Digest& version) {
  const PlaceScan& content = *finding.content;
  if (!content.otherEntries.empty()) {
    return false;
  }
  const std::shared_ptr<const FileTree> installed = versionAtHand(version);
  const auto hinted = context_.checkoutHints.find(version);
  const CheckoutHints hints =
      hinted == context_.checkoutHints.end() ? CheckoutHints{version} : hinted->second;
  const std::set<RelativePath> executables = executablesOf(version);
  FileTree files = filesOf(content);
  std::vector<Path> lackingModes;
  for (auto& [path, file] : files) {
    const bool isMeantTo = executables.contains(path);
    file.executable = countsAsExecutable(file.executable, [&] { return isMeantTo; });
    if (isMeantTo && !file.executable) {
      file.executable = true;
      lackingModes.push_back(content.kind == FileKind::Folder ? content.path / path.text() : content.path);
    }
  }
  // Without the version, only its digests tell. Git may have turned every LF into CRLF, or the reverse.
  const auto matchesDigests = [&] {
    return digestWithLineEndings(files, "\n") == hints.lfDigest ||
           digestWithLineEndings(files, "\r\n") == version;
  };
  const auto isStray = [](const auto& file) { return isStrayFile(file.first.fileName()); };
  if (installed ? !compareTrees(*installed, files).empty()
                : !matchesDigests() && (std::erase_if(files, isStray) == 0 || !matchesDigests())) {
    return false;
  }
  finding.lacksModes = !lackingModes.empty();
  const auto tracked =
      finding.lacksModes ? trackedFiles(content.path, context_.environment) : std::map<Path, bool>();
  return std::ranges::all_of(lackingModes,
                             [&](const Path& file) { return tracked.contains(file) && !tracked.at(file); });
}

Condition Survey::judge(const Located& item, PlaceFinding& finding) {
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
  return item.digest && isAsCheckedOut(finding, *item.digest) ? Condition::Reformatted : Condition::Edited;
}

PlaceFinding Survey::examine(const Located& item, const Place& place, const std::optional<Digest>& coming) {
  const bool isSource = context_.records.isMarked(PathMark::OwnSource, place.real);
  const auto seen = context_.records.versions.find(place.real.string());
  const std::optional<Digest> base = seen == context_.records.versions.end() ? item.digest : seen->second;
  std::vector<Digest> others;
  for (const std::optional<Digest>& version : {item.digest, coming}) {
    if (version && version != base &&
        (version == item.digest || (store_ != nullptr && store_->find(*version)))) {
      others.push_back(*version);
    }
  }
  const auto look = [&](const Path& real) {
    const PlaceScan& found = base && item.isFolder && !isSource ? scanCopy(real, *base, others) : scan(real);
    const bool isKnown = found.digest == base || found.digest == item.digest;
    return platform.hasExecutableBit || !base || isKnown ? &found : &lendExecutableBits(found, *base, others);
  };
  PlaceFinding finding{.place = place, .entry = look(place.real), .base = item.digest};
  finding.content = finding.entry;
  if (finding.entry->kind == FileKind::Missing) {
    return finding;
  }
  if (isSource) {
    finding.condition = Condition::Source;
    return finding;
  }
  finding.base = base;
  if (finding.isLink()) {
    if (!statusOfTarget(place.real).exists()) {
      finding.condition = Condition::BrokenLink;
      return finding;
    }
    const Path target = realPath(place.real);
    if ((item.liveFolder && target == realPath(*item.liveFolder)) ||
        std::ranges::any_of(item.places,
                            [&](const Place& other) { return other.real.string() == target.string(); })) {
      finding.condition = Condition::Alias;
      return finding;
    }
    finding.content = look(target);
  }
  finding.condition = judge(item, finding);
  return finding;
}

PlaceReport Survey::report(const Located& item, const Place& place) {
  using State = PlaceReport::State;
  PlaceFinding finding = examine(item, place);
  PlaceReport report{.path = place.path,
                     .real = place.real,
                     .agents = place.agents,
                     .isLink = finding.isLink(),
                     .parked = place.parked};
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
    listChanges(finding, report);
  }
  report.lacksModes = finding.condition == Condition::Reformatted && finding.lacksModes;
  for (const LocalEntry& local :
       report.state == State::Source || report.isLink ? std::vector<LocalEntry>() : finding.content->locals) {
    if (local.files > 0) {
      report.localFiles.push_back(!local.isFolder ? local.name
                                  : local.files == 1
                                      ? local.name + "/"
                                      : local.name + "/ (" + countOf(local.files, "file") + ")");
    }
  }
  return report;
}

void Survey::listChanges(const PlaceFinding& finding, PlaceReport& report) {
  const std::shared_ptr<const FileTree> installed = versionAtHand(finding.base.value_or(Digest()));
  if (!installed) {
    return;
  }
  const FileTree& files = filesOf(*finding.content);
  report.changes = compareTrees(*installed, files);
  const auto hasMarkers = [](const TreeFile* file) {
    return file != nullptr && splitConflict(comparableText(file->content).value_or(""));
  };
  for (const FileDifference& change : report.changes) {
    if (hasMarkers(findFile(files, change.path)) && !hasMarkers(findFile(*installed, change.path))) {
      report.markedFiles.push_back(change.path);
    }
  }
  for (const std::string& name : finding.content->otherEntries) {
    report.changes.push_back({name, FileDifference::Kind::Added});
  }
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

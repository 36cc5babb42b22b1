#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "client/agents/destinations.hpp"
#include "client/installer/transaction/transaction.hpp"
#include "client/settings/editor.hpp"
#include "support/collections.hpp"
#include "support/files/file_moves.hpp"
#include "support/parallel.hpp"

namespace skills {
namespace {

void writeBlob(const Blob& content, File output) {
  content.stream([&](std::string_view chunk) { output.write(chunk); });
  output.close();
}

/// A file that people share with other programs keeps the mode that it has.
void writeInPlaceOf(const Blob& content, JournalStep& entry) {
  const FileStatus present = statusOf(entry.path);
  const bool replacesFile = present.kind == FileKind::File;
  writeBlob(content,
            replacesFile ? File::createGuardedLike(entry.slot, entry.path) : File::createNew(entry.slot));
  if (replacesFile) {
    copyPermissions(entry.path, entry.slot);
  }
  entry.after = content.digest();
}

/// The files get a second name, so that a large folder costs little, and is whole on both sides of the swap.
void takeInCarried(const Step& step, const Path& slot) {
  for (const auto& [name, origin] : step.carried) {
    createFolders((slot / name).parent());
    shareEntry(origin, slot / name);
  }
}

/// Whether a file can be run stays as the step wrote it.
void applyModes(const Step& step, const Path& slot) {
  for (const auto& [name, mode] : step.modes) {
    const Path path = name.empty() ? slot : slot / name;
    const FileStatus status = statusOf(path);
    if (!status.exists() || !isWithin(realPath(path), realPath(slot.parent()))) {
      continue;
    }
    if (status.kind == FileKind::Folder) {
      changeMode(path, mode | 0700U);
    } else if (status.kind == FileKind::File && !status.executable()) {
      changeMode(path, mode & 0666U);
    } else if (status.kind == FileKind::File) {
      changeMode(path, (mode & 0100U) != 0 ? mode : mode | (mode & 0444U) >> 2U);
    }
  }
}

ScannedFiles writeFolder(const Step& step, JournalStep& entry) {
  writeTree(*step.files, entry.slot);
  takeInCarried(step, entry.slot);
  applyModes(step, entry.slot);
  entry.after = treeDigest(*step.files);
  ScannedFiles written;
  for (const auto& [path, file] : *step.files) {
    written.emplace_hint(written.end(), path,
                         ScannedFile::of(statusOf(entry.slot / path.text()), file.content.digest())
                             .meantToRun(file.executable));
  }
  return written;
}

/// Whether removing `folder` would break a link on the way to an agent's skills.
bool isLinkedTo(const Path& folder, const ScopeContext& context) {
  for (const Agent& agent : agentTable()) {
    for (Path path = destinationOf(agent.key, context.scope, context.environment).value_or("");
         path.isBelowRoot() && path != context.scope.root; path = path.parent()) {
      if (isReachable(path) && statusOf(path).kind == FileKind::Link && realPath(path) == realPath(folder)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

Staging::Staging(ScopeContext& context, const Plan& plan, Journal& journal)
    : context_(context), plan_(plan), journal_(journal), records_(plan.records) {
  for (const Step& step : plan.steps) {
    steps_.push_back(&step);
  }
  std::ranges::stable_sort(steps_, {}, &Step::kind);
  const auto add = [&](JournalStep entry) {
    entry.slot = stagingFolderFor(entry.path) / std::to_string(journal.steps.size());
    journal.steps.push_back(std::move(entry));
  };
  for (const Step* step : steps_) {
    add({step->kind, step->path, step->before, step->keys});
  }
  findMoves();
  add({StepKind::Records, context.storage.recordsFile()});
  add({StepKind::SpareRecords, context.storage.spareRecordsFile()});
  for (const auto& [version, files] : plan.newVersions) {
    journal.newVersions.push_back(version);
  }
}

/// An unedited folder that only changes its place, as when it is parked, is not written again.
void Staging::findMoves() {
  std::map<std::string, JournalStep*> byPath;
  for (JournalStep& entry : journal_.steps) {
    byPath[entry.path] = &entry;
  }
  for (const FolderMove& move : plan_.moves) {
    const auto from = byPath.find(move.from);
    const auto to = byPath.find(move.to);
    if (from == byPath.end() || to == byPath.end() || from->second->kind != StepKind::Removal) {
      continue;
    }
    const Occupant& old = from->second->before;
    const Step& step = *steps_[to->second - journal_.steps.data()];
    // `undo` needs the packed version.
    if (step.kind == StepKind::Folder && step.before.kind == FileKind::Missing && step.carried.empty() &&
        step.modes.empty() && old.kind == FileKind::Folder && !old.isUserWork &&
        old.version == treeDigest(*step.files) && context_.kept.has(*old.version)) {
      to->second->movedFrom = move.from;
      to->second->after = *old.version;
      byPath.erase(from);
    }
  }
}

void Staging::noteMissingFolders(const Path& folder) {
  if (statusOf(folder).exists()) {
    requireWritableFolder(folder);
  } else if (!contains(journal_.madeFolders, folder)) {
    noteMissingFolders(folder.parent());
    journal_.madeFolders.push_back(folder);
  }
}

Path Staging::stagingFolderFor(const Path& path) {
  const Path parent = path.parent();
  const auto [entry, isNew] = stagingByParent_.try_emplace(parent.string());
  if (isNew) {
    noteMissingFolders(parent);
    // Agents load what they find in the folder that holds a skill or a command, so staging goes beside it,
    // unless that folder is a mount point or the top of what is ours to write.
    const bool isTop = parent == context_.storage.folder() ||
                       (parent == context_.scope.root && context_.scope.kind != Scope::Kind::Directory);
    const bool beside =
        !isTop && (contains(journal_.madeFolders, parent) || canRenameBetween(parent.parent(), parent));
    entry->second = (beside ? parent.parent() : parent) / (".skills-staging-" + journal_.id);
    addOnce(journal_.stagingFolders, entry->second);
  }
  return entry->second;
}

void Staging::write(const DeferredSignals& signals) {
  for (const Path& folder : journal_.madeFolders) {
    createFolders(folder);
    records_.marks.emplace(PathMark::MadeFolder, folder);
  }
  for (const Path& folder : journal_.stagingFolders) {
    createFolders(folder);
  }
  for (const FolderMove& move : plan_.moves) {
    // A folder that is made for what leaves a private one, as `skills.disabled` is, is just as private.
    for (Path from = move.from.parent(), to = move.to.parent(); contains(journal_.madeFolders, to);
         from = from.parent(), to = to.parent()) {
      if (const FileStatus former = statusOf(from);
          former.kind == FileKind::Folder && isPrivateMode(former.mode)) {
        changeMode(to, former.mode);
        std::ranges::for_each(journal_.stagingFolders, makePrivate);
      }
    }
  }
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    // Nobody may read a private file in the moment before it has its mode.
    if (!steps_[index]->modes.empty()) {
      makePrivate(journal_.steps[index].slot.parent());
    }
  }
  writeContent(signals);
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    if (steps_[index]->kind != StepKind::File) {
      writeEntry(*steps_[index], journal_.steps[index]);
    }
  }
  findEmptiedFolders();
  writeRecords();
  for (JournalStep& entry : journal_.steps) {
    entry.stagedInode = statusOf(entry.movedFrom.empty() ? entry.slot : entry.movedFrom).inode;
  }
}

void Staging::writeContent(const DeferredSignals& signals) {
  std::vector<std::function<void()>> jobs;
  std::size_t files = 0;
  for (std::size_t index = 0; index < steps_.size() && steps_[index]->kind == StepKind::Folder; ++index) {
    ScannedFiles& cached = context_.statCache[steps_[index]->path.string()];
    if (const Path& from = journal_.steps[index].movedFrom; !from.empty()) {
      cached = context_.statCache[from.string()];
      continue;
    }
    files += steps_[index]->files->size();
    jobs.emplace_back(
        [this, index, &cached] { cached = writeFolder(*steps_[index], journal_.steps[index]); });
  }
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    if (steps_[index]->kind == StepKind::File) {
      jobs.emplace_back([this, index] { writeEntry(*steps_[index], journal_.steps[index]); });
    }
  }
  if (!plan_.newVersions.empty()) {
    createFolders(context_.storage.keptFolder());
  }
  for (const auto& version : plan_.newVersions) {
    jobs.emplace_back([this, &version] { context_.kept.write(version.first, *version.second); });
  }
  // A thread pays for itself with eight small jobs, or with one folder of many files.
  shareOut(jobs.size(), files < 32 ? 8 : 1, [&](std::size_t index) {
    signals.throwIfPending();
    jobs[index]();
  });
}

void Staging::writeEntry(const Step& step, JournalStep& entry) {
  if (step.kind == StepKind::File) {
    const TreeFile& file = step.files->begin()->second;
    writeBlob(file.content, File::createNew(entry.slot, file.executable ? 0755 : 0644));
    applyModes(step, entry.slot);
    entry.after = treeDigest(*step.files);
  } else if (step.kind == StepKind::Document) {
    writeInPlaceOf(step.files->begin()->second.content, entry);
  } else if (step.kind == StepKind::Settings) {
    entry.before.kind = statusOf(step.path).kind;
    entry.before.stamp = stampOf(step.path);
    writeInPlaceOf(Blob(applyKeyChanges(readFileIfExists(step.path), step.keys).value_or("")), entry);
  } else if (step.kind == StepKind::Copy) {
    copyEntry(step.origin, entry.slot);
    takeInCarried(step, entry.slot);
    applyModes(step, entry.slot);
  } else if (step.kind == StepKind::Link) {
    writeLink(step, entry);
  }
}

void Staging::writeLink(const Step& step, JournalStep& entry) {
  if (tryCreateLink(entry.slot, step.linkTarget)) {
    return;
  }
  const Path folder = step.path.parent();
  const std::string cause = fmt::format("cannot make links in {}", context_.environment.display(folder));
  if (step.origin.empty()) {
    throw Error(ExitCode::Failed, cause, "install a copy, without `--link`");
  }
  const JournalStep* staged =
      findIf(journal_.steps, [&](const JournalStep& other) { return other.path == step.origin; });
  std::set<Path> locals = step.leftOutOfOrigin;
  if (staged != nullptr) {
    for (const auto& carried : steps_[staged - journal_.steps.data()]->carried) {
      locals.insert(staged->slot / carried.first);
    }
  }
  if (step.filesInsteadOfLink) {
    writeTree(*step.filesInsteadOfLink, entry.slot);
  } else {
    copyEntry(staged != nullptr && staged->movedFrom.empty()
                  ? staged->slot
                  : realPath(staged != nullptr ? staged->movedFrom : step.origin),
              entry.slot, locals);
  }
  StatCache unused;
  entry.kind = StepKind::Folder;
  entry.after = scanPlace(entry.slot, unused).digest;
  if (const auto version = records_.versions.find(step.origin.string()); version != records_.versions.end()) {
    records_.versions[step.path.string()] = version->second;
  }
  if (records_.marks.emplace(PathMark::NoLinks, folder).second) {
    warnings_.push_back(cause + ", so it gets copies");
  }
}

void Staging::findEmptiedFolders() {
  std::set<Path> going(journal_.stagingFolders.begin(), journal_.stagingFolders.end());
  std::set<Path> filled;
  for (const JournalStep& entry : journal_.steps) {
    if (entry.kind == StepKind::Removal ||
        (entry.kind == StepKind::Settings && entry.after == Blob().digest())) {
      going.insert(entry.path);
    } else {
      filled.insert(entry.path.parent());
    }
  }
  // In reverse order, a folder comes after all that it holds.
  for (auto mark = records_.marks.rbegin(); mark != records_.marks.rend(); ++mark) {
    const Path folder = mark->second;
    const auto goes = [&](const FolderEntry& entry) { return going.contains(folder / entry.name); };
    if (mark->first == PathMark::MadeFolder && !filled.contains(folder) &&
        std::ranges::all_of(listFolder(folder), goes) && !isLinkedTo(folder, context_)) {
      going.insert(folder);
      journal_.emptiedFolders.push_back(folder);
    }
  }
  for (const Path& folder : journal_.emptiedFolders) {
    records_.marks.erase({PathMark::MadeFolder, folder});
  }
}

void Staging::writeRecords() {
  const Path& slot = journal_.steps[steps_.size()].slot;
  writeRecordsFile(slot, records_, context_.statCache);
  copyEntry(slot, journal_.steps.back().slot);
}

}  // namespace skills

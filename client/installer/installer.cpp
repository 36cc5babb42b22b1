#include "client/installer/installer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <stdexcept>

#include "client/installer/plan/place_scan.hpp"
#include "client/installer/plan/planning.hpp"
#include "client/installer/plan/survey.hpp"
#include "client/installer/records/storage.hpp"
#include "client/installer/scope_context.hpp"
#include "client/installer/transaction/transaction.hpp"
#include "support/collections.hpp"
#include "support/files/file_lock.hpp"
#include "support/files/file_moves.hpp"
#include "support/process/checkout.hpp"

namespace skills {
namespace {

/// A transaction whose process still holds the lock is not interrupted.
void recoverIfAbandoned(const ScopeStorage& storage, const Environment& environment, Reporter& reporter) {
  if (!statusOf(storage.pendingFile()).exists()) {
    return;
  }
  try {
    if (const std::optional<FileLock> lock =
            FileLock::tryAcquire(storage.lockFile(), FileLock::Mode::Exclusive)) {
      recoverTransaction(storage, environment, reporter);
    }
  } catch (const Error& error) {
    reporter.warn(
        fmt::format("an interrupted transaction is still open: {}; {}", error.what(), error.hint()));
  }
}

}  // namespace

struct Installer::Parts {
  ScopeContext context;
  std::optional<FileLock> lock;
  /// Without what was assumed.
  Records storedRecords;
  Layout layout{context, context.records};
  /// Shared by the plans that lead up to one transaction.
  std::optional<Survey> survey;
  Plan noChange;
  std::optional<Landing> present;

  void requireLock() const {
    if (!lock) {
      throw std::logic_error("this installer was opened for reading");
    }
  }
};

Installer::Installer(const Environment& environment, const Scope& scope, Spool& spool, Reporter& reporter,
                     Access access)
    : parts_(new Parts{{environment, scope, spool, reporter}}) {
  ScopeContext& context = parts_->context;
  followMovedRoot(context);
  if (access == Access::Write) {
    context.storage.create();
    parts_->lock.emplace(FileLock::acquire(context.storage.lockFile(), FileLock::Mode::Exclusive, [&] {
      reporter.note(
          fmt::format("waiting for another skills command that is changing {}", scope.root.string()));
    }));
    try {
      recoverTransaction(context.storage, environment, reporter);
    } catch (const Error& error) {
      throw error.within("an interrupted transaction must be finished first");
    }
  } else {
    recoverIfAbandoned(context.storage, environment, reporter);
  }
  StoredRecords stored = loadRecords(context.storage, access == Access::Write, reporter);
  context.records = stored.records;
  context.statCache = std::move(stored.statCache);
  parts_->storedRecords = std::move(stored.records);
}

Installer::Installer(Installer&&) noexcept = default;
Installer::~Installer() = default;

const Scope& Installer::scope() const {
  return parts_->context.scope;
}

const std::vector<Installation>& Installer::plugins() const {
  return parts_->context.records.plugins;
}

const Installation* Installer::find(const std::string& id) const {
  return parts_->context.records.find(id);
}

void Installer::assume(const std::vector<Installation>& plugins, const std::vector<std::string>& forget) {
  Records& records = parts_->context.records;
  Layout& layout = parts_->layout;
  parts_->present.reset();
  std::set<std::string> forgotten;
  for (const std::string& id : forget) {
    if (const Installation* plugin = records.find(id)) {
      for (const Located& item : layout.locate(*plugin)) {
        for (const Place& place : item.places) {
          forgotten.insert(place.real.string());
        }
      }
      records.erase(id);
    }
  }
  for (const Installation& plugin : plugins) {
    for (const Placement& placement : plugin.placements) {
      if (!placement.sourceFolder && forgotten.empty()) {
        continue;
      }
      const Located item = layout.locate(plugin, placement);
      for (const Place& place : item.places) {
        forgotten.erase(place.real.string());
        if (holdsItsSource(item, place)) {
          records.marks.emplace(PathMark::OwnSource, place.real);
        }
      }
    }
    records.put(plugin);
  }
  for (const std::string& place : forgotten) {
    records.versions.erase(place);
    records.marks.erase({PathMark::OwnSource, place});
  }
}

void Installer::lookAhead() {
  std::vector<Located> items;
  for (const Installation& plugin : plugins()) {
    std::ranges::move(parts_->layout.locate(plugin), std::back_inserter(items));
  }
  Survey(parts_->context).lookAhead(mapped(items, [](const Located& item) { return &item; }));
}

std::vector<PlaceReport> Installer::inspect(const Installation& plugin, const Placement& placement,
                                            const FileStore& fetched) {
  Survey survey(parts_->context);
  survey.useStore(fetched);
  const Located item = parts_->layout.locate(plugin, placement);
  return mapped(item.places, [&](const Place& place) { return survey.report(item, place); });
}

void Installer::hint(const Digest& version, CheckoutHints hints) {
  parts_->context.checkoutHints[version] = std::move(hints);
}

void Installer::assumeVersion(const Path& place, const Digest& version) {
  parts_->context.records.versions[resolveLinks(place)] = version;
}

bool Installer::assumeMixedVersion(const Path& place, const Digest& version, const FileTree& former,
                                   const std::function<bool(const FileTree::value_type&)>& isRemnant) {
  ScopeContext& context = parts_->context;
  const Path real = resolveLinks(place);
  std::set<RelativePath> shipped;
  for (const auto& file : former) {
    shipped.insert(file.first);
  }
  for (const auto& file : trackedFiles(real, context.environment)) {
    if (const auto path = RelativePath::parse(file.first.relativeTo(real).string())) {
      shipped.insert(*path);
    }
  }
  Survey survey(context);
  const PlaceScan& scan = former.empty() ? survey.scan(real) : survey.scanCopy(real, shipped);
  if (scan.failure || scan.kind != FileKind::Folder) {
    return false;
  }
  const FileTree& files = survey.filesOf(scan);
  FileTree rest = files;
  std::erase_if(rest, isRemnant);
  if (treeDigest(rest) != version && digestWithLineEndings(rest, "\n") != version) {
    return false;
  }
  assumeVersion(place, context.mixedVersions.add(files));
  return true;
}

std::optional<FileTree> Installer::keptFiles(const Digest& digest) {
  if (const auto mixed = parts_->context.mixedVersions.find(digest)) {
    return *mixed;
  }
  return parts_->context.kept.read(digest, parts_->context.spool);
}

FileTree Installer::filesAt(const Path& place, const FileStore& fetched, std::optional<Digest> base) {
  Survey survey(parts_->context);
  survey.useStore(fetched);
  const Path real = realPath(place);
  const auto& versions = parts_->context.records.versions;
  const bool isAboutEdits = base.has_value();
  if (const auto seen = versions.find(real.string()); !base && seen != versions.end()) {
    base = seen->second;
  }
  if (!base) {
    return survey.filesOf(survey.scan(real));
  }
  const PlaceScan& scan = survey.scanCopy(real, *base);
  const PrivateEdits edits = survey.privateEdits(scan, *base);
  if (isAboutEdits) {
    for (const auto& [path, file] : edits.edited) {
      parts_->context.reporter.warn(fmt::format(
          "{} is private, so its edit is left out; to share the edit, let others read the file",
          parts_->context.environment.display(scan.kind == FileKind::Folder ? place / path.text() : place)));
    }
  }
  return edits.revert(survey.filesOf(scan));
}

Plan Installer::plan(const Wanted& wanted, const FileStore& files) {
  Survey& survey = parts_->survey ? *parts_->survey : parts_->survey.emplace(parts_->context);
  return planChange(parts_->context, survey, wanted, files);
}

void Installer::addDocuments(Plan& plan, const std::vector<DocumentChange>& documents) {
  for (const DocumentChange& document : documents) {
    Step step{.kind = document.content ? StepKind::Document : StepKind::Removal,
              .path = resolveLinks(document.path)};
    step.before = {
        .kind = statusOf(step.path).kind, .stamp = stampOf(step.path), .isUserWork = document.isUserWork};
    if (readFileIfExists(step.path) == document.content) {
      continue;
    }
    requireInsideProject(parts_->context, document.path, step.path, plan.force, plan.records);
    if (document.content) {
      step.files = std::make_shared<const FileTree>(FileTree{{RelativePath(), {Blob(*document.content)}}});
    }
    plan.steps.push_back(std::move(step));
    plan.documents.push_back(document.path);
    plan.changesAnything = true;
  }
}

Landing& Installer::present() {
  if (!parts_->present) {
    parts_->noChange = {.records = parts_->context.records};
    return parts_->present.emplace(landingOf(parts_->noChange));
  }
  return *parts_->present;
}

Landing Installer::landingOf(Plan& plan) {
  return {parts_->context, parts_->survey ? *parts_->survey : parts_->survey.emplace(parts_->context), plan};
}

Applied Installer::apply(const AdmittedPlan& admitted) {
  parts_->requireLock();
  parts_->present.reset();
  parts_->survey.reset();
  parts_->context.earlyScans.clear();
  const Plan& plan = admitted.plan();
  if (plan.steps.empty() && plan.newVersions.empty() && !plan.undoes &&
      plan.records == parts_->storedRecords) {
    return {};
  }
  Applied applied = runTransaction(parts_->context, plan, parts_->storedRecords);
  parts_->storedRecords = parts_->context.records;
  return applied;
}

std::vector<HistoryEntry> Installer::history() const {
  return readHistory(parts_->context.storage);
}

Plan Installer::planUndo() {
  return planLastUndo(parts_->context);
}

void Installer::attribute(const std::vector<Installation>& plugins, Plan& plan) const {
  attributeSteps(parts_->context, plugins, plan);
}

std::vector<BackupFolder> Installer::backups() const {
  return listBackups(parts_->context.storage);
}

void Installer::removeBackups(const std::vector<BackupFolder>& folders) {
  parts_->requireLock();
  removeBackupFolders(parts_->context, folders);
}

void recoverInterrupted(const Environment& environment, Reporter& reporter) {
  for (const FolderEntry& entry : listFolder(ScopeStorage::pendingFolder(environment))) {
    recoverIfAbandoned(ScopeStorage(environment, entry.name), environment, reporter);
  }
}

}  // namespace skills

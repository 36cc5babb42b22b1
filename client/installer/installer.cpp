#include "client/installer/installer.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "client/installer/history.hpp"
#include "client/installer/moved_scope.hpp"
#include "client/installer/planning.hpp"
#include "client/installer/transaction.hpp"
#include "support/error.hpp"
#include "support/files/file_lock.hpp"
#include "support/files/file_moves.hpp"
#include "support/text/text.hpp"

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

const std::vector<FamilyState>& Installer::families() const {
  return parts_->context.records.families;
}

void Installer::assume(const std::vector<FamilyState>& families, const std::vector<std::string>& forget) {
  Records& records = parts_->context.records;
  Layout& layout = parts_->layout;
  std::set<std::string> forgotten;
  for (const std::string& id : forget) {
    if (const FamilyState* family = records.find(id)) {
      for (const Item& item : layout.itemsOf(*family)) {
        for (const Place& place : item.places) {
          forgotten.insert(place.real.native());
        }
      }
      records.erase(id);
    }
  }
  for (const FamilyState& family : families) {
    for (const SkillState& skill : family.skills) {
      if (!skill.sourceFolder && forgotten.empty()) {
        continue;
      }
      const Item item = layout.itemOf(family, skill);
      for (const Place& place : item.places) {
        forgotten.erase(place.real.native());
        if (holdsItsSource(item, place)) {
          records.marks.emplace(PathMark::OwnSource, place.real);
        }
      }
    }
    records.put(family);
  }
  for (const std::string& place : forgotten) {
    records.versions.erase(place);
    records.marks.erase({PathMark::OwnSource, place});
  }
}

std::vector<PlaceReport> Installer::inspect(const FamilyState& family, const SkillState& skill) {
  Survey survey(parts_->context);
  const Item item = parts_->layout.itemOf(family, skill);
  std::vector<PlaceReport> reports;
  reports.reserve(item.places.size());
  for (const Place& place : item.places) {
    reports.push_back(survey.report(item, place));
  }
  return reports;
}

PlaceReport Installer::inspect(const AssetState& asset) {
  const Item item = parts_->layout.itemOf(asset);
  return Survey(parts_->context).report(item, item.places.front());
}

std::optional<FileTree> Installer::keptFiles(const Digest& digest) {
  return parts_->context.kept.read(digest, parts_->context.spool);
}

FileTree Installer::filesAt(const fs::path& place) {
  return readScannedFiles(scanPlace(realPath(place), parts_->context.statCache), parts_->context.spool);
}

Plan Installer::plan(const Request& request) {
  return planRequest(parts_->context, request);
}

void Installer::addDocuments(Plan& plan, const std::vector<DocumentChange>& documents) {
  for (const DocumentChange& document : documents) {
    Step step{.kind = document.content ? StepKind::Document : StepKind::Removal,
              .path = resolveLinks(document.path)};
    step.before = {.kind = statusOf(step.path).kind, .stamp = stampOf(step.path)};
    if (readFileIfExists(step.path) == document.content) {
      continue;
    }
    requireInsideProject(parts_->context, document.path, step.path, plan.work->force, plan.work->records);
    if (document.content) {
      step.files = std::make_shared<const FileTree>(FileTree{{RelativePath(), {Blob(*document.content)}}});
    }
    plan.work->steps.push_back(std::move(step));
    plan.documents.push_back(document.path);
    plan.changesAnything = true;
  }
}

void Installer::requireConsent(const Plan& plan) const {
  std::vector<std::string> places;
  for (const OccupiedPlace& place : plan.occupied) {
    if (place.needsConsent) {
      places.push_back(fmt::format("{} {}", parts_->context.environment.display(place.path), place.reason));
    }
  }
  if (!places.empty()) {
    throw Error(ExitCode::Refused, join(places, "; "),
                "pass `--force` to overwrite what is there, which keeps a backup, or move it away");
  }
}

Applied Installer::apply(const Plan& plan) {
  parts_->requireLock();
  requireConsent(plan);
  const PlannedWork& work = *plan.work;
  if (work.steps.empty() && work.newVersions.empty() && !work.undoes &&
      work.records == parts_->storedRecords) {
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

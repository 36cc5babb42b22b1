#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/installer/landing.hpp"
#include "client/installer/reports.hpp"
#include "client/model/installation.hpp"
#include "client/model/scope.hpp"
#include "support/process/environment.hpp"
#include "support/reporter.hpp"

namespace skills {

/// One scope's records, and the one way to change what it holds.
class Installer {
 public:
  /// `Write` waits for the scope's lock and holds it. `Read` takes none and creates nothing, and can do all
  /// but `apply` and `removeBackups`. Both first finish a transaction that was interrupted.
  enum class Access { Read, Write };

  /// The environment, the spool and the reporter must outlive the installer.
  Installer(const Environment& environment, const Scope& scope, Spool& spool, Reporter& reporter,
            Access access);
  Installer(Installer&&) noexcept;
  ~Installer();

  const Scope& scope() const;
  /// In order of id. `assume` and `apply` end the life of references into it.
  const std::vector<Installation>& plugins() const;
  const Installation* find(const std::string& id) const;

  /// Lets what a lock or another tool says is there stand in for the records of those ids, and forgets the
  /// records of `forget`. Whatever is at such a skill's destination counts as ours, and as edited unless it
  /// matches the digest, or the version that the records held. Stored by the next `apply`.
  void assume(const std::vector<Installation>& plugins, const std::vector<std::string>& forget = {});

  /// For a command that is about to inspect everything: reads the disk now, on all processors.
  void lookAhead();
  /// One report for each place. A skill whose digest is unknown is intact wherever it is present.
  /// `fetched` may hold versions that have no packed copy.
  std::vector<PlaceReport> inspect(const Installation& plugin, const Placement& placement,
                                   const FileStore& fetched = {});
  void hint(const Digest& version, CheckoutHints hints);

  /// Says that the files at a place started from `version`, as when git has brought them along with a lock.
  void assumeVersion(const Path& place, const Digest& version);

  /// If a folder holds `version`, and besides that only remnants, it counts as an unedited version of its
  /// own. Returns whether it does. If the `former` version there is known, what neither that nor git has is
  /// local.
  bool assumeMixedVersion(const Path& place, const Digest& version, const FileTree& former,
                          const std::function<bool(const FileTree::value_type&)>& isRemnant);
  /// An installed version, from its packed copy in the state folder.
  std::optional<FileTree> keptFiles(const Digest& digest);
  /// The regular files that are now at a place, through a link too, less those that are known to be local.
  /// A private file is given without its edit, with a warning if the caller names the `base` to compare with.
  FileTree filesAt(const Path& place, const FileStore& fetched = {}, std::optional<Digest> base = {});

  /// Throws `Refused` for an agent with no destination. What troubles one plugin alone is in the plan.
  Plan plan(const Wanted& wanted, const FileStore& files);
  /// Documents that already have their content are left out.
  void addDocuments(Plan& plan, const std::vector<DocumentChange>& documents);
  /// What is installed, as the outcome of a plan that changes nothing. `assume` and `apply` end it.
  Landing& present();
  /// Ends when the plan gains a step in any other way.
  Landing landingOf(Plan& plan);
  /// All of the plan or none of it.
  Applied apply(const AdmittedPlan& admitted);

  /// Newest first.
  std::vector<HistoryEntry> history() const;
  /// Reverses the last transaction that is neither an undo nor undone. Throws `Refused` if there is none.
  Plan planUndo();
  /// Lists each of `plugins` in the plan of an undo, with those of its parts that come back.
  void attribute(const std::vector<Installation>& plugins, Plan& plan) const;
  /// Oldest first.
  std::vector<BackupFolder> backups() const;
  /// Also drops the transactions that could no longer be undone without them.
  void removeBackups(const std::vector<BackupFolder>& folders);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// Finishes or discards the interrupted transactions of every scope. Lists one folder when there are none.
void recoverInterrupted(const Environment& environment, Reporter& reporter);

}  // namespace skills

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "client/installer/scope_context.hpp"
#include "client/installer/transaction/transaction.hpp"
#include "support/collections.hpp"
#include "support/files/file_lock.hpp"
#include "support/files/file_moves.hpp"
#include "support/json/json.hpp"

namespace skills {
namespace {

constexpr std::int64_t rootFormatVersion = 1;

/// What `mv` keeps of a root, and a new folder or a new clone does not share.
std::vector<std::string> signsOf(const Scope& scope, const Path& stateFolder) {
  if (scope.isGlobal() && isWithin(stateFolder, scope.root)) {
    return {"holds the state folder"};
  }
  std::vector<std::string> signs;
  if (const std::optional<std::string> identity = lastingIdentityOf(scope.root)) {
    signs.push_back("folder " + *identity);
  }
  // A move to another filesystem makes new folders, but keeps the times of their files.
  if (const FileStatus lock = statusOf(scope.root / "skills.lock"); lock.modifyTimeNs % 1'000'000'000 != 0) {
    signs.push_back(fmt::format("lock {} {}", lock.size, lock.modifyTimeNs));
  }
  return signs;
}

/// The root of the `other` storage, if this scope shows its signs and that root no longer does. So a copy
/// takes nothing from its original.
std::optional<Path> formerRoot(const ScopeContext& context, const ScopeStorage& other) {
  try {
    Scope former{context.scope.kind};
    std::vector<std::string> signs;
    if (const std::optional<std::string> text = readFileIfExists(other.rootFile())) {
      const JsonOrigin origin{other.rootFile().string()};
      const Json document = parseJson(*text, origin);
      const JsonReader noted(document, origin);
      noted.requireFormatVersion(rootFormatVersion);
      former.root = fromHex(noted.at("root").string()).value_or("");
      signs = noted.stringsAt("signs");
    } else if (const auto numbers = historyNumbers(other); former.isGlobal() && !numbers.empty()) {
      // Version 0.1.0 noted no signs, but a journal's last step lies in the state folder.
      const Journal journal = readJournal(other.historyEntry(numbers.front()));
      former.root = journal.root;
      signs = signsOf(former, journal.steps.empty() ? Path() : journal.steps.back().path);
    }
    const auto showsSigns = [&](const Scope& scope) {
      return realPath(scope.root) == scope.root &&
             std::ranges::any_of(signsOf(scope, realPath(other.folder())),
                                 [&](const std::string& sign) { return contains(signs, sign); });
    };
    return showsSigns(context.scope) && !showsSigns(former) ? std::optional(former.root) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;  // What is wrong with another scope must not stop this one.
  }
}

/// Corrects the paths in a copy of a scope's storage.
struct Rebasing {
  Path from;
  Path to;

  /// `path` may also be a `settingIdentity`, which starts with one.
  std::string operator()(const std::string& path) const {
    return (path + '/').starts_with(from.string() + '/') ? to.string() + path.substr(from.string().size())
                                                         : path;
  }

  void rekey(auto& map) const {
    for (auto& [path, value] : std::exchange(map, {})) {
      map.emplace((*this)(path), std::move(value));
    }
  }

  void records(const Path& file) const {
    std::optional<StoredRecords> stored = readIfSound(file);
    if (!stored) {
      return;
    }
    auto& [records, statCache] = *stored;
    for (Installation& plugin : records.plugins) {
      for (Placement& placement : plugin.placements) {
        placement.path = (*this)(placement.path);
        placement.parkedAt = (*this)(placement.parkedAt);
        placement.liveFolder =
            placement.liveFolder ? std::optional((*this)(*placement.liveFolder)) : std::nullopt;
      }
      for (Setting& setting : plugin.settings) {
        setting.file = (*this)(setting.file);
      }
    }
    for (auto& [key, folder] : records.destinations) {
      folder = (*this)(folder);
    }
    for (const auto& [mark, path] : std::exchange(records.marks, {})) {
      records.marks.emplace(mark, (*this)(path));
    }
    rekey(records.versions);
    rekey(records.settingNotes);
    rekey(statCache);
    removeTree(file);
    writeRecordsFile(file, records, statCache);
  }

  void transaction(const ScopeStorage& storage, std::int64_t number) const {
    Journal journal = readJournal(storage.historyEntry(number));
    journal.root = to;
    for (FolderMove& move : journal.moves) {
      move = {(*this)(move.from), move.to.empty() ? Path() : Path((*this)(move.to))};
    }
    for (JournalStep& step : journal.steps) {
      step.path = (*this)(step.path);
      if (step.kind == StepKind::Records) {
        records(journal.savedCopyOf(step, storage));
      }
    }
    removeTree(storage.historyEntry(number));
    writeJournal(storage.historyEntry(number), journal);
  }
};

/// Works on a copy, so that one rename decides between the whole old storage and the whole new one.
void takeOver(const ScopeContext& context, const ScopeStorage& former, const Rebasing& rebasing) {
  const FileLock lock = FileLock::acquire(former.lockFile(), FileLock::Mode::Exclusive);
  if (!statusOf(context.storage.folder()).exists()) {  // Else another command was quicker.
    recoverTransaction(former, context.environment, context.reporter);
    const ScopeStorage copy(context.environment, "moving-" + former.folder().fileName());
    removeTree(copy.folder());
    copy.create();
    copyEntry(former.folder(), copy.folder());
    removeTree(copy.rootFile());
    rebasing.records(copy.recordsFile());
    rebasing.records(copy.spareRecordsFile());
    for (const std::int64_t number : historyNumbers(copy)) {
      rebasing.transaction(copy, number);
    }
    syncFilesystem(copy.folder());
    renamePath(copy.folder(), context.storage.folder());
    syncFolder(former.folder().parent());
  }
  removeTree(former.rootFile());
  removeTree(former.folder());
}

}  // namespace

std::vector<Scope> recordedScopes(const Environment& environment) {
  std::vector<Scope> scopes;
  for (const FolderEntry& entry : listFolder(environment.stateFolder() / "scopes")) {
    const ScopeStorage storage(environment, entry.name);
    Path root;
    if (const auto text =
            entry.kind == FileKind::Folder ? readFileIfExists(storage.rootFile()) : std::nullopt) {
      const JsonOrigin origin{storage.rootFile().string()};
      root = fromHex(JsonReader(parseJson(*text, origin), origin).at("root").string()).value_or("");
    } else if (const auto numbers = historyNumbers(storage); !numbers.empty()) {
      root = readJournal(storage.historyEntry(numbers.front())).root;
    }
    for (const Scope::Kind kind : {Scope::Kind::Global, Scope::Kind::Project, Scope::Kind::Directory}) {
      if (const Scope scope{kind, root}; !root.empty() && isReachable(root) &&
                                         ScopeStorage(environment, scope).folder() == storage.folder()) {
        scopes.push_back(scope);
      }
    }
  }
  std::ranges::sort(scopes, {}, &Scope::root);
  return scopes;
}

void noteRoot(const ScopeContext& context) {
  const std::string text =
      compactJson({{"formatVersion", rootFormatVersion},
                   {"root", toHex(context.scope.root.string())},
                   {"signs", signsOf(context.scope, realPath(context.storage.folder()))}});
  try {
    if (statusOf(context.storage.recordsFile()).exists() &&
        readFileIfExists(context.storage.rootFile()) != text) {
      replaceFile(context.storage.rootFile(), text);
    }
  } catch (const Error&) {
    // The state folder may be read-only, and the next command tries again.
  }
}

void followMovedRoot(const ScopeContext& context) {
  const Path& folder = context.storage.folder();
  for (const FolderEntry& entry :
       statusOf(folder).exists() ? std::vector<FolderEntry>() : listFolder(folder.parent())) {
    const ScopeStorage other(context.environment, entry.name);
    if (const auto root =
            entry.name.starts_with(context.scope.kindName()) ? formerRoot(context, other) : std::nullopt) {
      takeOver(context, other, {*root, context.scope.root});
      break;
    }
  }
  if (!statusOf(context.storage.rootFile()).exists()) {
    noteRoot(context);
  }
}

}  // namespace skills

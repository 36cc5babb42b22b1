/// `diff --from`: two locks, and the files that each pins.
#include <fmt/format.h>

#include "cache/archive.hpp"
#include "client/doctor/checks.hpp"
#include "client/installer/merge/merge.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/stages.hpp"
#include "client/workspace/lock.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/collections.hpp"
#include "support/process/checkout.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Sees the scope's files, and the folders of their repository, as a commit has them.
class PastSession : public Session {
 public:
  PastSession(const Workspace& workspace, const std::string& revision)
      : Session(workspace.session().environment, workspace.session().user) {
    offline = workspace.session().offline;
    useScope(workspace.files());
    // The global files may be links into a repository of dotfiles.
    const Path folder = realPath(workspace.files().folder() / lockFileName).parent();
    const auto top = askGit(folder, environment, {"rev-parse", "--show-toplevel"});
    const auto commit =
        askGit(folder, environment,
               {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
    if (!top || !commit) {
      throw Error(ExitCode::Refused,
                  top ? fmt::format("git knows no commit `{}` here", printableLine(revision))
                      : fmt::format("{} is not in a git repository", environment.display(folder)),
                  top ? "check the name; a shallow clone must fetch that commit first"
                      : "commit skills.lock to one, to compare its revisions");
    }
    top_ = realPath(trim(*top));
    commit_ = trim(*commit);
  }

  void show(const Plan& /*plan*/) override {}

  std::optional<std::string> readScopeFile(std::string_view path) override {
    return askGit(top_, environment, {"cat-file", "blob", objectAt(scopeFiles().folder() / path)});
  }

  std::shared_ptr<SourceTree> openFolder(const Path& folder) override {
    auto archive = isWithin(realPath(folder), top_)
                       ? askGit(top_, environment, {"archive", "--format=tar", objectAt(folder)})
                       : std::nullopt;
    return archive ? unpackArchive(Blob(std::move(*archive)), spool, environment.display(folder))
                   : Session::openFolder(folder);
  }

 private:
  std::string objectAt(const Path& path) const {
    const std::string inner = realPath(path).relativeTo(top_).string();
    return commit_ + ":" + (inner == "." ? "" : inner);
  }

  Path top_;
  std::string commit_;
};

/// The version that shows the most of a part. An intact plugin as published stands for all that it holds.
std::optional<Digest> versionToShow(const LockedPlugin& plugin, const Part* part) {
  if (part == nullptr || (plugin.isIntact() && part->kind != Part::Kind::Files)) {
    return std::nullopt;
  }
  return plugin.isIntact() ? part->sourceDigest : part->digest;
}

class LockComparer {
 public:
  LockComparer(Workspace& workspace, const std::string& revision)
      : workspace_(workspace), past_(workspace, revision) {}

  LockComparison run(const std::vector<std::string>& names) {
    std::map<std::string, LockChange> pairs;
    if (const auto text = past_.readScopeFile(lockFileName)) {
      for (const LockedPlugin& plugin : parseLock(*text, workspace_.files()).plugins) {
        pairs[plugin.id].before = plugin;
      }
    }
    // Without what this machine has agreed to, so that every reviewer sees the same.
    if (const auto text = workspace_.session().readScopeFile(lockFileName)) {
      for (const LockedPlugin& plugin : parseLock(*text, workspace_.files()).plugins) {
        pairs[plugin.id].after = plugin;
      }
    }
    const std::set<std::string> named = idsNamed(names, pairs);
    for (auto& [id, change] : pairs) {
      if ((names.empty() || named.contains(id)) && entryOf(change.before) != entryOf(change.after)) {
        compare(change);
        result_.changes.push_back(std::move(change));
      }
    }
    return std::move(result_);
  }

 private:
  std::string entryOf(const std::optional<LockedPlugin>& plugin) const {
    return plugin ? formatLock({&*plugin}, workspace_.files()) : "";
  }

  std::set<std::string> idsNamed(const std::vector<std::string>& names,
                                 const std::map<std::string, LockChange>& pairs) const {
    std::set<std::string> ids;
    for (const std::string& name : names) {
      const auto* gone = findIf(pairs, [&](const auto& pair) {
        return !pair.second.after && (pair.first == name || pair.second.plugin().name == name);
      });
      if (gone != nullptr) {
        ids.insert(gone->first);
        continue;
      }
      for (const Named& each : requireNamed(workspace_, {name})) {
        ids.insert(each.plugin->id);
      }
    }
    return ids;
  }

  bool isAtHand(const LockedPlugin& plugin) const {
    return std::ranges::all_of(plugin.parts, [&](const Part& part) {
      const auto version = versionToShow(plugin, &part);
      return !version || lookUp_(*version);
    });
  }

  /// A commit can be gone upstream while the project's history still holds its skills.
  void readCommittedCopies(Session& session, const LockedPlugin& plugin) {
    for (const Part& skill : plugin.skills()) {
      for (const PlaceReport& place : workspace_.inspect(plugin, skill)) {
        if (const auto tree = session.openFolder(place.path)) {
          files_.add(collectFolders(*tree, {RelativePath()}).front().files);
        }
      }
    }
  }

  void gather(Session& session, const LockedPlugin& plugin) {
    try {
      if (!isAtHand(plugin)) {
        session.sources().expect(Demand::Extent::SomeSkills, {&plugin});
        restorePlugin(session, plugin, files_);
      }
      if (!isAtHand(plugin)) {
        throw Error(ExitCode::Unverified, "its source does not match its locked digests",
                    "find out who changed the lock or the source");
      }
    } catch (const Error& error) {
      if (&session == &past_) {
        readCommittedCopies(session, plugin);
      }
      if (!isAtHand(plugin)) {
        result_.failures.push_back(
            error.within(fmt::format("the text of {} {} is not shown", plugin.id, plugin.revision())));
      }
    }
  }

  PluginAccess accessOf(const std::optional<LockedPlugin>& plugin) const {
    if (!plugin) {
      return {};
    }
    // From both, since a lock may be older than that record, or may omit something.
    PluginAccess access = readAccess(*plugin, lookUp_).access;
    for (auto& [kind, entries] : plugin->access.value_or(PluginAccess())) {
      access[kind].merge(entries);
    }
    return access;
  }

  void comparePart(LockChange& change, const Part& part) const {
    const Part* old = change.before ? change.before->find(part.kind, part.name) : nullptr;
    const Part* now = change.after ? change.after->find(part.kind, part.name) : nullptr;
    const auto filesOf = [&](const std::optional<LockedPlugin>& plugin, const Part* side) {
      const auto version = plugin ? versionToShow(*plugin, side) : std::nullopt;
      const auto files = version ? lookUp_(*version) : nullptr;
      return files ? *files : FileTree();
    };
    const std::string label =
        part.isSkill() || part.kind == Part::Kind::Files ? part.name : kindOf(part).lockKey();
    const std::string& id = change.plugin().id;
    if (part.needsConsent()) {
      change.differences.push_back({id, label, definitionAsFile(old), definitionAsFile(now)});
    }
    change.differences.push_back({id, label, filesOf(change.before, old), filesOf(change.after, now)});
  }

  void checkNewSide(LockChange& change, const LockedPlugin& after) {
    change.findings = mapped(newRisks(after, change.before ? &*change.before : nullptr, lookUp_),
                             [](const Finding& each) { return describe(each); });
    try {
      requireAccessAsLocked(after, lookUp_);
      change.leavesHistory = change.before && !workspace_.session().sources().descends(
                                                  after.source, after.pin, change.before->pin);
      if (change.before && !change.leavesHistory) {
        change.commits =
            workspace_.session().sources().commitSubjects(after.source, after.pin, change.before->pin);
      }
    } catch (const Error& error) {
      result_.failures.push_back(error.code() == ExitCode::Unverified
                                     ? error
                                     : error.within("the history of " + after.id + " is not checked"));
    }
  }

  void compare(LockChange& change) {
    if (change.before) {
      gather(past_, *change.before);
    }
    if (change.after) {
      gather(workspace_.session(), *change.after);
      checkNewSide(change, *change.after);
    }
    const PluginAccess had = accessOf(change.before);
    const PluginAccess has = accessOf(change.after);
    change.gained = accessBeyond(has, had);
    change.lost = accessBeyond(had, has);
    for (const Part& part : change.plugin().parts) {
      comparePart(change, part);
    }
    if (change.before && change.after) {
      for (const Part& part : change.before->parts) {
        if (change.after->find(part.kind, part.name) == nullptr) {
          comparePart(change, part);
        }
      }
    }
    std::erase_if(change.differences,
                  [](const PartDifference& each) { return compareTrees(each.before, each.after).empty(); });
  }

  Workspace& workspace_;
  PastSession past_;
  FileStore files_;
  FileLookup lookUp_ = workspace_.lookUpFiles(files_);
  LockComparison result_;
};

}  // namespace

LockComparison compareWithRevision(Workspace& workspace, const std::string& revision,
                                   const std::vector<std::string>& names) {
  return LockComparer(workspace, revision).run(names);
}

}  // namespace skills

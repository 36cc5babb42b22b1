/// `diff --from`: two locks, and the files that each pins.
#include <fmt/format.h>

#include <utility>

#include "cache/archive.hpp"
#include "client/doctor/checks.hpp"
#include "client/installer/merge/merge.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/fetch/pinned.hpp"
#include "client/reconcile/review/access.hpp"
#include "client/reconcile/review/review.hpp"
#include "client/workspace/lock/lock.hpp"
#include "client/workspace/quiet_session.hpp"
#include "client/workspace/reviews.hpp"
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

/// An intact plugin as published stands for all that it holds.
bool isShown(const LockedPlugin& plugin, const Part& part) {
  return plugin.isIntact() ? part.isPluginFolder() : !part.isHooks();
}

class LockComparer {
 public:
  LockComparer(Workspace& workspace, Session& past) : workspace_(workspace), past_(past) {}

  LockComparison between(std::optional<LockedPlugin> before, LockedPlugin after) {
    compare(result_.changes.emplace_back(LockChange{std::move(before), std::move(after)}));
    return std::move(result_);
  }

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
      if ((names.empty() || named.contains(id)) &&
          !(change.before && change.after && haveSameInputs(*change.before, *change.after) &&
            (change.before->outputs.renderer != change.after->outputs.renderer ||
             haveSameNotes(*change.before, *change.after)))) {
        compare(change);
        result_.changes.push_back(std::move(change));
      }
    }
    return std::move(result_);
  }

 private:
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
      return part.needsConsent() ? plugin.outputOf(part).runnable.has_value()
                                 : !isShown(plugin, part) || fullestFilesOf(plugin, part, lookUp_) != nullptr;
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

  /// A lock's notes could name any files, so only a plain copy of the source spares reading that.
  void gather(Session& session, LockedPlugin& plugin) {
    const auto isPlain = [&](const Part& part) {
      return part.isSkill() && !part.builds && plugin.outputOf(part).installedForm() == part.source;
    };
    try {
      if (!std::ranges::all_of(plugin.parts, isPlain) || !isAtHand(plugin)) {
        session.sources().expect(Demand::Extent::SomeSkills, {&plugin});
        const LockedPlugin noted =
            std::exchange(plugin, restorePlugin(session, workspace_.scope(), plugin, files_));
        if (&session != &past_ && noted.outputs.renderer == rendererNumber && !plugin.source.kind->local &&
            !haveSameNotes(noted, plugin)) {
          throw Error(
              ExitCode::Unverified, "the lock notes files that its release does not give",
              fmt::format("read what git shows of the installed files; `skills update {}` renders them anew",
                          shellQuote(plugin.id)));
        }
      }
      if (!isAtHand(plugin)) {
        throw Error(ExitCode::Unverified, "its source does not match its locked digests",
                    "find out who changed the lock or the source");
      }
    } catch (const Error& error) {
      if (&session == &past_) {
        readCommittedCopies(session, plugin);
      }
      if (!isAtHand(plugin) || (&session != &past_ && error.code() == ExitCode::Unverified)) {
        result_.failures.push_back(
            error.within(fmt::format("the text of {} {} is not shown", plugin.id, plugin.revision())));
      }
    }
  }

  PluginAccess readingOf(const std::optional<LockedPlugin>& plugin) const {
    return plugin ? readAccess(*plugin, lookUp_).access : PluginAccess();
  }

  void comparePart(LockChange& change, const Part& part) const {
    const auto filesOf = [&](const std::optional<LockedPlugin>& plugin, bool asDefinition) {
      const Part* side = plugin ? plugin->find(part.kind, part.name) : nullptr;
      if (side != nullptr && asDefinition) {
        return definitionAsFile(*plugin, side);
      }
      const auto files =
          side != nullptr && isShown(*plugin, *side) ? fullestFilesOf(*plugin, *side, lookUp_) : nullptr;
      return files ? *files : FileTree();
    };
    const std::string label = kindOf(part).folderLabel(part);
    const std::string& id = change.plugin().id;
    if (part.needsConsent()) {
      change.differences.push_back({id, label, filesOf(change.before, true), filesOf(change.after, true)});
    }
    change.differences.push_back({id, label, filesOf(change.before, false), filesOf(change.after, false)});
  }

  void checkNewSide(LockChange& change, const LockedPlugin& after) {
    change.findings = mapped(newRisks(after, change.before ? &*change.before : nullptr, lookUp_),
                             [](const Finding& each) { return describe(each); });
    try {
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
    const PluginAccess had = readingOf(change.before);
    const PluginAccess has = readingOf(change.after);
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
  Session& past_;
  FileStore files_;
  FileLookup lookUp_ = workspace_.lookUpFiles(files_);
  LockComparison result_;
};

}  // namespace

LockComparison compareWithRevision(Workspace& workspace, const std::string& revision,
                                   const std::vector<std::string>& names) {
  PastSession past(workspace, revision);
  return LockComparer(workspace, past).run(names);
}

LockComparison compareWithReviewed(Workspace& workspace, const LockedPlugin& plugin) {
  Session& session = workspace.session();
  const auto isBase = [&](const LockedPlugin& each) {
    return each.id == plugin.id && contentDigestOf(each) != contentDigestOf(plugin) &&
           isReviewed(session, each);
  };
  const Path folder = realPath(workspace.files().folder() / lockFileName).parent();
  const std::string commits =
      askGit(folder, session.environment, {"log", "-200", "--format=%H", "--", std::string(lockFileName)})
          .value_or("");
  for (const std::string_view commit : splitLines(commits)) {
    const auto text = askGit(folder, session.environment,
                             {"cat-file", "blob", fmt::format("{}:./{}", commit, lockFileName)});
    Lock lock;
    try {
      lock = parseLock(text.value_or(""), workspace.files());
    } catch (const Error&) {
      continue;  // It was deleted or damaged there.
    }
    if (const LockedPlugin* base = findIf(lock.plugins, isBase)) {
      PastSession past(workspace, std::string(commit));
      return LockComparer(workspace, past).between(*base, plugin);
    }
  }
  QuietSession past(session.environment, session.user);
  past.offline = session.offline;
  past.useScope(workspace.files());
  const LockedPlugin* installed = findIf(workspace.plugins(), isBase);
  return LockComparer(workspace, past)
      .between(installed == nullptr ? std::nullopt : std::optional(*installed), plugin);
}

}  // namespace skills

/// Reads again exactly what a lock pins.
#include <fmt/format.h>

#include "cache/git_mirror.hpp"
#include "client/installer/merge/merge.hpp"
#include "client/parts/part_kind.hpp"
#include "client/reconcile/patches.hpp"
#include "client/reconcile/stages.hpp"
#include "support/files/tree_views.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Package openRelease(Session& session, const LockedPlugin& plugin) {
  try {
    return session.sources().restore(plugin.source, plugin.pin);
  } catch (const MissingCommit& error) {
    throw Error(error.code(), fmt::format("cannot restore {}: {}", plugin.id, error.what()),
                fmt::format("its history was rewritten; `skills update {}{}` moves it to what is there now",
                            shellQuote(plugin.id), session.scopeFiles().areGlobal() ? " -g" : ""));
  }
}

Package withItsPatch(Session& session, const LockedPlugin& plugin, Package package) {
  if (!plugin.patch) {
    return package;
  }
  package = session.sources().narrow(std::move(package), plugin.nameInSource);
  PatchedFiles files = applyPatch(lockedPatch(session, *plugin.patch), package, plugin.patch->path.text());
  package.tree = withFilesReplaced(package.tree, std::move(files.before), std::move(files.after));
  return package;
}

/// Returns whether that gave every part its locked digest.
bool storeParts(Session& session, const LockedPlugin& plugin, const Package& package, FileStore& files) {
  for (const PartKind* kind : partKinds()) {
    if (!plugin.partsOf(kind->kind()).empty()) {
      // A skill's path starts at the source's root, so it is found even if its plugin is not.
      const bool isSkill = kind->kind() == Part::Kind::Skill;
      kind->restore(plugin, isSkill ? package : session.sources().narrow(package, plugin.nameInSource),
                    files);
    }
  }
  return std::ranges::all_of(plugin.parts,
                             [&](const Part& part) { return !part.digest || files.find(*part.digest); });
}

/// How a folder may have looked to whoever locked it, where git has changed modes or line endings since.
std::vector<std::shared_ptr<SourceTree>> otherCheckoutsOf(Session& session, const LockedPlugin& plugin,
                                                          const std::shared_ptr<SourceTree>& tree,
                                                          const Path& folder) {
  const PluginAccess access = plugin.access.value_or(PluginAccess());
  // An earlier release locked a folder as it lay on the disk.
  std::vector trees{openFolderTree(folder, session.spool)};
  for (const std::string_view ending : {"", "\n", "\r\n"}) {
    trees.push_back(withFilesConverted(tree, [access, ending](const RelativePath& path, TreeFile file) {
      file.executable = file.executable ||
                        (access.contains("executables") && access.at("executables").contains(path.text()));
      return ending.empty() ? file : withLineEndings(file, ending);
    }));
  }
  return trees;
}

/// The package as release 0.1 read it, if that is what the lock pins. Such a lock lists no access.
std::optional<Package> asFirstLocked(Session& session, const LockedPlugin& plugin, Package package) {
  package.tree = plugin.access ? nullptr : package.tree->asFirstRead();
  try {
    FileStore scratch;
    return package.tree && storeParts(session, plugin, package, scratch) ? std::optional(package)
                                                                         : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Gives the package, without its patch, that the files came from.
Package restoreFrom(Session& session, const LockedPlugin& plugin, Package package, FileStore& files) {
  if (auto earlier = asFirstLocked(session, plugin, package)) {
    package = std::move(*earlier);
  }
  if (storeParts(session, plugin, withItsPatch(session, plugin, package), files) || !package.folder) {
    return package;
  }
  for (const auto& tree : otherCheckoutsOf(session, plugin, package.tree, *package.folder)) {
    Package other = package;
    other.tree = tree;
    if (FileStore scratch; storeParts(session, plugin, withItsPatch(session, plugin, other), scratch)) {
      storeParts(session, plugin, withItsPatch(session, plugin, other), files);
      return other;
    }
  }
  return package;
}

}  // namespace

Package openUnpatched(Session& session, const LockedPlugin& plugin) {
  const Package package = openRelease(session, plugin);
  try {
    FileStore scratch;
    return session.sources().narrow(
        package.folder && !plugin.link ? restoreFrom(session, plugin, package, scratch) : package,
        plugin.nameInSource);
  } catch (const Error&) {
    // The folder or the patch has changed since, which is for the caller to judge.
    return session.sources().narrow(package, plugin.nameInSource);
  }
}

Package openPinned(Session& session, const LockedPlugin& plugin) {
  return withItsPatch(session, plugin, openUnpatched(session, plugin));
}

void restorePlugin(Session& session, const LockedPlugin& plugin, FileStore& files) {
  restoreFrom(session, plugin, openRelease(session, plugin), files);
}

}  // namespace skills

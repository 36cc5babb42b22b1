#include "client/reconcile/fetch/pinned.hpp"

#include <fmt/format.h>

#include "cache/git_mirror.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/render.hpp"
#include "client/reconcile/fetch/patches.hpp"
#include "support/collections.hpp"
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

/// How a folder may have looked to whoever locked it, where git has changed modes or line endings since.
std::vector<std::shared_ptr<SourceTree>> otherCheckoutsOf(Session& session, const LockedPlugin& plugin,
                                                          const std::shared_ptr<SourceTree>& tree,
                                                          const Path& folder) {
  const PluginAccess access = plugin.access;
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

struct LoadedRelease {
  Package package;  ///< Without its patch.
  PluginFiles files;
  const Part* mismatch = nullptr;
};

LoadedRelease loadFrom(Session& session, const Scope& scope, const LockedPlugin& plugin, Package package) {
  // A skill's path starts at the source's root, so it is found even if its plugin is not.
  const Package patched = withItsPatch(session, plugin, package);
  const bool hasOnlySkills = plugin.parts.size() == plugin.skills().size();
  LoadedRelease loaded{
      std::move(package),
      loadParts(hasOnlySkills ? patched : session.sources().narrow(patched, plugin.nameInSource), plugin,
                scope)};
  for (const Part& part : plugin.parts) {
    if (!isAsLocked(plugin, part, loaded.files)) {
      loaded.files.parts.erase(part.key());
      loaded.mismatch = loaded.mismatch == nullptr ? &part : loaded.mismatch;
    }
  }
  return loaded;
}

/// The same release can have been read in other ways: by release 0.1, or from another checkout of a folder.
LoadedRelease loadAsLocked(Session& session, const Scope& scope, const LockedPlugin& plugin,
                           const Package& package) {
  std::optional<LoadedRelease> plain;
  std::optional<Error> failure;
  try {
    plain = loadFrom(session, scope, plugin, package);
    if (plain->mismatch == nullptr) {
      return std::move(*plain);
    }
  } catch (const Error& error) {
    failure = error;
  }
  std::vector<std::shared_ptr<SourceTree>> trees;
  if (auto earlier = package.tree->asFirstRead()) {
    trees.push_back(std::move(earlier));
  }
  if (package.folder && plain) {
    append(trees, otherCheckoutsOf(session, plugin, package.tree, *package.folder));
  }
  for (const auto& tree : trees) {
    Package other = package;
    other.tree = tree;
    try {
      if (LoadedRelease loaded = loadFrom(session, scope, plugin, other); loaded.mismatch == nullptr) {
        return loaded;
      }
    } catch (const Error&) {
      continue;  // It was not read that way.
    }
  }
  if (failure) {
    throw Error(*failure);
  }
  return std::move(*plain);
}

}  // namespace

Error mismatchOf(const LockedPlugin& plugin, const Part& part) {
  return {ExitCode::Unverified,
          fmt::format("the {}{} of {} does not match its locked digest", part.isSkill() ? "skill " : "",
                      kindOf(part).label(part), plugin.id),
          fmt::format("{}; if that is meant, `skills update {}` pins it anew",
                      plugin.source.kind->local ? "the source has changed since"
                                                : "the lock or the source was altered",
                      shellQuote(plugin.id))};
}

Package openUnpatched(Session& session, const Scope& scope, const LockedPlugin& plugin) {
  const Package package = openRelease(session, plugin);
  try {
    return session.sources().narrow(
        package.folder && !plugin.link ? loadAsLocked(session, scope, plugin, package).package : package,
        plugin.nameInSource);
  } catch (const Error&) {
    // The folder or the patch has changed since, which is for the caller to judge.
    return session.sources().narrow(package, plugin.nameInSource);
  }
}

PluginFiles loadPinned(Session& session, const Scope& scope, const LockedPlugin& plugin) {
  const Package package = openRelease(session, plugin);
  if (plugin.trust == Trust::Signed && package.release.trust != Trust::Signed) {
    throw Error(ExitCode::Unverified,
                fmt::format("the lock calls {} signed, and its source is not", plugin.id),
                "restore the lock from version control, or add the plugin again");
  }
  LoadedRelease loaded = loadAsLocked(session, scope, plugin, package);
  if (loaded.mismatch != nullptr && !package.folder) {
    throw mismatchOf(plugin, *loaded.mismatch);
  }
  return std::move(loaded.files);
}

LockedPlugin restorePlugin(Session& session, const Scope& scope, LockedPlugin plugin, FileStore& files) {
  Rendering rendering = render(loadPinned(session, scope, plugin), plugin, {plugin.agreedContents()}, scope,
                               session.environment);
  files.addAll(rendering.files);
  plugin.outputs = std::move(rendering.outputs);
  return plugin;
}

}  // namespace skills

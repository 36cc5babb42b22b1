#include "client/reconcile/fetch/patches.hpp"

#include <fmt/format.h>

#include "client/installer/merge/merge.hpp"
#include "client/reconcile/fetch/pinned.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/files/tree_views.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr const char* wayOutOfPatch =
    "correct the patch, then run `skills install`; `skills patch NAME --remove` drops it";

/// The package's file at `path`, or no file. A patch is outside input, and goes through no link.
FileTree fileToPatch(const Package& package, const RelativePath& path, const std::string& name) {
  bool isPlain = path.isWithin(package.base);
  for (RelativePath place = path; isPlain && !place.empty(); place = place.parent()) {
    const SourceEntry* entry = package.tree->find(place);
    isPlain = entry == nullptr ||
              entry->kind == (place == path ? SourceEntry::Kind::File : SourceEntry::Kind::Folder);
  }
  if (!isPlain) {
    throw Error(ExitCode::Refused,
                fmt::format("{} changes {}, which is no plain file of its plugin", name, path.text()),
                wayOutOfPatch);
  }
  return package.tree->find(path) == nullptr ? FileTree() : FileTree{{path, package.tree->read(path)}};
}

/// What `patch` leaves at its path, which is one file or none. Empty if it does not fit the package.
std::optional<FileTree> patchedFile(const Package& package, const FilePatch& patch, const std::string& name) {
  FileTree files = fileToPatch(package, patch.path, name);
  if (patch.origin && patch.origin != patch.path) {
    files.merge(fileToPatch(package, *patch.origin, name));
  }
  if (!patch.applyTo(files)) {
    return std::nullopt;
  }
  std::erase_if(files, [&](const auto& file) { return file.first != patch.path; });
  return files;
}

/// Where a part's own files hold the source's file at `path`, if they may.
std::optional<RelativePath> pathInPart(const Part& part, const RelativePath& path) {
  if (part.isPrompt()) {
    return path.text().ends_with("/" + part.name) ? RelativePath::parse(path.fileName()) : std::nullopt;
  }
  return !part.needsConsent() && path.isWithin(part.path) ? std::optional(path.relativeTo(part.path))
                                                          : std::nullopt;
}

/// The first installed copy of a file of the source, or else the patch.
Path installedPlaceOf(Workspace& workspace, const LockedPlugin& plugin, const RelativePath& path) {
  for (const Part& part : plugin.parts) {
    const auto inner = pathInPart(part, path);
    const auto places = inner ? workspace.inspect(plugin, part) : std::vector<PlaceReport>();
    if (inner && !places.empty()) {
      return part.isPrompt() ? places.front().path : places.front().path / inner->text();
    }
  }
  return workspace.files().folder() / plugin.patch.value_or(PatchFile()).path.text();
}

std::size_t lastLineOfFrontmatter(const FileTree& files) {
  return files.empty() ? 0 : parseSkillDocument(files.begin()->second.content.bytes()).bodyLine - 1;
}

/// Takes a patch from the installed release to a newer one.
class PatchCarrier {
 public:
  PatchCarrier(Workspace& workspace, const LockedPlugin& installed, const Package& package,
               const ConflictRule& rule, std::string name)
      : workspace_(workspace),
        installed_(installed),
        package_(package),
        rule_(rule),
        name_(std::move(name)) {}

  void carry(const FilePatch& old) {
    FilePatch patch = old;
    patch.path = followSkill(old.path);
    patch.origin = old.origin ? std::optional(followSkill(*old.origin)) : std::nullopt;
    files.before.merge(fileToPatch(package_, patch.path, name_));
    std::optional<FileTree> patched = patchedFile(package_, patch, name_);
    files.after.merge(patched ? std::move(*patched) : merge(old, patch));
  }

  PatchedFiles files;
  std::vector<EditConflict> conflicts;

 private:
  /// The skill that holds the file may have moved within its source.
  RelativePath followSkill(const RelativePath& path) const {
    for (const Part& skill : installed_.skills()) {
      if (path.isWithin(skill.path) && package_.tree->find(skill.path) == nullptr) {
        const auto found = discoverIn(package_, workspace_.session().environment, {skill.publishedName},
                                      installed_.fullDepth)
                               .skills;
        return found.size() == 1 ? found.front().path / path.relativeTo(skill.path) : path;
      }
    }
    return path;
  }

  /// The installed version holds the patched file, so this needs neither the network nor the old source.
  std::optional<PatchedFiles> sidesFromInstalled(const FilePatch& patch) const {
    for (const Part& part : installed_.parts) {
      const auto inner = pathInPart(part, patch.path);
      const auto version = installed_.outputOf(part).installedForm();
      const auto kept = inner && version ? workspace_.installer().keptFiles(*version) : std::nullopt;
      if (!inner || !kept) {
        continue;
      }
      const TreeFile* mine = findFile(*kept, inner->text());
      if (const auto base = mine == nullptr ? std::nullopt : patch.originOf(*mine)) {
        return PatchedFiles{{{patch.path, *base}}, {{patch.path, *mine}}};
      }
    }
    return std::nullopt;
  }

  /// The file that the patch started from, and what it made of that.
  std::optional<PatchedFiles> sidesOf(const FilePatch& patch) const {
    if (!patch.origin || patch.isDeleted) {
      // Such a patch holds its file whole.
      const auto file = patch.isDeleted ? patch.originOf({}) : patch.resultOf({});
      const FileTree whole = file ? FileTree{{patch.path, *file}} : FileTree();
      return patch.isDeleted ? PatchedFiles{whole, {}} : PatchedFiles{{}, whole};
    }
    try {
      if (!package_.folder) {
        const Package old = openUnpatched(workspace_.session(), workspace_.scope(), installed_);
        if (const auto mine = patchedFile(old, patch, name_)) {
          return PatchedFiles{fileToPatch(old, *patch.origin, name_), *mine};
        }
      }
    } catch (const Error&) {
      return sidesFromInstalled(patch);
    }
    return sidesFromInstalled(patch);
  }

  FileTree merge(const FilePatch& old, const FilePatch& patch) {
    const RelativePath& path = patch.path;
    const auto moved = [&](const FileTree& tree) {
      return tree.empty() ? tree : FileTree{{path, tree.begin()->second}};
    };
    // A renamed file follows its origin, unless upstream has one by the new name too.
    const bool followsOrigin = patch.origin && package_.tree->find(path) == nullptr;
    FileTree upstream = moved(fileToPatch(package_, followsOrigin ? *patch.origin : path, name_));
    const Path place = installedPlaceOf(workspace_, installed_, old.path);
    const auto sides = sidesOf(old);
    if (!sides) {
      const EditConflict conflict{place, "changed upstream, and the version that was patched cannot be had"};
      if (rule_(conflict, "", "") != OnConflict::Theirs) {
        conflicts.push_back(conflict);
      }
      return upstream;
    }
    const std::size_t firstFreeLine =
        path.text().ends_with(".json") ? SIZE_MAX : lastLineOfFrontmatter(sides->after) + 1;
    const auto decide = [&](EditConflict conflict, const std::string& mine, const std::string& theirs) {
      conflict.path = place;
      const OnConflict choice = rule_(conflict, mine, theirs);
      // With markers there, the plugin could no longer be read.
      const bool breaks = choice == OnConflict::Markers && !conflict.lines.empty() &&
                          conflict.lines.front().first < firstFreeLine;
      return breaks ? OnConflict::Stop : choice;
    };
    TreeMerge merged = mergeTrees(moved(sides->before), moved(sides->after), upstream, {}, decide);
    for (EditConflict& conflict : merged.conflicts) {
      conflict.path = place;
      conflict.reason += conflict.lines.empty() || conflict.lines.front().first >= firstFreeLine
                             ? ""
                             : ", where no markers can stand";
      conflicts.push_back(std::move(conflict));
    }
    return std::move(merged.files);
  }

  Workspace& workspace_;
  const LockedPlugin& installed_;
  const Package& package_;
  const ConflictRule& rule_;
  std::string name_;
};

PatchFile rememberPatch(Session& session, const RelativePath& path, const std::string& text) {
  PatchFile file{path, digestOfPatch(text)};
  session.patches[file.digest] = text;
  return file;
}

std::optional<PatchFile> wantedPatch(Workspace& workspace, const Selection& selection,
                                     const LockedPlugin& installed) {
  if (!selection.patch || selection.patch->empty()) {
    return selection.patch ? std::nullopt : installed.patch;
  }
  const auto text =
      selection.patchText ? selection.patchText : workspace.session().readPatch(*selection.patch);
  if (!text) {
    throw Error(ExitCode::Refused,
                fmt::format("the patch {} of {} is not there", selection.patch->text(), installed.id),
                "commit that file, or take \"patch\" out of skills.json");
  }
  return rememberPatch(workspace.session(), *selection.patch, *text);
}

}  // namespace

Patch lockedPatch(Session& session, const PatchFile& file) {
  const std::string name = session.scopeFiles().shown(file.path.text());
  if (!session.patches.contains(file.digest)) {
    const auto text = session.readPatch(file.path);
    if (!text || rememberPatch(session, file.path, *text) != file) {
      throw Error(
          ExitCode::Refused,
          fmt::format("the patch {} {}", name, text ? "has changed since it was locked" : "is not there"),
          text ? fmt::format("`skills install{}` takes it as it is now",
                             session.scopeFiles().areGlobal() ? " -g" : "")
               : "bring it back, or drop it with `skills patch NAME --remove`");
    }
  }
  return parsePatch(session.patches.at(file.digest), name);
}

PatchedFiles applyPatch(const Patch& patch, const Package& package, const std::string& name) {
  PatchedFiles files;
  package.tree->prefetch(filtered(mapped(patch.files, &FilePatch::path), [&](const RelativePath& path) {
    const SourceEntry* entry = package.tree->find(path);
    return entry != nullptr && entry->kind == SourceEntry::Kind::File;
  }));
  for (const FilePatch& each : patch.files) {
    files.before.merge(fileToPatch(package, each.path, name));
    std::optional<FileTree> file = patchedFile(package, each, name);
    if (!file || collidesWith(files.after, each.path.text())) {
      throw Error(ExitCode::Refused,
                  fmt::format("{} does not fit {} as its source has it", name, each.path.text()),
                  wayOutOfPatch);
    }
    files.after.merge(*file);
  }
  return files;
}

PatchedRelease patchRelease(Workspace& workspace, Package package, const Selection& selection,
                            const LockedPlugin& installed, bool isNewer, const ConflictRule& rule) {
  std::optional<PatchFile> file = wantedPatch(workspace, selection, installed);
  if (!file) {
    return {std::move(package)};
  }
  const Patch patch = lockedPatch(workspace.session(), *file);
  const std::string name = workspace.files().shown(file->path.text());
  if (isNewer) {
    PatchCarrier carrier(workspace, installed, package, rule, name);
    std::ranges::for_each(patch.files, [&](const FilePatch& each) { carrier.carry(each); });
    if (!carrier.conflicts.empty()) {
      return {std::move(package), file, std::move(carrier.conflicts)};
    }
    const std::string text = formatPatch(carrier.files.before, carrier.files.after);
    if (text.empty()) {
      return {std::move(package)};
    }
    file = rememberPatch(workspace.session(), file->path, patch.preamble + text);
  }
  // From its text, as each later restore will do it.
  PatchedFiles files = applyPatch(lockedPatch(workspace.session(), *file), package, name);
  package.tree = withFilesReplaced(package.tree, std::move(files.before), std::move(files.after));
  return {std::move(package), file};
}

std::vector<Path> filesMarkedByPatch(Workspace& workspace, const LockedPlugin& plugin) {
  const auto addsMarkers = [](const PatchHunk& hunk) {
    const auto count = [&](char sign) {
      return std::ranges::count_if(hunk.lines, [&](const PatchLine& line) {
        return line.sign == sign && line.text.starts_with("<<<<<<< ");
      });
    };
    return count('+') > count('-');
  };
  std::vector<Path> marked;
  try {
    for (const FilePatch& file :
         plugin.patch ? lockedPatch(workspace.session(), *plugin.patch).files : std::vector<FilePatch>()) {
      if (std::ranges::any_of(file.rounds,
                              [&](const auto& hunks) { return std::ranges::any_of(hunks, addsMarkers); })) {
        marked.push_back(installedPlaceOf(workspace, plugin, file.path));
      }
    }
  } catch (const Error&) {
    return {};  // That is reported as a disagreement with the lock.
  }
  return marked;
}

}  // namespace skills

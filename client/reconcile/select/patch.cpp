#include <fmt/format.h>

#include "client/installer/merge/merge.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/skills/skill.hpp"
#include "client/reconcile/fetch/patches.hpp"
#include "client/reconcile/fetch/pinned.hpp"
#include "client/reconcile/select/select.hpp"
#include "registry-schema/skill_files.hpp"
#include "registry-schema/skill_name.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

void requirePatchable(const Workspace& workspace, const LockedPlugin& plugin) {
  const std::string name = shellQuote(plugin.id) + scopeFlag(workspace);
  if (plugin.link || plugin.owner == Owner::Sync) {
    throw Error(ExitCode::Refused,
                fmt::format("{} {}, so it takes no patch", plugin.id,
                            plugin.link ? "is linked" : "follows package.json"),
                plugin.link ? "edit its source, which shows at once" : "patch its npm package instead");
  }
  if (plugin.owner == Owner::Personal) {
    throw Error(ExitCode::Refused, plugin.id + " is your own, and a patch is a file of the team's",
                "keep your edits where they are: `skills update` merges them");
  }
  if (!plugin.direct) {
    throw Error(
        ExitCode::Refused,
        fmt::format("{} is only a dependency, so skills.json has no entry to name a patch in", plugin.id),
        fmt::format("run `skills add {}` before you edit it", name));
  }
  if (plugin.owner == Owner::OtherTool || workspace.state().behind.contains(plugin.id)) {
    throw Error(ExitCode::Refused, fmt::format("the files of {} are not at a locked version", plugin.id),
                fmt::format("run `skills update {}` first", name));
  }
}

RelativePath freePatchPath(const Workspace& workspace, const LockedPlugin& plugin) {
  const auto slug = SkillName::slug(plugin.name.substr(plugin.name.rfind('/') + 1));
  for (int number = 1;; ++number) {
    RelativePath path =
        RelativePath::require(fmt::format("skills-patches/{}{}.patch", slug ? slug->text() : "plugin",
                                          number == 1 ? "" : fmt::format("-{}", number)));
    if (!statusOf(workspace.files().folder() / path.text()).exists()) {
      return path;
    }
  }
}

/// No text drops the patch.
Selection withPatchText(const Workspace& workspace, const LockedPlugin& plugin, const std::string& preamble,
                        const std::string& text) {
  Selection selection = Selection::keeping(plugin);
  selection.release = Selection::Release::ReadAgain;
  selection.patch = text.empty()   ? RelativePath()
                    : plugin.patch ? plugin.patch->path
                                   : freePatchPath(workspace, plugin);
  selection.patchText = preamble + text;
  return selection;
}

/// Takes the edits of a plugin's copies back to the files of its source.
class EditRecorder {
 public:
  EditRecorder(Workspace& workspace, const Named& named, const std::vector<std::string>& files)
      : workspace_(workspace), plugin_(*named.plugin), only_(named.part), namedFiles_(files), unmet_(files) {
    if (plugin_.patch) {
      const Patch patch = lockedPatch(session_, *plugin_.patch);
      preamble = patch.preamble;
      result = applyPatch(patch, package_, plugin_.patch->path.text());
    }
    restorePlugin(session_, workspace.scope(), plugin_, versions_);
  }

  void run() {
    for (const Part& part : plugin_.parts) {
      if (only_ == nullptr || only_ == &part || part.isPluginFolder()) {
        for (const PlaceReport& place : workspace_.inspect(plugin_, part, versions_)) {
          record(asPlacedAt(part, place), place);
        }
      }
    }
    if (!unmet_.empty()) {
      throw Error(ExitCode::Refused,
                  fmt::format("no copy of {} has the file {}", plugin_.id, join(unmet_, ", ")),
                  "give its path from here, or from the skill's folder");
    }
  }

  PatchedFiles result;
  std::string preamble;
  /// The added files that were not named.
  std::vector<std::string> leftOut;

 private:
  /// The edits of one build go to that build's files.
  Part asPlacedAt(Part part, const PlaceReport& place) const {
    for (const auto& [agent, digest] : plugin_.outputOf(part).forms) {
      if (part.builds && agent != PartOutput::plain && place.base == digest) {
        part.path = buildFor(part, agent, *package_.tree);
        break;
      }
    }
    return part;
  }

  void takeFiles(const Path& path, const Path& folder, FileTree& files) const {
    const FileStatus status = statusOf(path);
    const auto inner = RelativePath::parse(path.relativeTo(folder).string());
    if (!inner || (status.kind != FileKind::File && status.kind != FileKind::Folder)) {
      throw cannotHold(path, "it is no plain file");
    }
    if (status.kind == FileKind::File) {
      files[*inner] = {session_.spool.addFile(path), status.executable()};
      return;
    }
    for (const FolderEntry& entry : listFolder(path)) {
      if (!isStrayFile(entry.name) && entry.name != "__pycache__" && entry.name != ".git") {
        takeFiles(path / entry.name, folder, files);
      }
    }
  }

  void takeNamedFiles(const Part& part, const Path& folder, FileTree& files) {
    const bool isAroundSkill =
        only_ != nullptr && only_->kind != part.kind && only_->path.isWithin(part.path);
    const Path start = isAroundSkill ? folder / only_->path.relativeTo(part.path).text() : folder;
    for (const std::string& name : namedFiles_) {
      const Path typed = session_.environment.resolve(name);
      const Path real = realPath(typed.parent()) / typed.fileName();
      const Path path = isWithin(real, folder) ? real : (start / name).normal();
      if (isWithin(path, folder) && statusOf(path).exists()) {
        takeFiles(path, folder, files);
        std::erase(unmet_, name);
      }
    }
  }

  void record(const Part& part, const PlaceReport& place) {
    if (place.state == PlaceReport::State::Unreadable) {
      throw Error(ExitCode::Failed, place.problem, "correct its permissions");
    }
    const bool isEdited = place.state == PlaceReport::State::Edited;
    if (place.isLink || (!isEdited && place.localFiles.empty())) {
      return;
    }
    const auto base = workspace_.lookUpFiles(versions_)(place.base.value_or(Digest()));
    if (!base) {
      throw Error(ExitCode::Refused,
                  fmt::format("the source of {} has changed since it was installed", plugin_.id),
                  fmt::format("run `skills update {}{}`, then try again", shellQuote(plugin_.id),
                              scopeFlag(workspace_)));
    }
    const bool isFolder = statusOf(place.path).kind == FileKind::Folder;
    FileTree edited = isEdited ? workspace_.installer().filesAt(place.path, versions_, place.base) : *base;
    if (isFolder) {
      takeNamedFiles(part, realPath(place.path), edited);
    }
    for (const std::string& local : place.localFiles) {
      const auto path = RelativePath::parse(local.substr(0, local.find("/ (")));
      if (!path || (!edited.contains(*path) && subtree(edited, *path).empty())) {
        addOnce(leftOut, local);
      }
    }
    for (const FileDifference& change : compareTrees(*base, edited)) {
      const RelativePath inner = RelativePath::require(change.path);
      if (only_ == nullptr || only_->kind == part.kind || (part.path / inner).isWithin(only_->path)) {
        const Path shown = isFolder ? place.path / change.path : place.path;
        recordFile(sourcePathOf(part, inner, shown), findFile(*base, change.path),
                   findFile(edited, change.path), shown);
      }
    }
  }

  RelativePath sourcePathOf(const Part& part, const RelativePath& inner, const Path& shown) const {
    if (part.isServer()) {
      throw cannotHold(shown, "it belongs to a server; the plugin layout lets a patch change those files");
    }
    if (part.isPrompt()) {
      Reporter quiet;
      const PluginComponents all =
          readPluginComponents(*package_.tree, pluginOf(package_).value_or(Plugin()), quiet);
      const auto& prompts = part.kind == Part::Kind::Command ? all.commands
                            : part.kind == Part::Kind::Rule  ? all.rules
                                                             : all.subagents;
      const PluginPrompt* prompt =
          findIf(prompts, [&](const PluginPrompt& each) { return each.installPath.text() == part.name; });
      if (prompt == nullptr || prompt->sourcePath.empty() || inner.text().find(".md") == std::string::npos) {
        throw cannotHold(shown, "it was converted from another format");
      }
      return prompt->sourcePath;
    }
    // A link of the source is installed as the file that it leads to.
    RelativePath known = part.path / inner;
    while (resolveLinks(*package_.tree, known).outcome == ResolvedPath::Outcome::Missing) {
      known = known.parent();
    }
    RelativePath path = resolveLinks(*package_.tree, known).path / (part.path / inner).relativeTo(known);
    if (path.empty() || !path.isWithin(package_.base)) {
      throw cannotHold(shown, "it comes from outside the plugin");
    }
    return path;
  }

  /// The installed file can differ from its source, by a mend or a conversion, so only the edit goes over.
  void recordFile(const RelativePath& path, const TreeFile* base, const TreeFile* edited, const Path& shown) {
    const auto alone = [&](const TreeFile* file) {
      return file == nullptr ? FileTree() : FileTree{{path, *file}};
    };
    if (!result.before.contains(path) && !result.after.contains(path) &&
        package_.tree->find(path) != nullptr) {
      result.before[path] = result.after[path] = package_.tree->read(path);
    }
    TreeMerge merge = mergeTrees(alone(base), alone(edited), alone(findFile(result.after, path.text())), {});
    if (!merge.conflicts.empty()) {
      throw cannotHold(shown, "another copy has a different edit there, or installing wrote those lines");
    }
    result.after.erase(path);
    result.after.merge(merge.files);
  }

  Error cannotHold(const Path& file, const std::string& reason) const {
    return {ExitCode::Refused,
            fmt::format("cannot record {}: {}", session_.environment.display(file), reason),
            fmt::format("`skills diff {}{}` shows the edits; undo that one, or make it in one Markdown copy",
                        shellQuote(plugin_.id), scopeFlag(workspace_))};
  }

  Workspace& workspace_;
  const LockedPlugin& plugin_;
  const Part* only_;
  const std::vector<std::string>& namedFiles_;
  std::vector<std::string> unmet_;
  Session& session_ = workspace_.session();
  Package package_ = openUnpatched(session_, workspace_.scope(), plugin_);
  FileStore versions_;
};

}  // namespace

void selectPatch(Workspace& workspace, const Named& named, const std::vector<std::string>& files,
                 Request& request) {
  const LockedPlugin& plugin = *named.plugin;
  requirePatchable(workspace, plugin);
  workspace.session().sources().expect(Demand::Extent::SomeSkills, {&plugin});
  EditRecorder recorder(workspace, named, files);
  recorder.run();
  const std::string text = formatPatch(recorder.result.before, recorder.result.after);
  const std::string added = recorder.leftOut.empty()
                                ? ""
                                : fmt::format("added files are recorded only if you name them: {}",
                                              foldedList(recorder.leftOut, 10));
  if (text.empty() && !plugin.patch) {
    throw Error(
        ExitCode::Refused,
        fmt::format("{} has no edits to record", named.part == nullptr ? plugin.id : named.part->name),
        added.empty() ? "edit one of its installed copies, then try again" : added);
  }
  if (!added.empty()) {
    request.warnings.push_back(added);
  }
  request.selections.push_back(withPatchText(workspace, plugin, recorder.preamble, text));
}

void selectUnpatch(Workspace& workspace, const Named& named, Request& request) {
  const LockedPlugin& plugin = *named.plugin;
  const auto noPatch = [&] {
    return Error(ExitCode::Refused,
                 fmt::format("{} has no patch", named.part == nullptr ? plugin.id : named.part->name),
                 fmt::format("`skills diff{}` shows edits that are in none", scopeFlag(workspace)));
  };
  if (!plugin.patch) {
    throw noPatch();
  }
  Patch rest;
  PatchedFiles files;
  if (named.part != nullptr && plugin.parts.size() > 1) {
    rest = lockedPatch(workspace.session(), *plugin.patch);
    if (std::erase_if(rest.files,
                      [&](const FilePatch& file) { return file.path.isWithin(named.part->path); }) == 0) {
      throw noPatch();
    }
    files = applyPatch(rest, openUnpatched(workspace.session(), workspace.scope(), plugin),
                       plugin.patch->path.text());
  }
  request.selections.push_back(
      withPatchText(workspace, plugin, rest.preamble, formatPatch(files.before, files.after)));
}

}  // namespace skills

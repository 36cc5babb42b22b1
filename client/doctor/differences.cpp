#include <fmt/format.h>

#include "client/doctor/checks.hpp"
#include "client/doctor/doctor.hpp"
#include "client/parts/folder/files.hpp"
#include "client/parts/part_kind.hpp"
#include "client/parts/servers/server.hpp"
#include "client/reconcile/fetch/pinned.hpp"
#include "client/reconcile/reconcile.hpp"
#include "client/reconcile/select/select.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// The part's files at `version`; where that is not known, as they are on disk.
FileTree installedFiles(Workspace& workspace, const LockedPlugin& plugin, const Part& part,
                        const std::optional<Digest>& version, FileStore& fetched) {
  if (auto kept = version ? workspace.installer().keptFiles(*version) : std::nullopt) {
    return std::move(*kept);
  }
  for (const PlaceReport& place : workspace.inspect(plugin, part)) {
    if (place.state == PlaceReport::State::Intact && version == place.base && place.localFiles.empty()) {
      return workspace.installer().filesAt(place.path, fetched, version);
    }
  }
  if (!version) {
    return {};
  }
  if (!fetched.find(*version)) {
    workspace.session().sources().expect(Demand::Extent::SomeSkills, {&plugin});
    restorePlugin(workspace.session(), workspace.scope(), workspace.state().installed(plugin), fetched);
  }
  if (!fetched.find(*version)) {
    restorePlugin(workspace.session(), workspace.scope(), plugin, fetched);
  }
  if (!fetched.find(*version)) {
    throw Error(ExitCode::Failed,
                fmt::format("{} no longer holds the installed version of {}", plugin.id, part.name),
                "compare the two folders with git or diff instead");
  }
  return *fetched.find(*version);
}

/// A skill of an intact plugin also lies in that plugin's folder.
bool isSelected(const Named& named, const Part& part) {
  return named.part == nullptr || (named.part->kind == part.kind && named.part->name == part.name) ||
         (named.plugin->isIntact() && part.isPluginFolder());
}

void addIfDifferent(std::vector<PartDifference>& differences, const Named& named, const Part& part,
                    PartDifference difference) {
  if (named.part != nullptr && part.isPluginFolder()) {
    const auto isElsewhere = [&](const auto& file) {
      return !(part.path / file.first).isWithin(named.part->path);
    };
    std::erase_if(difference.before, isElsewhere);
    std::erase_if(difference.after, isElsewhere);
  }
  if (!compareTrees(difference.before, difference.after).empty()) {
    differences.push_back(std::move(difference));
  }
}

/// The version that stands for the part: that of its first place, whatever was agreed to. An intact folder
/// stands for all that it holds.
std::optional<Digest> versionOf(const Workspace& workspace, const LockedPlugin& plugin, const Part& part) {
  const auto placements = workspace.layOut(plugin, part).placements;
  const bool isInFolder = plugin.isIntact() && !part.isPluginFolder() &&
                          !workspace.layOut(plugin, *plugin.files()).placements.empty();
  if (isInFolder || placements.empty()) {
    return std::nullopt;
  }
  const PartOutput& output = plugin.outputOf(part);
  const std::optional<Digest>& first = placements.front().digest;
  return first && (first != output.agreedForm || !output.form(PartOutput::plain))
             ? first
             : output.form(PartOutput::plain);
}

/// What a plugin runs is known only once it was rendered on this machine.
LockedPlugin withDefinitions(Workspace& workspace, const LockedPlugin& plugin, FileStore& files) {
  return plugin.needsConsent() && plugin.outputs.origin == Outputs::Origin::Noted
             ? restorePlugin(workspace.session(), workspace.scope(), plugin, files)
             : plugin;
}

class UpstreamComparison {
 public:
  UpstreamComparison(Workspace& workspace, const Named& named, const LockedPlugin& newest, FileStore& files)
      : workspace_(workspace), named_(named), files_(files), after_(newest) {}

  std::vector<PartDifference> run() {
    for (const Part& part : after_.parts) {
      compare(part, before_.find(part.kind, part.name), &part);
    }
    for (const Part& part : before_.parts) {
      if (after_.find(part.kind, part.name) == nullptr) {
        compare(part, &part, nullptr);
      }
    }
    return std::move(differences_);
  }

 private:
  void compare(const Part& part, const Part* old, const Part* newest) {
    if (!isSelected(named_, part)) {
      return;
    }
    const std::string label = kindOf(part).folderLabel(part);
    if (part.needsConsent()) {
      addIfDifferent(differences_, named_, part,
                     {before_.id, label, definitionAsFile(before_, old), definitionAsFile(after_, newest)});
    }
    const auto from = old == nullptr ? std::nullopt : versionOf(workspace_, before_, *old);
    const auto to = newest == nullptr ? std::nullopt : versionOf(workspace_, after_, *newest);
    if (from == to) {
      return;
    }
    const auto read = to ? files_.find(*to) : nullptr;
    addIfDifferent(differences_, named_, part,
                   {before_.id, label,
                    old == nullptr ? FileTree() : installedFiles(workspace_, before_, *old, from, files_),
                    read                ? *read
                    : newest == nullptr ? FileTree()
                                        : installedFiles(workspace_, after_, *newest, to, files_)});
  }

  Workspace& workspace_;
  const Named& named_;
  FileStore& files_;
  const LockedPlugin before_ =
      withDefinitions(workspace_, workspace_.state().installed(*named_.plugin), files_);
  const LockedPlugin& after_;
  std::vector<PartDifference> differences_;
};

}  // namespace

FileTree definitionAsFile(const LockedPlugin& plugin, const Part* part) {
  if (part == nullptr) {
    return {};
  }
  const std::string text = join(showRuns(plugin, *part), "\n");
  return {{RelativePath::require(part->isServer() ? part->name : "commands"), {Blob(text + "\n")}}};
}

std::vector<PartDifference> findEdits(Workspace& workspace, const std::vector<Named>& selected) {
  std::vector<PartDifference> differences;
  FileStore fetched;
  std::set<Path> seen;
  for (const Named& named : selected) {
    for (const Part& part : named.plugin->parts) {
      for (const PlaceReport& place :
           isSelected(named, part) ? workspace.inspect(*named.plugin, part) : std::vector<PlaceReport>()) {
        if (place.state == PlaceReport::State::Unreadable) {
          throw Error(ExitCode::Failed, place.problem, "correct its permissions, or name the other skills");
        }
        if (!place.localFiles.empty()) {
          workspace.session().user.note(fmt::format("Not shown, as they are no edits: {} in {}.",
                                                    foldedList(place.localFiles, 5),
                                                    workspace.session().environment.display(place.path)));
        }
        if (place.state == PlaceReport::State::Edited && seen.insert(realPath(place.path)).second) {
          const Path folder =
              statusOfTarget(place.path).kind == FileKind::Folder ? place.path : place.path.parent();
          FileTree installed = installedFiles(workspace, *named.plugin, part, place.base, fetched);
          addIfDifferent(
              differences, named, part,
              {named.plugin->id, folder.relativeTo(workspace.scope().root).string(), std::move(installed),
               workspace.installer().filesAt(place.path, fetched, place.base)});
        }
      }
    }
  }
  return differences;
}

std::vector<PartDifference> findUpstreamChanges(Workspace& workspace, const std::vector<Named>& selected) {
  FileStore files;
  const Target target =
      rehearse(workspace,
               {.selections = selectUpdates(workspace, mapped(selected, &Named::plugin), false, Edits::Merge),
                .edits = Edits::Merge,
                .holdsBack = true},
               files);
  std::vector<PartDifference> differences;
  for (const Named& named : selected) {
    if (const LockedPlugin* newest = target.find(named.plugin->id)) {
      append(differences, UpstreamComparison(workspace, named, *newest, files).run());
    }
  }
  return differences;
}

}  // namespace skills

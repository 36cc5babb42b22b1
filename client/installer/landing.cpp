#include "client/installer/landing.hpp"

#include <array>

#include "client/installer/plan/survey.hpp"
#include "client/settings/editor.hpp"
#include "support/collections.hpp"
#include "support/files/file_moves.hpp"

namespace skills {

Landing::Landing(ScopeContext& context, Survey& survey, Plan& plan)
    : context_(context),
      survey_(survey),
      plan_(plan),
      layout_(std::make_shared<Layout>(context, plan.records)) {
  for (std::size_t index = 0; index < plan.steps.size(); ++index) {
    steps_[plan.steps[index].path.string()] = index;
  }
}

Step* Landing::stepAt(const Path& real) const {
  const auto found = steps_.find(real.string());
  return found == steps_.end() ? nullptr : &plan_.steps[found->second];
}

void Landing::addStep(Step step) {
  steps_[step.path.string()] = plan_.steps.size();
  plan_.steps.push_back(std::move(step));
}

std::vector<LandedPlace> Landing::placesOf(const Installation& plugin, const Placement& placement) {
  using Condition = PlaceFinding::Condition;
  std::vector<LandedPlace> places;
  const Located item = layout_->locate(plugin, placement);
  for (const Place& place : item.places) {
    const Step* step = stepAt(place.real);
    if (place.parked || (step != nullptr && step->kind == StepKind::Removal)) {
      continue;
    }
    if (step != nullptr && step->kind != StepKind::Link) {
      const bool isPristine = step->files && step->carried.empty() && treeDigest(*step->files) == item.digest;
      places.push_back({place.real, true, isPristine});
      continue;
    }
    if (step != nullptr) {
      if (item.liveFolder) {
        places.push_back({realPath(*item.liveFolder), true, false, true});
      }
      continue;
    }
    const PlaceFinding found = survey_.examine(item, place);
    if (found.condition == Condition::Alias && item.liveFolder) {
      places.push_back({realPath(place.real), false, false, true});
    } else if (contains(std::array{Condition::Intact, Condition::Reformatted, Condition::Outdated,
                                   Condition::Edited},
                        found.condition)) {
      const auto inner = steps_.lower_bound(place.real.string() + "/");
      const bool isWritten = inner != steps_.end() && isWithin(inner->first, place.real);
      const bool isAsShipped =
          found.condition == Condition::Intact || found.condition == Condition::Reformatted;
      places.push_back({found.content->path, isWritten,
                        isAsShipped && !isWritten && found.content->locals.empty(), found.isLink()});
    }
  }
  return places;
}

std::vector<Path> Landing::pathsOf(const Installation& plugin) {
  std::vector<Path> paths;
  for (const Located& item : layout_->locate(plugin)) {
    for (const Place& place : item.places) {
      if (!plan_.records.isMarked(PathMark::OwnSource, place.real) && exists(place.real)) {
        paths.push_back(place.real);
      }
    }
  }
  return paths;
}

void Landing::readInto(FileTree& files, const Path& path, const RelativePath& name,
                       const Filter& wanted) const {
  const FileKind kind = kindIfReachable(path);
  if (kind == FileKind::File) {
    const auto listed = name.empty() ? RelativePath::parse(path.fileName()) : name;
    if (listed && wanted(*listed)) {
      files[*listed] = {context_.spool.addFile(path), statusOfTarget(path).executable()};
    }
    return;
  }
  // Links can lead in a circle, so below the top only those that an agent would need are followed.
  const bool isEntered = name.depth() <= 2 || statusOf(path).kind == FileKind::Folder;
  if (kind != FileKind::Folder || !isEntered ||
      contains(std::array{".git", "node_modules", ".venv"}, name.fileName())) {
    return;
  }
  for (const FolderEntry& entry : listFolderIfReadable(path)) {
    if (const auto inner = RelativePath::parse(name.empty() ? entry.name : name.text() + "/" + entry.name)) {
      readInto(files, path / entry.name, *inner, wanted);
    }
  }
}

FileTree Landing::filesAt(const Path& real, const Filter& wanted) const {
  FileTree files;
  const auto take = [&](const Path& path, const RelativePath& name) {
    const Step* step = stepAt(path);
    if (step == nullptr || step->kind == StepKind::Copy) {
      readInto(files, step == nullptr ? path : step->origin,
               name.empty() && step != nullptr && kindIfReachable(step->origin) == FileKind::File
                   ? RelativePath::require(path.fileName())
                   : name,
               wanted);
    } else if (step->files) {
      for (const auto& [inner, file] : *step->files) {
        const RelativePath listed = name.empty() || step->kind == StepKind::Folder ? name / inner : name;
        if (wanted(listed)) {
          files[listed] = file;
        }
      }
    }
    if (step != nullptr) {
      for (const auto& [inner, from] : step->carried) {
        if (const auto listed = RelativePath::parse(inner)) {
          readInto(files, from, name / *listed, wanted);
        }
      }
    }
  };
  take(real, {});
  for (auto inner = steps_.lower_bound(real.string() + "/");
       inner != steps_.end() && isWithin(inner->first, real); ++inner) {
    const RelativePath name = RelativePath::require(Path(inner->first).relativeTo(real).string());
    std::erase_if(files, [&](const auto& file) { return file.first.isWithin(name); });
    take(inner->first, name);
  }
  return files;
}

bool Landing::exists(const Path& real) const {
  for (Path folder = real; folder.isBelowRoot(); folder = folder.parent()) {
    if (const Step* step = stepAt(folder); step != nullptr && folder == real) {
      return step->kind != StepKind::Removal;
    } else if (step != nullptr) {
      const std::string name = real.relativeTo(folder).string();
      return !filesAt(folder, [&](const RelativePath& path) { return path.text() == name; }).empty();
    }
  }
  return statusOf(real).exists();
}

bool Landing::writes(const Path& file) const {
  return stepAt(resolveLinks(file)) != nullptr;
}

std::optional<std::string> Landing::textOf(const Path& file) const {
  const Step* step = stepAt(resolveLinks(file));
  if (step == nullptr || step->kind == StepKind::Copy) {
    return readFileIfExists(step == nullptr ? file : step->origin);
  }
  if (step->kind == StepKind::Settings) {
    return applyKeyChanges(readFileIfExists(file), step->keys);
  }
  return step->files ? std::optional(step->files->begin()->second.content.bytes()) : std::nullopt;
}

void Landing::replace(const Path& real, const RelativePath& file,
                      const std::optional<TreeFile>& replacement) {
  const Path path = file.empty() ? real : real / file.text();
  plan_.changesAnything = true;
  Step* step = stepAt(real);
  if (step == nullptr) {
    Step single{.kind = replacement ? StepKind::File : StepKind::Removal,
                .path = path,
                .before = occupantOf(survey_.scan(path))};
    single.before.isUserWork = true;
    if (replacement) {
      single.files =
          std::make_shared<const FileTree>(FileTree{{RelativePath::require(path.fileName()), *replacement}});
    }
    addStep(std::move(single));
    return;
  }
  FileTree files = *step->files;
  const RelativePath name = file.empty() ? files.begin()->first : file;
  files.erase(name);
  if (replacement) {
    files[name] = *replacement;
  }
  step->kind = files.empty() ? StepKind::Removal : step->kind;
  step->files = std::make_shared<const FileTree>(std::move(files));
  step->before.isUserWork =
      step->before.isUserWork || (step->before.kind != FileKind::Missing && !step->before.version);
  std::erase_if(step->carried, [&](const auto& entry) {
    if (!isWithin(path, real / entry.first)) {
      return false;
    }
    for (Step& former : plan_.steps) {
      if (std::erase(former.before.handedOn, entry.second.relativeTo(former.path).string()) > 0) {
        former.before.isUserWork = true;
      }
    }
    return true;
  });
}

void Landing::addUsersSetting(const Setting& setting) {
  const std::optional<std::string> text = textOf(setting.file);
  if (findSetting(text, setting) != SettingPresence::Absent) {
    return;
  }
  const Path real = resolveLinks(setting.file);
  requireInsideProject(context_, setting.file, real, plan_.force, plan_.records);
  if (stepAt(real) == nullptr) {
    addStep({.kind = StepKind::Settings, .path = real});
  }
  stepAt(real)->keys.push_back({setting, std::nullopt, setting.value, putSetting(text, setting).note});
  plan_.changesAnything = true;
}

bool Landing::setOwnFile(const Path& file, const std::optional<std::string>& content) {
  const Path real = resolveLinks(file);
  if (stepAt(real) != nullptr || readFileIfExists(real) == content) {
    return false;
  }
  Step step{.kind = content ? StepKind::Document : StepKind::Removal,
            .path = real,
            .before = {.kind = statusOf(real).kind, .stamp = stampOf(real)}};
  if (content) {
    step.files = std::make_shared<const FileTree>(FileTree{{RelativePath(), {Blob(*content)}}});
  }
  addStep(std::move(step));
  return true;
}

}  // namespace skills

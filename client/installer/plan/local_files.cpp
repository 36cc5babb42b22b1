#include <algorithm>
#include <tuple>

#include "client/installer/plan/planning.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

Path entryOf(const Path& copy, const std::string& name) {
  return name.empty() ? copy : copy / name;
}

std::string nameWithin(const Path& entry, const Path& copy) {
  return entry == copy ? std::string() : entry.relativeTo(copy).string();
}

/// Empty if the copy that holds it ends. Of several moves, the one that names it most closely counts, and
/// then the one that takes it least far, which keeps it with its agent.
Path nextPlaceOf(const Path& entry, const std::vector<FolderMove>& moves) {
  const auto rank = [](const FolderMove& move) {
    const auto from = move.from.parts();
    const auto to = move.to.parts();
    return std::tuple(from.size(), !move.to.empty(), std::ranges::mismatch(from, to).in1 - from.begin());
  };
  const FolderMove* best = nullptr;
  for (const FolderMove& move : moves) {
    if (isWithin(entry, move.from) && (best == nullptr || rank(move) > rank(*best))) {
      best = &move;
    }
  }
  if (best == nullptr) {
    return entry;
  }
  return best->to.empty() ? Path() : entryOf(best->to, nameWithin(entry, best->from));
}

bool writesFolder(const Step& step) {
  return step.kind == StepKind::Folder ||
         (step.kind == StepKind::Copy && statusOf(step.origin).kind == FileKind::Folder);
}

/// The step that writes `place`, or the folder that it lies in.
Step* heirAt(const Path& place, Plan& plan) {
  return findIf(plan.steps, [&](const Step& step) {
    return !place.empty() && isWithin(place, step.path) &&
           (writesFolder(step) ||
            (place == step.path && (step.kind == StepKind::File || step.kind == StepKind::Copy)));
  });
}

/// Two copies can go on in one, so an undo must know which of them had the entry.
void noteMove(const Path& entry, const Path& place, Plan& plan) {
  if (std::ranges::count_if(plan.moves, [&](const FolderMove& move) {
        return !move.to.empty() && isWithin(place, move.to);
      }) > 1) {
    plan.moves.push_back({entry, place});
  }
}

bool handOn(const Path& entry, Plan& plan) {
  const Path place = nextPlaceOf(entry, plan.moves);
  Step* heir = heirAt(place, plan);
  if (heir == nullptr || heir->path == place) {
    return false;
  }
  const std::string name = nameWithin(place, heir->path);
  const bool isTaken =
      heir->files ? collidesWith(*heir->files, name) : statusOf(heir->origin / name).exists();
  if (isTaken || !heir->carried.emplace(name, entry).second) {
    return false;
  }
  noteMove(entry, place, plan);
  return true;
}

void handOnModes(const Path& copy, const PrivateModes& modes, Plan& plan) {
  const auto give = [&](const Path& entry, std::uint32_t mode) {
    const Path place = nextPlaceOf(entry, plan.moves);
    Step* heir = heirAt(place, plan);
    if (heir != nullptr) {
      heir->modes[nameWithin(place, heir->path)] = mode;
    }
    return heir;
  };
  // A folder comes before what it holds, so an entry's own mode has the last word.
  for (const auto& [name, mode] : modes) {
    const Path entry = entryOf(copy, name);
    const Step* heir = give(entry, mode);
    for (const FolderMove& move : plan.moves) {
      if (isWithin(move.from, entry) && (move.to == copy || heir != heirAt(move.to, plan))) {
        give(move.from, mode);  // It leaves the folder that kept it private.
      }
    }
  }
}

bool isCache(const LocalEntry& local) {
  return local.files == 0 || contains(std::array{"__pycache__", ".pytest_cache", ".venv", "node_modules"},
                                      Path(local.name).fileName());
}

/// Turns a step that copies its origin into one that writes the same files, which can then be changed.
void readOrigin(Survey& survey, Step& step) {
  const PlaceScan& origin = survey.scan(step.origin);
  if (origin.failure) {
    throw Error(*origin.failure);
  }
  step.kind = origin.kind == FileKind::Folder ? StepKind::Folder : StepKind::File;
  step.files = std::make_shared<const FileTree>(survey.filesOf(origin));
  step.modes.insert(origin.modes.begin(), origin.modes.end());
  for (const std::string& name : origin.otherEntries) {
    step.carried.emplace(name, step.origin / name);
  }
  for (const LocalEntry& local : origin.locals) {
    step.carried.emplace(local.name, step.origin / local.name);
  }
  step.origin = Path();
}

/// Merges one file into what `heir` writes at `place`.
TreeMerge mergeInto(Step& heir, const Path& place, const TreeFile* base, const TreeFile& edited,
                    const ConflictRule& rule) {
  const bool isAlone = heir.kind == StepKind::File;
  const RelativePath name = RelativePath::require(isAlone ? place.fileName() : nameWithin(place, heir.path));
  TreeMerge merge = mergeTrees(base == nullptr ? FileTree() : FileTree{{name, *base}}, {{name, edited}},
                               isAlone ? FileTree{{name, heir.files->begin()->second}} : *heir.files,
                               isAlone ? place.parent() : heir.path, rule);
  if (merge.conflicts.empty()) {
    heir.files = std::make_shared<const FileTree>(std::move(merge.files));
  }
  return merge;
}

}  // namespace

TreeMerge keepPrivateEdits(Survey& survey, Plan& plan, const Place& place, const PlaceScan& copy,
                           const PrivateEdits& edits, const ConflictRule& rule) {
  TreeMerge result;
  Step* step = edits.edited.empty()
                   ? nullptr
                   : findIf(plan.steps, [&](const Step& each) { return each.path == place.real; });
  if (step == nullptr) {
    return result;
  }
  bool keepsAll = true;
  for (const auto& [path, file] : edits.edited) {
    const std::string name = copy.kind == FileKind::Folder ? path.text() : std::string();
    const Path next = nextPlaceOf(entryOf(place.real, name), plan.moves);
    Step* heir = heirAt(next, plan);
    if (heir == nullptr || (heir->path == next && writesFolder(*heir)) ||
        (heir->kind == StepKind::Copy && statusOf(heir->origin).kind == FileKind::Link)) {
      keepsAll = false;
      continue;
    }
    if (heir->kind == StepKind::Copy) {
      readOrigin(survey, *heir);
    }
    TreeMerge merge = mergeInto(*heir, next, findFile(edits.base, path.text()), file, rule);
    for (EditConflict& conflict : merge.conflicts) {
      conflict.path = entryOf(place.path, name);
    }
    append(result.conflicts, merge.conflicts);
    append(result.marked, merge.marked);
    noteMove(entryOf(place.real, name), next, plan);
  }
  // The place may be a link of the user's, and the modes those of what it leads to.
  step->before.modes = copy.modes;
  step->before.version.reset();
  if (!keepsAll && !step->before.isUserWork) {
    plan.occupied.push_back({place.path, "was edited"});
  }
  step->before.isUserWork = true;
  return result;
}

void keepLocalFiles(Survey& survey, Plan& plan) {
  for (Step& step : plan.steps) {
    handOnModes(step.path, step.before.modes, plan);
    if (step.before.kind != FileKind::Folder) {
      continue;
    }
    for (const LocalEntry& local : survey.scan(step.path).locals) {
      if (handOn(step.path / local.name, plan)) {
        step.before.handedOn.push_back(local.name);
      } else if (local.files > 0 && !step.before.isUserWork) {
        step.before.isUserWork = true;
        plan.occupied.push_back(
            {.path = step.path,
             .reason = "has files of its own",
             .holdsOnlyCaches = std::ranges::all_of(survey.scan(step.path).locals, isCache)});
      }
    }
  }
}

}  // namespace skills

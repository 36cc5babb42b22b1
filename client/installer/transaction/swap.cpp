#include "client/installer/plan/place_scan.hpp"
#include "client/installer/transaction/transaction.hpp"
#include "client/settings/editor.hpp"
#include "support/files/file_moves.hpp"

namespace skills {
namespace {

Path besideSlot(const JournalStep& step, const char* suffix) {
  return step.slot.string() + suffix;
}

Path asideOf(const JournalStep& step) {
  return besideSlot(step, ".old");
}

bool holdsStagedEntry(const FileStatus& slot, const JournalStep& step) {
  return slot.exists() && slot.inode == step.stagedInode;
}

/// Where a folder cannot be renamed, a whole copy of it is made before any of it is removed.
void finishMovingByCopy(const JournalStep& step) {
  if (const Path copy = besideSlot(step, ".copy"); statusOf(copy).exists()) {
    removeTree(step.path / "SKILL.md");  // First, so that no agent loads a part of the skill.
    removeTree(step.path);
    renamePath(copy, asideOf(step));
  }
}

void moveAside(const JournalStep& step) {
  if (statusOf(asideOf(step)).exists() || !statusOf(step.path).exists() ||
      renameInPlace(step.path, asideOf(step))) {
    return;
  }
  const Path partial = besideSlot(step, ".partial");
  removeTree(partial);
  copyEntry(step.path, partial);
  syncFilesystem(step.slot.parent());
  renamePath(partial, besideSlot(step, ".copy"));
  finishMovingByCopy(step);
}

/// The program that owns a settings file may have rewritten it since the step was staged.
void restageSettings(const JournalStep& step) {
  const FileStatus present = statusOf(step.path);
  if (statusOf(asideOf(step)).exists() ||
      (present.exists() ? stampOf(step.path) == step.before.stamp : step.before.kind == FileKind::Missing)) {
    return;
  }
  const std::string text = applyKeyChanges(readFileIfExists(step.path), step.keys).value_or("");
  File slot = File::openToAppend(step.slot);
  slot.truncate(0);
  slot.write(text);
  slot.sync();
}

/// Where it cannot be renamed, it is copied, and the step that removes it does the rest.
void moveIn(const JournalStep& step) {
  if (!holdsStagedEntry(statusOf(step.movedFrom), step) || statusOf(step.path).exists() ||
      renameInPlace(step.movedFrom, step.path)) {
    return;
  }
  removeTree(step.slot);
  createFolders(besideSlot(step, ".copied"));
  copyEntry(step.movedFrom, step.slot);
  syncFilesystem(step.slot.parent());
  renameIfAbsent(step.slot, step.path);
}

void moveBack(const JournalStep& step) {
  const FileStatus moved = statusOf(step.path);
  if (moved.exists() && statusOf(besideSlot(step, ".copied")).exists()) {
    renameIfAbsent(step.path, step.slot);
  } else if (holdsStagedEntry(moved, step)) {
    renamePath(step.path, step.movedFrom);
  }
}

}  // namespace

bool isStillStaged(const JournalStep& step) {
  return holdsStagedEntry(statusOf(step.slot), step);
}

void swapIn(const JournalStep& step) {
  if (!step.movedFrom.empty()) {
    moveIn(step);
    return;
  }
  if (step.before.kind == FileKind::Folder) {
    finishMovingByCopy(step);
  }
  if (step.kind == StepKind::Removal) {
    // After a crash, `git clean` or a new clone may have taken the staging folder.
    if (statusOf(step.slot.parent()).exists()) {
      moveAside(step);
    }
    return;
  }
  if (!isStillStaged(step)) {
    return;
  }
  if (step.kind == StepKind::Settings) {
    restageSettings(step);
    // With no settings left, the file goes unless it was the user's before.
    if (statusOf(step.slot).size == 0 && !applyKeyChanges(readFileIfExists(step.path), step.keys)) {
      moveAside(step);
      return;
    }
  }
  if (renameIfAbsent(step.slot, step.path)) {
    return;
  }
  if (statusOf(asideOf(step)).exists() || !exchangePaths(step.slot, step.path)) {
    moveAside(step);
    // This fails only if the user filled the gap that a crash left. Their entry then stays.
    renameIfAbsent(step.slot, step.path);
  }
}

void swapOut(const JournalStep& step) {
  if (!step.movedFrom.empty()) {
    moveBack(step);
    return;
  }
  finishMovingByCopy(step);
  if (step.kind != StepKind::Removal) {
    const FileStatus slot = statusOf(step.slot);
    if (!slot.exists()) {
      renamePath(step.path, step.slot);
    } else if (!holdsStagedEntry(slot, step)) {
      exchangePaths(step.slot, step.path);
    }
  }
  if (statusOf(asideOf(step)).exists()) {
    renamePath(asideOf(step), step.path);
  }
}

std::optional<Path> displacedBy(const JournalStep& step) {
  if (const FileStatus slot = statusOf(step.slot); slot.exists() && !holdsStagedEntry(slot, step)) {
    return step.slot;
  }
  return statusOf(asideOf(step)).exists() ? std::optional(asideOf(step)) : std::nullopt;
}

}  // namespace skills

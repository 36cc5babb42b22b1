#include "client/reconcile/admit/personal_files.hpp"

#include <fmt/format.h>

#include <set>

#include "client/parts/part_kind.hpp"
#include "client/workspace/consent/consent_store.hpp"
#include "support/collections.hpp"
#include "support/files/file_moves.hpp"
#include "support/files/files.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string patternOf(const std::string& path) {
  std::string pattern = "/";
  for (const char letter : path) {
    pattern += contains(std::string_view("\\*?[ "), letter) ? std::string{'\\', letter} : std::string{letter};
  }
  return pattern;
}

}  // namespace

Path excludeFileOf(const Scope& scope) {
  const auto git = scope.isProject() ? gitFoldersOf(scope.root) : std::nullopt;
  return git ? git->common / "info" / "exclude" : Path();
}

void keepPersonalFilesOutOfGit(const Scope& scope, const Environment& environment, Landing& landing,
                               const std::vector<const LockedPlugin*>& plugins) {
  const auto git = scope.isProject() ? gitFoldersOf(scope.root) : std::nullopt;
  if (!git) {
    return;
  }
  std::set<std::string> patterns;
  // A hooks file can be personal in one release, and only call the launcher in the next.
  std::set<std::string, std::less<>> shared;
  for (const LockedPlugin* plugin : plugins) {
    const Part* folder = plugin->files();
    if (folder == nullptr || plugin->agreedContents().empty()) {
      continue;
    }
    for (const Placement& placement : layOutParts(*plugin, {folder, 1}, scope, environment).placements) {
      const Path real = resolveLinks(placement.path);
      if (placement.loadedAs != LoadedAs::SkillOrPlugin || !isWithin(real, git->top)) {
        continue;
      }
      for (const std::string& file : plugin->outputOf(*folder).personalFiles) {
        patterns.insert(patternOf((real / file).relativeTo(git->top).string()));
      }
      if (plugin->runsHooks()) {
        shared.insert(patternOf((real / "hooks/hooks.json").relativeTo(git->top).string()));
      }
    }
  }
  // Worktrees and nested projects share the file, so each has a block of its own.
  const std::string owner =
      printableLine((git->own.relativeTo(git->common) / scope.root.relativeTo(git->top)).normal().string());
  const std::string opening = fmt::format("# skills: files that only this user agreed to ({})\n", owner);
  const std::string closing = fmt::format("# skills: end ({})\n", owner);
  const Path file = excludeFileOf(scope);
  const std::optional<std::string> before = readFileIfExists(file);
  std::string text = before.value_or("");
  std::size_t start = text.find(opening);
  const std::size_t end = start == std::string::npos ? start : text.find(closing, start);
  if (end != std::string::npos) {
    for (const std::string_view line : splitLines(std::string_view(text).substr(start, end - start))) {
      if (line.starts_with('/') && !shared.contains(line) &&
          landing.exists(git->top / replaceAll(line.substr(1), "\\", ""))) {
        patterns.emplace(line);
      }
    }
    text.erase(start, end + closing.size() - start);
  } else if (patterns.empty()) {
    return;
  } else {
    text += text.empty() || text.ends_with('\n') ? "" : "\n";
    start = text.size();
  }
  if (!patterns.empty()) {
    text.insert(start, opening + join({patterns.begin(), patterns.end()}, "\n") + "\n" + closing);
  }
  landing.setOwnFile(file, text);
}

}  // namespace skills

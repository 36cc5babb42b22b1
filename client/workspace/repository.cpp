#include "client/workspace/repository.hpp"

#include <fmt/format.h>

#include "client/agents/destinations.hpp"
#include "support/collections.hpp"
#include "support/digest.hpp"
#include "support/files/files.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Path pathHeldIn(const Path& file, std::string_view prefix) {
  const std::string text(trim(readFile(file)));
  return realPath(file.parent() / text.substr(text.starts_with(prefix) ? prefix.size() : 0));
}

std::string closingOf(const IgnoreBlock& block) {
  return block.owner.empty() ? "# skills: end" : fmt::format("# skills: end ({})", block.owner);
}

/// From its first byte to past its last line break, if the text has it.
std::optional<std::pair<std::size_t, std::size_t>> rangeOf(const IgnoreBlock& block,
                                                           const std::string& text) {
  const std::size_t start = text.find(block.opening());
  const std::size_t last = text.find(closingOf(block), start);
  if (last == std::string::npos) {
    return std::nullopt;
  }
  return std::pair(start, std::min(text.find('\n', last), text.size() - 1) + 1);
}

}  // namespace

std::optional<GitFolders> gitFoldersOf(const Path& folder) {
  const Path top = foldersUpToGitRoot(folder).back();
  const FileKind kind = statusOfTarget(top / ".git").kind;
  if (kind != FileKind::File && kind != FileKind::Folder) {
    return std::nullopt;
  }
  const Path own = kind == FileKind::File ? pathHeldIn(top / ".git", "gitdir: ") : realPath(top / ".git");
  return GitFolders{top, own, statusOf(own / "commondir").exists() ? pathHeldIn(own / "commondir", "") : own};
}

std::optional<GitFolders> gitFoldersOf(const Scope& scope) {
  return scope.isProject() ? gitFoldersOf(scope.root) : std::nullopt;
}

Path sharedLockFileOf(const Scope& scope, const Environment& environment) {
  const auto git = gitFoldersOf(scope);
  return git && statusOf(git->common / "worktrees").exists()
             ? environment.stateFolder() / "locks" / Digest::of(git->common.string()).hex().substr(0, 16)
             : Path();
}

std::optional<FileLock> lockSharedFiles(const Scope& scope, const Environment& environment,
                                        Reporter& reporter) {
  const Path file = sharedLockFileOf(scope, environment);
  if (file.empty()) {
    return std::nullopt;
  }
  return FileLock::acquire(file, FileLock::Mode::Exclusive,
                           [&] { reporter.note("waiting for a skills command in another worktree"); });
}

std::string IgnoreBlock::opening() const {
  return owner.empty() ? "# skills: " + purpose : fmt::format("# skills: {} ({})", purpose, owner);
}

std::optional<std::vector<std::string>> IgnoreBlock::linesIn(const std::string& text) const {
  const auto range = rangeOf(*this, text);
  if (!range) {
    return std::nullopt;
  }
  std::vector<std::string> lines;
  for (const std::string_view line :
       splitLines(std::string_view(text).substr(range->first, range->second - range->first))) {
    if (!line.empty() && !line.starts_with('#')) {
      lines.emplace_back(line);
    }
  }
  return lines;
}

std::string IgnoreBlock::write(std::string text, const std::vector<std::string>& lines) const {
  if (linesIn(text).value_or(std::vector<std::string>()) == lines) {
    return text;
  }
  if (!rangeOf(*this, text) && !text.empty() && !text.ends_with('\n')) {
    text += '\n';
  }
  const auto [start, end] = rangeOf(*this, text).value_or(std::pair(text.size(), text.size()));
  return text.replace(
      start, end - start,
      lines.empty() ? "" : fmt::format("{}\n{}\n{}\n", opening(), join(lines, "\n"), closingOf(*this)));
}

std::string ignorePatternOf(const Path& path, const Path& folder) {
  std::string pattern = "/";
  for (const char letter : path.relativeTo(folder).string()) {
    pattern += contains(std::string_view("\\*?[ "), letter) ? std::string{'\\', letter} : std::string{letter};
  }
  return pattern;
}

Path pathOfIgnorePattern(const std::string& pattern, const Path& folder) {
  return folder / replaceAll(pattern.substr(1), "\\", "");
}

}  // namespace skills

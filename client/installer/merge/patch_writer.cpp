#include <fmt/format.h>

#include <map>
#include <set>

#include "client/installer/merge/merge.hpp"
#include "client/installer/merge/patch.hpp"
#include "client/installer/merge/patch_names.hpp"
#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

std::string textToPatch(const TreeFile* file, const std::string& path) {
  const std::optional<std::string> text = file == nullptr ? "" : comparableText(file->content);
  if (!text || !isValidUtf8(*text)) {
    throw Error(ExitCode::Refused,
                fmt::format("{} is not UTF-8 text of at most 8 MiB, so a patch cannot hold it", path),
                "undo your change to that file, or copy the plugin into the project and add it from there");
  }
  return *text;
}

std::string hunksOfFile(const std::string& path, const TreeFile* before, const TreeFile* after) {
  if (before != nullptr && after != nullptr && before->content.digest() == after->content.digest()) {
    return {};
  }
  const std::string old = textToPatch(before, path);
  std::string hunks = unifiedHunks(old, textToPatch(after, path));
  const std::string plain = withoutCarriageReturns(old);
  if (!hunks.empty() && old != plain && old != replaceAll(plain, "\n", "\r\n")) {
    hunks.insert(hunks.find('\n'), mixedEndingsNote);
  }
  return hunks;
}

std::string patchOfFile(const std::string& oldPath, const std::string& path, const TreeFile* before,
                        const TreeFile* after) {
  const auto modeOf = [](const TreeFile* file) { return file->executable ? "100755" : "100644"; };
  const std::string oldName = quotedForPatch("a/" + oldPath);
  const std::string newName = quotedForPatch("b/" + path);
  std::string patch = fmt::format("diff --git {} {}\n", oldName, newName);
  if (before == nullptr || after == nullptr) {
    patch += fmt::format("{} file mode {}\n", before == nullptr ? "new" : "deleted",
                         modeOf(before == nullptr ? after : before));
  } else if (before->executable != after->executable) {
    patch += fmt::format("old mode {}\nnew mode {}\n", modeOf(before), modeOf(after));
  }
  if (oldPath != path) {
    patch += fmt::format("similarity index 100%\nrename from {}\nrename to {}\n", quotedForPatch(oldPath),
                         quotedForPatch(path));
  }
  const auto sideOf = [](const TreeFile* file, const std::string& name) {
    // Without a tab, the program `patch` ends a name at its first space.
    return file == nullptr ? "/dev/null" : name + (name.find(' ') == std::string::npos ? "" : "\t");
  };
  const std::string hunks = hunksOfFile(path, before, after);
  return hunks.empty() ? patch
                       : fmt::format("{}--- {}\n+++ {}\n{}", patch, sideOf(before, oldName),
                                     sideOf(after, newName), hunks);
}

/// From the new path to the old one, for each file that only moved. Such a file need not be text.
std::map<std::string, std::string> movedFiles(const FileTree& before, const FileTree& after) {
  std::multimap<Digest, std::string> removed;
  for (const auto& [path, file] : before) {
    if (!after.contains(path) && file.content.size() > 0) {
      removed.emplace(file.content.digest(), path.text());
    }
  }
  std::map<std::string, std::string> moves;
  for (const auto& [path, file] : after) {
    const Digest digest = file.content.digest();
    if (const auto same = removed.lower_bound(digest);
        !before.contains(path) && same != removed.end() && same->first == digest) {
      moves[path.text()] = same->second;
      removed.erase(same);
    }
  }
  return moves;
}

}  // namespace

std::string formatPatch(const FileTree& before, const FileTree& after) {
  const std::map<std::string, std::string> moves = movedFiles(before, after);
  std::set<std::string> movedAway;
  for (const auto& [path, oldPath] : moves) {
    movedAway.insert(oldPath);
  }
  std::string patch;
  for (const FileDifference& change : compareTrees(before, after)) {
    const std::string& oldPath = moves.contains(change.path) ? moves.at(change.path) : change.path;
    if (!movedAway.contains(change.path)) {
      patch += patchOfFile(oldPath, change.path, findFile(before, oldPath), findFile(after, change.path));
    }
  }
  return patch;
}

}  // namespace skills

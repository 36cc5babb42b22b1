#include <fmt/format.h>

#include <algorithm>

#include "client/installer/merge/merge.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::uint64_t comparableBytes = 8 << 20;
constexpr std::size_t contextLines = 3;

void printLines(std::string& patch, char sign, const std::vector<std::string_view>& lines, std::size_t begin,
                std::size_t end) {
  for (std::size_t index = begin; index < end; ++index) {
    patch += sign;
    patch += lines[index];
    if (!lines[index].ends_with('\n')) {
      patch += "\n\\ No newline at end of file\n";
    }
  }
}

std::string rangeText(std::size_t begin, std::size_t end) {
  return fmt::format("{},{}", begin == end ? begin : begin + 1, end - begin);
}

void printHunks(std::string& patch, const std::vector<DiffHunk>& hunks,
                const std::vector<std::string_view>& before, const std::vector<std::string_view>& after) {
  for (auto first = hunks.begin(); first != hunks.end();) {
    auto last = first;
    while (last + 1 != hunks.end() && (last + 1)->oldBegin - last->oldEnd <= 2 * contextLines) {
      ++last;
    }
    const std::size_t lead = std::min(contextLines, first->oldBegin);
    const std::size_t trail = std::min(contextLines, before.size() - last->oldEnd);
    std::size_t position = first->oldBegin - lead;
    patch += fmt::format("@@ -{} +{} @@\n", rangeText(position, last->oldEnd + trail),
                         rangeText(first->newBegin - lead, last->newEnd + trail));
    for (; first <= last; ++first) {
      printLines(patch, ' ', before, position, first->oldBegin);
      printLines(patch, '-', before, first->oldBegin, first->oldEnd);
      printLines(patch, '+', after, first->newBegin, first->newEnd);
      position = first->oldEnd;
    }
    printLines(patch, ' ', before, position, position + trail);
  }
}

void printFile(std::string& patch, const std::string& path, const TreeFile* before, const TreeFile* after) {
  if (after != nullptr && after->executable != (before != nullptr && before->executable)) {
    patch += fmt::format("{} is {} executable\n", path, after->executable ? "now" : "no longer");
  }
  if (before != nullptr && after != nullptr && before->content.digest() == after->content.digest()) {
    return;
  }
  const std::string oldName = before != nullptr ? "a/" + path : "/dev/null";
  const std::string newName = after != nullptr ? "b/" + path : "/dev/null";
  const std::optional<std::string> oldText = comparableText(before != nullptr ? before->content : Blob());
  const std::optional<std::string> newText = comparableText(after != nullptr ? after->content : Blob());
  if (!oldText || !newText) {
    patch += fmt::format("Binary files {} and {} differ\n", oldName, newName);
    return;
  }
  patch += fmt::format("--- {}\n+++ {}\n{}", oldName, newName,
                       unifiedHunks(withoutCarriageReturns(*oldText), *newText));
}

}  // namespace

std::vector<std::string_view> linesWithBreaks(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    lines.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return lines;
}

std::optional<std::string> comparableText(const Blob& content) {
  if (content.size() > comparableBytes) {
    return std::nullopt;
  }
  std::string text = content.bytes();
  return text.find('\0') == std::string::npos ? std::optional(std::move(text)) : std::nullopt;
}

std::string withoutCarriageReturns(std::string_view text) {
  return replaceAll(text, "\r\n", "\n");
}

std::string_view usualLineEnding(std::string_view text) {
  const std::size_t withReturn = text.size() - withoutCarriageReturns(text).size();
  return 2 * withReturn > static_cast<std::size_t>(std::ranges::count(text, '\n')) ? "\r\n" : "\n";
}

TreeFile withLineEndings(TreeFile file, std::string_view ending) {
  const std::optional<std::string> text = comparableText(file.content);
  if (text && (ending != "\n" || text->find('\r') != std::string::npos)) {
    file.content = Blob(replaceAll(withoutCarriageReturns(*text), "\n", ending));
  }
  return file;
}

Digest digestWithLineEndings(const FileTree& files, std::string_view ending) {
  TreeHasher hasher;
  for (const auto& [path, file] : files) {
    hasher.add(path, file.executable, withLineEndings(file, ending).content.digest());
  }
  return hasher.finish();
}

bool sameButForLineEndings(const TreeFile& left, const TreeFile& right) {
  if (left == right || left.executable != right.executable) {
    return left == right;
  }
  const std::optional<std::string> leftText = comparableText(left.content);
  const std::optional<std::string> rightText = comparableText(right.content);
  return leftText && rightText && withoutCarriageReturns(*leftText) == withoutCarriageReturns(*rightText);
}

std::vector<FileDifference> compareTrees(const FileTree& before, const FileTree& after) {
  std::vector<FileDifference> differences;
  for (const auto& [path, file] : before) {
    const auto other = after.find(path);
    if (other == after.end()) {
      differences.push_back({path.text(), FileDifference::Kind::Removed});
    } else if (!sameButForLineEndings(file, other->second)) {
      differences.push_back({path.text(), FileDifference::Kind::Changed});
    }
  }
  for (const auto& [path, file] : after) {
    if (!before.contains(path)) {
      differences.push_back({path.text(), FileDifference::Kind::Added});
    }
  }
  std::ranges::sort(differences, {}, &FileDifference::path);
  return differences;
}

std::string unifiedHunks(std::string_view before, std::string_view after) {
  const std::string plainBefore = withoutCarriageReturns(before);
  const std::string plainAfter = withoutCarriageReturns(after);
  const std::string endedAfter = replaceAll(plainAfter, "\n", usualLineEnding(before));
  std::string hunks;
  printHunks(hunks, diffLines(linesWithBreaks(plainBefore), linesWithBreaks(plainAfter)),
             linesWithBreaks(before), linesWithBreaks(endedAfter));
  return hunks;
}

std::string unifiedDiff(const FileTree& before, const FileTree& after, std::string_view folder) {
  std::string patch;
  for (const FileDifference& difference : compareTrees(before, after)) {
    printFile(patch, folder.empty() ? difference.path : fmt::format("{}/{}", folder, difference.path),
              findFile(before, difference.path), findFile(after, difference.path));
  }
  return patch;
}

}  // namespace skills

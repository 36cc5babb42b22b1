#include "client/installer/merge/patch.hpp"

#include <algorithm>
#include <utility>

#include "client/installer/merge/merge.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// The place from `earliest` on that is nearest to where the hunk expects to be.
std::optional<std::size_t> placeOfHunk(const PatchHunk& hunk, const std::vector<std::string_view>& lines,
                                       std::size_t earliest) {
  std::vector<std::string_view> expected;
  for (const PatchLine& line : hunk.lines) {
    if (line.sign != '+') {
      expected.emplace_back(line.text);
    }
  }
  // With no line of context on a side, the hunk belongs at that end of the file.
  const bool isAtStart = hunk.start == 0 && !hunk.lines.empty() && hunk.lines.front().sign != ' ';
  const bool isAtEnd = !hunk.lines.empty() && hunk.lines.back().sign != ' ';
  const auto distanceOf = [&](std::size_t place) {
    return std::max(place, hunk.start) - std::min(place, hunk.start);
  };
  std::optional<std::size_t> best;
  for (std::size_t place = earliest; place + expected.size() <= lines.size(); ++place) {
    if (best && distanceOf(place) >= distanceOf(*best)) {
      break;
    }
    if ((!isAtStart || place == 0) && (!isAtEnd || place + expected.size() == lines.size()) &&
        std::equal(expected.begin(), expected.end(), lines.begin() + static_cast<std::ptrdiff_t>(place))) {
      best = place;
    }
  }
  return best;
}

/// Lines that stay keep their endings, and new ones get `ending`.
std::optional<std::string> withHunks(std::string_view text, const std::vector<PatchHunk>& hunks,
                                     std::string_view ending) {
  const std::string plainText = withoutCarriageReturns(text);
  const std::vector<std::string_view> plainLines = linesWithBreaks(plainText);
  const std::vector<std::string_view> lines = linesWithBreaks(text);
  std::string result;
  std::size_t copied = 0;
  const auto copyUpTo = [&](std::size_t end) {
    for (; copied < end; ++copied) {
      result += lines[copied];
    }
  };
  for (const PatchHunk& hunk : hunks) {
    const auto place = placeOfHunk(hunk, plainLines, copied);
    if (!place) {
      return std::nullopt;
    }
    copyUpTo(*place);
    for (const PatchLine& line : hunk.lines) {
      if (line.sign == '+') {
        result += replaceAll(line.text, "\n", ending);
      } else if (line.sign == '-') {
        ++copied;
      } else {
        copyUpTo(copied + 1);
      }
    }
  }
  copyUpTo(lines.size());
  return result;
}

}  // namespace

std::optional<TreeFile> FilePatch::resultOf(TreeFile file) const {
  file.executable = executable.value_or(file.executable);
  if (rounds.empty()) {
    return file;
  }
  std::optional<std::string> text = comparableText(file.content);
  if (text && !keepsMixedEndings && text->find("\r\n") != std::string::npos) {
    text = replaceAll(withoutCarriageReturns(*text), "\n", "\r\n");
  }
  const std::string_view ending = text ? usualLineEnding(*text) : "";
  for (const std::vector<PatchHunk>& hunks : rounds) {
    text = text ? withHunks(*text, hunks, ending) : std::nullopt;
  }
  return text ? std::optional(TreeFile{Blob(std::move(*text)), file.executable}) : std::nullopt;
}

std::optional<TreeFile> FilePatch::originOf(TreeFile result) const {
  FilePatch back = *this;
  back.executable = executable ? std::optional(!*executable) : std::nullopt;
  std::ranges::reverse(back.rounds);
  for (std::vector<PatchHunk>& hunks : back.rounds) {
    for (PatchHunk& hunk : hunks) {
      for (PatchLine& line : hunk.lines) {
        line.sign = line.sign == '+' ? '-' : line.sign == '-' ? '+' : ' ';
      }
    }
  }
  return back.resultOf(std::move(result));
}

bool FilePatch::applyTo(FileTree& files) const {
  if (files.contains(path) == isAdded || (origin && !files.contains(*origin))) {
    return false;
  }
  std::optional<TreeFile> file = resultOf(origin ? files.at(*origin) : TreeFile());
  if (!file || isDeleted) {
    return file && file->content.size() == 0 && files.erase(path) > 0;
  }
  files[path] = std::move(*file);
  return true;
}

Digest digestOfPatch(std::string_view text) {
  return Digest::of(withoutCarriageReturns(text));
}

}  // namespace skills

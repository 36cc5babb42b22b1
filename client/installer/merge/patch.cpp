#include "client/installer/merge/patch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "client/installer/merge/merge.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

class PatchParser {
 public:
  PatchParser(std::string_view text, const std::string& name) : lines_(split(text, '\n')), name_(name) {
    if (lines_.back().empty()) {
      lines_.pop_back();
    }
  }

  Patch run() {
    Patch patch;
    for (; next_ < lines_.size() && !startsFile(); ++next_) {
      requireNoMarker();
      patch.preamble.append(line()).push_back('\n');
    }
    while (next_ < lines_.size()) {
      if (startsFile()) {
        FilePatch file = readFilePatch();
        if (contains(mapped(patch.files, &FilePatch::path), file.path)) {
          fail(fmt::format("it changes {} twice", file.path.text()));
        }
        patch.files.push_back(std::move(file));
      } else if (trim(line()).empty()) {
        ++next_;
      } else {
        requireNoMarker();
        fail("this line belongs to no hunk, so the numbers after the last @@ may be wrong");
      }
    }
    if (patch.files.empty()) {
      next_ = 0;
      fail("it is no unified diff, or changes no file");
    }
    return patch;
  }

 private:
  std::string_view line(std::size_t ahead = 0) const {
    return next_ + ahead < lines_.size() ? lines_[next_ + ahead] : std::string_view();
  }
  bool namesBothSides() const { return line().starts_with("--- ") && line(1).starts_with("+++ "); }
  bool startsFile() const { return line().starts_with("diff --git ") || namesBothSides(); }

  [[noreturn]] void fail(const std::string& problem) const {
    throw Error(ExitCode::Refused, fmt::format("{}:{}: {}", name_, next_ + 1, problem),
                "correct the file, then run `skills install`; `skills patch NAME --remove` drops the patch");
  }

  void requireNoMarker() const {
    if (line().starts_with("<<<<<<<")) {
      fail("it has merge markers; keep one side");
    }
  }

  /// Empty for /dev/null.
  std::optional<RelativePath> pathIn(std::string_view text) const {
    text = text.substr(0, text.find('\t'));
    if (text == "/dev/null") {
      return std::nullopt;
    }
    if (!text.starts_with("a/") && !text.starts_with("b/")) {
      fail("a path must start with a/ or b/, and have no quotes");
    }
    auto path = RelativePath::parse(text.substr(2));
    if (!path || path->empty() || contains(split(lowerAscii(path->text()), '/'), ".git")) {
      fail(fmt::format("the path {} leaves the plugin's files", printableLine(text.substr(2))));
    }
    return path;
  }

  void readGitHeader(FilePatch& file) {
    // Its two paths are the same, whatever spaces they hold.
    const std::string_view paths = line().substr(std::string_view("diff --git ").size());
    const std::string_view first = paths.substr(0, paths.size() / 2);
    if (first.size() < 2 || paths.substr(first.size()) != fmt::format(" b/{}", first.substr(2))) {
      fail("a patch cannot rename a file, and its paths have no quotes");
    }
    file.path = pathIn(first).value_or(RelativePath());
    for (++next_; next_ < lines_.size() && !startsFile() && !trim(line()).empty(); ++next_) {
      const std::string_view header = trim(line());
      if (header.starts_with("index ")) {
        continue;
      }
      requireNoMarker();
      if (!header.ends_with(" mode 100644") && !header.ends_with(" mode 100755")) {
        fail("a patch can only change, add and delete text files");
      }
      file.isAdded = file.isAdded || header.starts_with("new file ");
      file.isDeleted = file.isDeleted || header.starts_with("deleted file ");
      if (header.starts_with("new ")) {
        file.executable = header.ends_with("755");
      }
    }
  }

  FilePatch readFilePatch() {
    FilePatch file;
    if (!namesBothSides()) {
      readGitHeader(file);
    }
    if (namesBothSides()) {
      const auto before = pathIn(line().substr(4));
      const auto after = pathIn(line(1).substr(4));
      file.path = file.path.empty() ? before.value_or(after.value_or(RelativePath())) : file.path;
      if (file.path.empty() || before.value_or(file.path) != file.path ||
          after.value_or(file.path) != file.path) {
        fail("a patch cannot rename a file");
      }
      file.isAdded = !before;
      file.isDeleted = !after;
      next_ += 2;
    }
    while (line().starts_with("@@ -")) {
      file.hunks.push_back(readHunk());
    }
    return file;
  }

  /// "-12,3" as its first line and its length.
  std::pair<std::size_t, std::size_t> rangeIn(std::string_view word) const {
    const auto numbers = split(word.substr(std::min<std::size_t>(1, word.size())), ',');
    const auto first = parseUnsigned(numbers.front());
    const auto length = numbers.size() == 1 ? std::optional<std::uint64_t>(1) : parseUnsigned(numbers.back());
    if (!first || !length) {
      fail("a hunk must start as in @@ -12,3 +12,4 @@");
    }
    return {*first, *length};
  }

  PatchHunk readHunk() {
    const auto words = split(line(), ' ');
    const auto [first, oldLength] = rangeIn(words.at(1));
    const std::size_t newLength = rangeIn(words.size() > 2 ? words[2] : "").second;
    PatchHunk hunk{.start = oldLength == 0 || first == 0 ? first : first - 1};
    hunk.isAtStart = hunk.start == 0 && !line(1).starts_with(' ') && !line(1).empty();
    for (++next_; hunk.before.size() < oldLength || hunk.after.size() < newLength; ++next_) {
      // Editors trim the space from an empty line of context.
      const char sign = line().empty() ? ' ' : line().front();
      requireNoMarker();
      if (next_ >= lines_.size() || (sign != ' ' && sign != '-' && sign != '+')) {
        fail("the hunk is shorter than the numbers after its @@ say");
      }
      std::string text(line().substr(line().empty() ? 0 : 1));
      if (line(1).starts_with('\\')) {
        ++next_;
      } else {
        text += '\n';
      }
      if (sign != '+') {
        hunk.before.push_back(text);
      }
      if (sign != '-') {
        hunk.after.push_back(text);
      }
      hunk.isAtEnd = sign != ' ';
    }
    return hunk;
  }

  std::vector<std::string_view> lines_;
  const std::string& name_;
  std::size_t next_ = 0;
};

/// The place from `earliest` on that is nearest to where the hunk expects to be.
std::optional<std::size_t> placeOfHunk(const PatchHunk& hunk, const std::vector<std::string_view>& lines,
                                       std::size_t earliest) {
  const auto distanceOf = [&](std::size_t place) {
    return std::max(place, hunk.start) - std::min(place, hunk.start);
  };
  std::optional<std::size_t> best;
  for (std::size_t place = earliest; place + hunk.before.size() <= lines.size(); ++place) {
    if (best && distanceOf(place) >= distanceOf(*best)) {
      break;
    }
    if ((!hunk.isAtStart || place == 0) && (!hunk.isAtEnd || place + hunk.before.size() == lines.size()) &&
        std::equal(hunk.before.begin(), hunk.before.end(),
                   lines.begin() + static_cast<std::ptrdiff_t>(place))) {
      best = place;
    }
  }
  return best;
}

std::optional<std::string> withHunks(std::string_view text, const std::vector<PatchHunk>& hunks) {
  const std::vector<std::string_view> lines = linesWithBreaks(text);
  std::string result;
  std::size_t copied = 0;
  const auto copyUpTo = [&](std::size_t end) {
    for (; copied < end; ++copied) {
      result += lines[copied];
    }
  };
  for (const PatchHunk& hunk : hunks) {
    const auto place = placeOfHunk(hunk, lines, copied);
    if (!place) {
      return std::nullopt;
    }
    copyUpTo(*place);
    result += join(hunk.after, "");
    copied += hunk.before.size();
  }
  copyUpTo(lines.size());
  return result;
}

std::string textToPatch(const TreeFile* file, const std::string& path) {
  const std::optional<std::string> text = file == nullptr ? "" : comparableText(file->content);
  if (!text || !isValidUtf8(*text)) {
    throw Error(ExitCode::Refused,
                fmt::format("{} is not UTF-8 text of at most 8 MiB, so a patch cannot hold it", path),
                "undo your change to that file, or copy the plugin into the project and add it from there");
  }
  return *text;
}

std::string patchOfFile(const std::string& path, const TreeFile* before, const TreeFile* after) {
  const auto modeOf = [](const TreeFile* file) { return file->executable ? "100755" : "100644"; };
  std::string patch = fmt::format("diff --git a/{0} b/{0}\n", path);
  if (before == nullptr || after == nullptr) {
    patch += fmt::format("{} file mode {}\n", before == nullptr ? "new" : "deleted",
                         modeOf(before == nullptr ? after : before));
  } else if (before->executable != after->executable) {
    patch += fmt::format("old mode {}\nnew mode {}\n", modeOf(before), modeOf(after));
  }
  const bool keepsItsBytes =
      before != nullptr && after != nullptr && before->content.digest() == after->content.digest();
  const std::string hunks =
      keepsItsBytes ? "" : unifiedHunks(textToPatch(before, path), textToPatch(after, path));
  return hunks.empty()
             ? patch
             : fmt::format("{}--- {}\n+++ {}\n{}", patch, before == nullptr ? "/dev/null" : "a/" + path,
                           after == nullptr ? "/dev/null" : "b/" + path, hunks);
}

}  // namespace

bool FilePatch::applyTo(FileTree& files) const {
  if (files.contains(path) == isAdded) {
    return false;
  }
  TreeFile file = isAdded ? TreeFile() : files.at(path);
  if (!hunks.empty()) {
    const std::optional<std::string> old = comparableText(file.content);
    const auto text = old ? withHunks(replaceAll(*old, "\r\n", "\n"), hunks) : std::nullopt;
    if (!old || !text) {
      return false;
    }
    file.content = Blob(old->find("\r\n") == std::string::npos ? *text : replaceAll(*text, "\n", "\r\n"));
  }
  file.executable = executable.value_or(file.executable);
  if (isDeleted) {
    return file.content.size() == 0 && files.erase(path) > 0;
  }
  files[path] = std::move(file);
  return true;
}

FilePatch FilePatch::reversed() const {
  FilePatch patch = *this;
  std::swap(patch.isAdded, patch.isDeleted);
  patch.executable = executable ? std::optional(!*executable) : std::nullopt;
  for (PatchHunk& hunk : patch.hunks) {
    std::swap(hunk.before, hunk.after);
  }
  return patch;
}

Patch parsePatch(std::string_view text, const std::string& name) {
  return PatchParser(text, name).run();
}

std::string formatPatch(const FileTree& before, const FileTree& after) {
  std::string patch;
  for (const FileDifference& change : compareTrees(before, after)) {
    patch += patchOfFile(change.path, findFile(before, change.path), findFile(after, change.path));
  }
  return patch;
}

}  // namespace skills

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "client/installer/merge/merge.hpp"
#include "client/installer/merge/patch.hpp"
#include "client/installer/merge/patch_names.hpp"
#include "client/installer/merge/patch_series.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::string_view gitHeaderStart = "diff --git ";
constexpr const char* holdsOnlyText =
    "a patch can only change, add and delete text files, and no link, submodule or binary file";

/// What follows "--- " or "+++ ".
struct PatchSide {
  explicit PatchSide(std::string_view text) : name(unquotedFromPatch(text.substr(0, text.find('\t')))) {
    const std::string_view date = text.substr(std::min(text.find('\t'), text.size()));
    isDatedAsAbsent = date.starts_with("\t1970-01-01 ") || date.starts_with("\t1969-12-31 ");
  }

  bool isAbsent() const { return name == "/dev/null"; }

  std::string name;
  bool isDatedAsAbsent = false;
};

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
    std::vector<StatedCommit> commits(1);
    while (next_ < lines_.size()) {
      if (startsFile()) {
        commits.back().push_back(readChange());
      } else if (trim(line()).empty()) {
        ++next_;
      } else {
        skipProse();
        commits.emplace_back();
      }
    }
    // Older locks expect another result of these two, but none has a patch with prose below a file.
    if (commits.size() > 1) {
      for (StatedCommit& commit : commits) {
        for (StatedChange& change : commit) {
          change.keepsMixedEndings = true;
          change.isDeleted = change.isDeleted || change.isDatedAsAbsent;
        }
      }
    }
    patch.files =
        sumOfCommits(commits, [&](std::size_t place, const std::string& problem) { failAt(place, problem); });
    if (patch.files.empty()) {
      failAt(0, "it is no unified diff, or changes no file");
    }
    return patch;
  }

 private:
  std::string_view line(std::size_t ahead = 0) const {
    return next_ + ahead < lines_.size() ? lines_[next_ + ahead] : std::string_view();
  }
  bool namesBothSides() const { return line().starts_with("--- ") && line(1).starts_with("+++ "); }
  bool startsFile() const { return line().starts_with(gitHeaderStart) || namesBothSides(); }

  [[noreturn]] void failAt(std::size_t place, const std::string& problem) const {
    throw Error(ExitCode::Refused, fmt::format("{}:{}: {}", name_, place + 1, problem),
                "correct the file, then run `skills install`; `skills patch NAME --remove` drops the patch");
  }
  [[noreturn]] void fail(const std::string& problem) const { failAt(next_, problem); }

  void requireNoMarker() const {
    if (line().starts_with("<<<<<<<")) {
      fail("it has merge markers; keep one side");
    }
  }

  /// A mail's signature, the next commit's message, or what `diff -r` says between files.
  void skipProse() {
    const bool endsMail = line() == "-- " || line() == "--" || line().starts_with("--------------");
    const bool readsAsChange = line().find_first_of("+- ") == 0 && !endsMail;
    for (; next_ < lines_.size() && !startsFile(); ++next_) {
      requireNoMarker();
      if (line().starts_with("@@@ -")) {
        fail("this is the combined diff of a merge; compare with one parent instead");
      }
      if (readsAsChange || line().starts_with("@@ -")) {
        fail("this line belongs to no hunk, so the numbers after the last @@ may be wrong");
      }
      if (line() == "GIT binary patch" ||
          (line().starts_with("Binary files ") && line().ends_with(" differ"))) {
        fail(holdsOnlyText);
      }
    }
  }

  RelativePath pathIn(std::string_view text) const {
    auto path = RelativePath::parse(text);
    if (!path || path->empty() || contains(split(lowerAscii(path->text()), '/'), ".git")) {
      fail(fmt::format("the path {} leaves the plugin's files", printableLine(text)));
    }
    return std::move(*path);
  }

  /// False if the line is none of those that follow "diff --git".
  bool readHeaderLine(StatedChange& change) const {
    std::string_view value;
    const auto is = [&](std::string_view label) {
      value = line().substr(std::min(label.size(), line().size()));
      return line().starts_with(label);
    };
    if (is("rename from ") || is("copy from ")) {
      change.from = pathIn(unquotedFromPatch(value));
      change.isRename = line().starts_with("rename");
      change.isAdded = true;
    } else if (is("rename to ") || is("copy to ")) {
      change.path = pathIn(unquotedFromPatch(value));
    } else if (is("old mode ") || is("new mode ") || is("new file mode ") || is("deleted file mode ")) {
      if (trim(value) != "100644" && trim(value) != "100755") {
        fail(holdsOnlyText);
      }
      change.isAdded = change.isAdded || line().starts_with("new file ");
      change.isDeleted = change.isDeleted || line().starts_with("deleted ");
      if (line().starts_with("new ")) {
        change.executable = trim(value) == "100755";
      }
    } else {
      return is("index ") || is("similarity index ") || is("dissimilarity index ");
    }
    return true;
  }

  void readGitHeader(StatedChange& change) {
    if (const auto path = pathOfGitHeader(line().substr(gitHeaderStart.size()))) {
      change.path = pathIn(*path);
    }
    for (++next_; readHeaderLine(change);) {
      ++next_;
    }
    if (change.path.empty()) {
      failAt(change.line, "it names two files, and has no lines `rename from` and `rename to`");
    }
  }

  /// For a diff without git's header, whose two names are all there is.
  RelativePath pathOfSides(const PatchSide& before, const PatchSide& after) const {
    if (before.isAbsent() || after.isAbsent()) {
      const std::string& name = before.isAbsent() ? after.name : before.name;
      if (!name.starts_with("a/") && !name.starts_with("b/")) {
        fail("the path of an added or deleted file must start with a/ or b/");
      }
      return pathIn(name.substr(2));
    }
    std::string_view oldName = before.name;
    constexpr std::string_view backup = ".orig";
    oldName.remove_suffix(oldName.ends_with(backup) && !after.name.ends_with(backup) ? backup.size() : 0);
    const auto path = pathOfBothNames(oldName, after.name);
    if (!path) {
      fail("a plain diff cannot rename a file; make the patch with `git diff`");
    }
    return pathIn(*path);
  }

  void readSides(StatedChange& change) {
    const PatchSide before(line().substr(4));
    const PatchSide after(line(1).substr(4));
    const auto names = [&](const PatchSide& side, const RelativePath& path) {
      return side.isAbsent() || side.name == path.text() ||
             RelativePath::parse(side.name.substr(side.name.find('/') + 1)) == path;
    };
    if (change.path.empty()) {
      change.path = pathOfSides(before, after);
    } else if (!names(before, change.from.value_or(change.path)) || !names(after, change.path)) {
      fail("this is not the file that `diff --git` names above");
    }
    next_ += 2;
    change.isAdded =
        change.from || before.isAbsent() || (before.isDatedAsAbsent && line().starts_with("@@ -0,0 "));
    change.isDeleted = after.isAbsent();
    change.isDatedAsAbsent = after.isDatedAsAbsent && line().ends_with(" +0,0 @@");
  }

  StatedChange readChange() {
    StatedChange change{.line = next_};
    if (!namesBothSides()) {
      readGitHeader(change);
    }
    if (namesBothSides()) {
      readSides(change);
    }
    change.keepsMixedEndings =
        change.from || (line().starts_with("@@ -") && line().ends_with(mixedEndingsNote));
    while (line().starts_with("@@ -")) {
      change.hunks.push_back(readHunk());
    }
    return change;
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
    ++next_;
    for (std::size_t oldLines = 0, newLines = 0; oldLines < oldLength || newLines < newLength; ++next_) {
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
      oldLines += sign == '+' ? 0 : 1;
      newLines += sign == '-' ? 0 : 1;
      hunk.lines.push_back({sign, std::move(text)});
    }
    return hunk;
  }

  std::vector<std::string_view> lines_;
  const std::string& name_;
  std::size_t next_ = 0;
};

}  // namespace

Patch parsePatch(std::string_view text, const std::string& name) {
  const std::string plain = withoutCarriageReturns(text);
  return PatchParser(plain, name).run();
}

}  // namespace skills

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "client/audit/paths.hpp"
#include "client/audit/subject.hpp"
#include "support/collections.hpp"

namespace skills::audit {
namespace {

bool isInBundleFolder(const RelativePath& path) {
  return startsWithAny(path.text(), {"references/", "assets/", "scripts/"});
}

bool isInScripts(const RelativePath& path) {
  return path.text().starts_with("scripts/");
}

/// What the skill's files name, and so which files an agent can come across.
class NamedFiles {
 public:
  explicit NamedFiles(const Subject& subject) : subject_(subject) {
    for (const auto& [path, file] : subject.files) {
      for (const std::string_view name : namesOf(path)) {
        namers_.try_emplace(name);
      }
    }
  }

  void read(const RelativePath& file, const TextLine& line) {
    for (const PathMention& mention : pathMentions(line)) {
      const std::string_view path = mention.path;
      note(path.substr(path.rfind('/') + 1), file);
      const auto wildcard = path.find_first_of("*{<$", path.find('/'));
      const auto fixedPart = wildcard == path.npos ? path : path.substr(0, path.rfind('/', wildcard));
      const auto folder = findMentioned(subject_, file, fixedPart);
      // `references/` alone says nothing about what is in it.
      if (folder && !subject_.files.contains(*folder) && (wildcard != path.npos || folder->depth() > 1)) {
        folders_.insert(*folder);
      }
    }
    const bool imports = isScript(file) && containsWord(line.text, {"import", "from", "require", "source"});
    if (imports || containsAny(line.text, {" -m scripts."})) {
      for (const std::string_view module : wordsOf(line.text, isWordLetter)) {
        note(module, file);
      }
    }
  }

  bool covers(const RelativePath& path) const {
    for (RelativePath folder = path.parent(); !folder.empty(); folder = folder.parent()) {
      if (folders_.contains(folder)) {
        return true;
      }
    }
    return std::ranges::any_of(namesOf(path), [&](std::string_view name) {
      const std::vector<RelativePath>& namers = namers_.at(name);
      return namers.size() > 1 || (namers.size() == 1 && namers.front() != path);
    });
  }

 private:
  /// A file's name; its last word, since a mention ends at a space; and what an import calls it.
  static std::array<std::string_view, 3> namesOf(const RelativePath& path) {
    const std::string_view name = path.fileName();
    return {name, name.substr(name.rfind(' ') + 1), isScript(path) ? name.substr(0, name.rfind('.')) : name};
  }

  void note(std::string_view name, const RelativePath& file) {
    if (const auto found = namers_.find(name); found != namers_.end() && found->second.size() < 2) {
      addOnce(found->second, file);
    }
  }

  const Subject& subject_;
  /// For each name, two of the files that mention it: enough to know that one is not the file itself.
  std::map<std::string_view, std::vector<RelativePath>> namers_;
  std::set<RelativePath> folders_;
};

/// Whether a line of code starts the mentioned script, as opposed to configuring some other project to.
bool startsScript(const TextLine& line, const PathMention& mention) {
  return isOneOf(trim(line.text.substr(0, mention.column)),
                 {"", "bash", "sh", "python", "python3", "node", "uv run", "bun", "ruby"});
}

/// The bundled file that a mention promises. A bare `scripts/x` or `assets/x` often means the user's project,
/// so outside SKILL.md's own prose it only counts with further evidence.
std::optional<RelativePath> promisedFile(const Subject& subject, const RelativePath& file,
                                         const TextLine& line, const PathMention& mention) {
  const auto rooted = afterRootPrefix(mention.path, subject.place.name);
  const std::string_view path = rooted.value_or(mention.path);
  auto target = (mention.isLink && !rooted ? file.parent() : RelativePath()).resolve(path);
  // A sample of a skill names that skill's files.
  const bool inSample = !mention.isLink && containsAny(file.fileName(), {"template", "example"});
  if (!target || !isInBundleFolder(*target) || isPattern(path) || inSample) {
    return std::nullopt;
  }
  if (rooted || mention.isLink) {
    return target;
  }
  if ((!hasExtension(path) && !isInScripts(*target)) || path.ends_with('/') ||
      isIllustration(line, mention)) {
    return std::nullopt;
  }
  const bool inSkillFile = file == subject.skillFile;
  const bool hasFolder = subject.has(RelativePath::require(split(target->text(), '/').front()));
  if (line.kind != TextLine::Kind::Code) {
    const bool isQuoted = line.text.substr(0, mention.column).ends_with('`');
    const bool isFile = hasExtension(path) || isQuoted;
    return isFile && (inSkillFile || hasFolder) ? target : std::nullopt;
  }
  const bool isDrawnTree = containsAny(line.text, {"──"});
  const bool isRun = isInScripts(*target) && startsScript(line, mention) &&
                     (hasFolder || (inSkillFile && !path.starts_with("./")));
  return isRun || (inSkillFile && hasFolder && isReference(*target) && !isDrawnTree) ? target : std::nullopt;
}

/// Whether the words around a mention, as in "see the `pdf` skill's `references/forms.md`", name a neighbour
/// that has the file.
bool belongsToNeighbour(const Subject& subject, const RelativePath& path, std::string_view context) {
  const auto isNameLetter = [](char letter) { return isWordLetter(letter) || letter == '-'; };
  return std::ranges::any_of(wordsOf(context, isNameLetter), [&](std::string_view word) {
    return subject.reaches(fmt::format("../{}/{}", word, path.text()));
  });
}

void checkMissingIn(Subject& subject, const RelativePath& file, std::string_view text,
                    std::set<RelativePath>& judged) {
  constexpr std::size_t contextBytes = 120;
  constexpr std::size_t mostJudged = 1000;
  LineReader lines(text, true);
  while (const TextLine* line = lines.next()) {
    for (const PathMention& mention : pathMentions(*line)) {
      const auto promised = promisedFile(subject, file, *line, mention);
      if (!promised || judged.size() == mostJudged || findMentioned(subject, file, mention.path) ||
          !judged.insert(*promised).second) {
        continue;
      }
      const std::size_t offset = line->text.data() - text.data() + mention.column;
      const std::string_view context = text.substr(offset - std::min(offset, contextBytes), 2 * contextBytes);
      if (mention.isLink || !belongsToNeighbour(subject, *promised, context)) {
        const bool script = isInScripts(*promised);
        subject.report(script ? "B2" : "B1", script ? FindingLevel::Warning : FindingLevel::Error, file,
                       line->number,
                       fmt::format("{} is named, but is not in the skill", quote(promised->text())));
      }
    }
  }
}

void checkUnnamed(Subject& subject) {
  const auto needsNaming = [](const RelativePath& path) {
    return isInBundleFolder(path) && !isTestMaterial(path) && !isEvaluation(path) &&
           !isLitter(path.fileName()) &&
           !startsWithAny(path.fileName(), {".", "__init__.", "__main__.", "LICENSE", "package.json",
                                            "package-lock.json", "requirements.txt"});
  };
  if (std::ranges::none_of(subject.files, [&](const auto& entry) { return needsNaming(entry.first); })) {
    return;
  }
  NamedFiles named(subject);
  subject.forEachLine(
      [](const RelativePath& path) { return !isTestMaterial(path) && path.text() != "CHANGELOG.md"; },
      [&](const RelativePath& file, const TextLine& line) { named.read(file, line); });
  for (const auto& [path, file] : subject.files) {
    if (needsNaming(path) && !named.covers(path)) {
      subject.report(isInScripts(path) ? "B2" : "B1", FindingLevel::Warning, path, 0,
                     "no other file names it, so an agent is not told that it exists");
    }
  }
}

}  // namespace

void checkBundledFiles(Subject& subject) {
  std::set<RelativePath> judged;
  subject.forEachText(isInstructions, [&](const RelativePath& file, std::string_view text) {
    checkMissingIn(subject, file, text, judged);
  });
  checkUnnamed(subject);
}

}  // namespace skills::audit

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "client/audit/paths.hpp"
#include "client/audit/subject.hpp"
#include "support/collections.hpp"
#include "support/limits.hpp"

namespace skills::audit {
namespace {

bool isInBundleFolder(const RelativePath& path) {
  return startsWithAny(path.text(), {"references/", "assets/", "scripts/"});
}

bool isInScripts(const RelativePath& path) {
  return path.text().starts_with("scripts/");
}

bool needsNaming(const RelativePath& path) {
  const std::string_view name = path.fileName();
  const bool isForTools =
      startsWithAny(name, {".", "__init__.", "__main__.", "LICENSE", "README", "package.json", "requirements",
                           "pyproject.toml", "tsconfig", "go.mod", "go.sum", "Cargo.toml"}) ||
      endsWithAny(name, {".lock", ".lockb", "-lock.json", "-lock.yaml", "-shrinkwrap.json"});
  return isInBundleFolder(path) && !isTestMaterial(path) && !isEvaluation(path) && !isLitter(name) &&
         !isForTools;
}

/// What the skill's files name, and so which files an agent can come across.
class NamedFiles {
 public:
  explicit NamedFiles(const Subject& subject) : subject_(subject) {
    for (const auto& [path, file] : subject.files) {
      // A file's name; its last word, since a mention ends at a space; and what an import calls it.
      const std::string_view name = path.fileName();
      for (const std::string_view word : {name, name.substr(name.rfind(' ') + 1),
                                          isScript(path) ? name.substr(0, name.rfind('.')) : name}) {
        bearers_[word].insert(&path);
      }
      for (RelativePath folder = path.parent(); !folder.empty(); folder = folder.parent()) {
        folders_[folder].insert(&path);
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
      if (folder && folders_.contains(*folder) && (wildcard != path.npos || folder->depth() > 1)) {
        named_[file].insert(&folders_.at(*folder));
      }
    }
    const bool imports = isScript(file) && containsWord(line.text, {"import", "from", "require", "source"});
    if (imports || containsAny(line.text, {" -m scripts."})) {
      for (const std::string_view module :
           wordsOf(line.text, [](char letter) { return isWordLetter(letter) || letter == '-'; })) {
        note(module, file);
      }
    }
  }

  /// Those that no chain of mentions leads to, from a file that needs no naming itself.
  std::set<RelativePath> orphans() {
    std::set<RelativePath> left;
    std::vector<const RelativePath*> reached;
    for (const auto& [path, file] : subject_.files) {
      if (needsNaming(path)) {
        left.insert(path);
      } else {
        reached.push_back(&path);
      }
    }
    std::set<const Group*> followed;
    for (std::size_t next = 0; next < reached.size(); ++next) {
      for (const Group* group : named_[*reached[next]]) {
        if (followed.insert(group).second) {
          append(reached, filtered(*group, [&](const RelativePath* path) { return left.erase(*path) > 0; }));
        }
      }
    }
    return left;
  }

 private:
  using Group = std::set<const RelativePath*>;

  void note(std::string_view name, const RelativePath& file) {
    if (const auto found = bearers_.find(name); found != bearers_.end()) {
      named_[file].insert(&found->second);
    }
  }

  const Subject& subject_;
  /// The files that a name or a folder stands for.
  std::map<std::string_view, Group> bearers_;
  std::map<RelativePath, Group> folders_;
  std::map<RelativePath, std::set<const Group*>> named_;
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
  if (!target || isPattern(path) || inSample || containsAny(path, {"node_modules", ".venv"})) {
    return std::nullopt;
  }
  if (!isInBundleFolder(*target)) {
    // Data may be written as the skill runs, and a link in a copied manual means a page of that manual's
    // site.
    const bool isReadOrRun = isMarkdown(*target) || hasScriptExtension(*target);
    const bool isOwnLink = mention.isLink && hasExtension(path) && !contains(path, ':') &&
                           !path.starts_with("www.") &&
                           (file == subject.skillFile || subject.has(target->parent()));
    return (rooted ? isReadOrRun : isOwnLink && (isReadOrRun || file == subject.skillFile)) &&
                   !isIllustration(line, {.column = mention.column - (mention.isLink ? 2 : 0)})
               ? target
               : std::nullopt;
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
      // Prose often leaves out the folder that it is about.
      const auto liesDeeper = [&](const auto& other) {
        return other.first.text().ends_with("/" + mention.path);
      };
      if (mention.isLink || !(belongsToNeighbour(subject, *promised, context) ||
                              std::ranges::any_of(subject.files, liesDeeper))) {
        const bool script =
            isInScripts(*promised) || (!isInBundleFolder(*promised) && hasScriptExtension(*promised));
        subject.report(script ? "B2" : "B1", script ? FindingLevel::Warning : FindingLevel::Error, file,
                       line->number,
                       fmt::format("{} is named, but is not in the skill", quote(promised->text())));
      }
    }
  }
}

void checkUnnamed(Subject& subject) {
  if (std::ranges::none_of(subject.files, [&](const auto& entry) { return needsNaming(entry.first); })) {
    return;
  }
  NamedFiles named(subject);
  subject.forEachLine(
      [](const RelativePath& path) { return !isTestMaterial(path) && path.text() != "CHANGELOG.md"; },
      [&](const RelativePath& file, const TextLine& line) { named.read(file, line); });
  for (const RelativePath& path : named.orphans()) {
    subject.report(isInScripts(path) ? "B2" : "B1", FindingLevel::Warning, path, 0,
                   "nothing that an agent reads names it, so the agent is not told that it exists");
  }
}

void checkEncodings(Subject& subject) {
  for (const auto& [path, file] : subject.files) {
    const bool isRead =
        path != subject.skillFile &&
        (isInstructions(path) || (path.text().starts_with("references/") && path.text().ends_with(".txt")));
    if (isRead && file.content.size() <= limits::skillDocumentBytes.value &&
        (decodeText(file.content.bytes()).encoding > Encoding::Utf8WithBom ||
         !encodingFault(file.content.bytes()).empty())) {
      subject.report("B1", FindingLevel::Warning, path, 0,
                     "it is not UTF-8, so an agent may read it garbled; save it as UTF-8");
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
  checkEncodings(subject);
}

}  // namespace skills::audit

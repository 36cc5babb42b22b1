#include <fmt/format.h>

#include <set>

#include "client/audit/paths.hpp"
#include "client/audit/subject.hpp"
#include "support/collections.hpp"

namespace skills::audit {
namespace {

constexpr std::size_t mostLines = 500;
constexpr std::size_t manyLines = 400;
constexpr std::size_t mostCharacters = 20'000;
constexpr std::size_t longReferenceLines = 300;
constexpr std::size_t contentsWithinLines = 40;

std::size_t countLines(std::string_view text) {
  return text.empty() ? 0 : lineNumberAt(text, text.size() - 1);
}

std::vector<RelativePath> referencesNamedIn(const Subject& subject, const RelativePath& file,
                                            const TextLine& line) {
  std::vector<RelativePath> references;
  for (const PathMention& mention :
       line.kind == TextLine::Kind::Code ? std::vector<PathMention>() : pathMentions(line)) {
    if (auto target = findMentioned(subject, file, mention.path);
        target && isReference(*target) && *target != file) {
      references.push_back(std::move(*target));
    }
  }
  return references;
}

void checkLength(Subject& subject, std::string_view text) {
  const std::size_t lines = countLines(text);
  if (lines > mostLines) {
    subject.report(
        "C1", FindingLevel::Error, mostLines + 1,
        fmt::format("it has {} lines, over the limit of {}; move details to references", lines, mostLines));
  } else if (lines > manyLines) {
    subject.report("C1", FindingLevel::Info, manyLines + 1,
                   fmt::format("it has {} lines, close to the limit of {}", lines, mostLines));
  }
  if (const std::size_t characters = countCodePoints(text); characters > mostCharacters) {
    subject.report("C1", FindingLevel::Warning, lineNumberAt(text, shorten(text, mostCharacters).size()),
                   fmt::format("it has {} characters, over {}, and every use loads them all", characters,
                               mostCharacters));
  }
}

bool saysWhen(std::string_view text) {
  return containsWord(lowerAscii(text), {"when", "whenever", "if", "before", "after", "for", "once", "unless",
                                         "while", "during", "need", "needs", "needed", "first"});
}

/// Returns the references that SKILL.md names.
std::set<RelativePath> checkGuidance(Subject& subject, std::string_view text) {
  std::set<RelativePath> named;
  std::map<RelativePath, std::size_t> firstMentions;
  std::set<RelativePath> explained;
  bool hasPitfalls = false;
  bool previousSaysWhen = false;
  bool leadSaysWhen = false;  // The sentence or header row that a list or table follows.
  LineReader lines(text, true);
  while (const TextLine* line = lines.next()) {
    const std::string_view content = trim(line->text);
    if (content.empty() || line->kind == TextLine::Kind::Frontmatter) {
      continue;
    }
    const bool isItem = startsWithAny(content, {"- ", "* ", "|"});
    const bool thisSaysWhen = saysWhen(withoutCode(content));
    const std::vector<RelativePath> references = referencesNamedIn(subject, subject.skillFile, *line);
    for (const PathMention& mention : pathMentions(*line)) {
      // A list of references often gives their folder once.
      for (const std::string& path : {mention.path, "references/" + mention.path}) {
        named.insert(findMentioned(subject, subject.skillFile, path).value_or(RelativePath()));
      }
    }
    for (const RelativePath& reference : references) {
      firstMentions.try_emplace(reference, line->number);
      if (thisSaysWhen || (isItem ? leadSaysWhen : previousSaysWhen)) {
        explained.insert(reference);
      }
    }
    leadSaysWhen = isItem ? leadSaysWhen || (references.empty() && thisSaysWhen) : thisSaysWhen;
    previousSaysWhen = thisSaysWhen;
    hasPitfalls = hasPitfalls ||
                  (line->kind == TextLine::Kind::Heading &&
                   containsAny(lowerAscii(content), {"pitfall", "gotcha", "mistake", "caveat", "anti-pattern",
                                                     "antipattern", "troubleshoot", "red flag", "avoid",
                                                     "common issue", "common error", "known issue"}));
  }
  for (const auto& [reference, line] : firstMentions) {
    if (!explained.contains(reference)) {
      subject.report("F1", FindingLevel::Info, line,
                     fmt::format("nothing says when to read {}", quote(reference.text())));
    }
  }
  if (!hasPitfalls) {
    subject.report("F2", FindingLevel::Info, 0, "there is no section on pitfalls");
  }
  return named;
}

void checkReference(Subject& subject, const RelativePath& file, std::string_view text,
                    const std::set<RelativePath>& named) {
  std::size_t anchorLinks = 0;
  bool announcesContents = false;
  bool pointsOn = false;
  LineReader lines(text, true);
  while (const TextLine* line = lines.next()) {
    if (line->number <= contentsWithinLines) {
      anchorLinks += containsAny(line->text, {"](#"}) ? 1 : 0;
      const bool isTitle = startsWithAny(line->text, {"#", "**", "Contents", "Table of"});
      announcesContents =
          announcesContents ||
          (isTitle && containsWord(lowerAscii(line->text), {"contents", "toc", "index", "in this"}));
    }
    const auto others = pointsOn
                            ? std::vector<RelativePath>()
                            : filtered(referencesNamedIn(subject, file, *line),
                                       [&](const RelativePath& other) { return !named.contains(other); });
    if (!others.empty()) {
      pointsOn = true;
      subject.report("C2", FindingLevel::Warning, file, line->number,
                     fmt::format("it points on to the reference {}, which SKILL.md does not name",
                                 quote(others.front().text())));
    }
  }
  if (countLines(text) > longReferenceLines && !announcesContents && anchorLinks < 3) {
    subject.report("C3", FindingLevel::Warning, file, 1,
                   fmt::format("it has {} lines, and no table of contents in the first {}", countLines(text),
                               contentsWithinLines));
  }
}

}  // namespace

void checkDisclosure(Subject& subject) {
  const std::string skillText = decodeText(subject.files.at(subject.skillFile).content.bytes()).utf8;
  checkLength(subject, skillText);
  const std::set<RelativePath> named = checkGuidance(subject, skillText);
  subject.forEachText(isReference, [&](const RelativePath& path, std::string_view text) {
    checkReference(subject, path, text, named);
  });
}

}  // namespace skills::audit

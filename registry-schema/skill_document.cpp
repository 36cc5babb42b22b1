#include "registry-schema/skill_document.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "registry-schema/frontmatter/frontmatter_text.hpp"
#include "support/collections.hpp"
#include "support/limits.hpp"

namespace skills {
namespace {

using ProblemKind = FrontmatterProblem::Kind;

void checkEncoding(const DecodedDocument& decoded, SkillDocument& document) {
  const auto report = [&](std::string message) {
    document.problems.push_back({.kind = ProblemKind::Encoding, .message = std::move(message)});
  };
  if (decoded.encoding == Encoding::Utf8WithBom) {
    report("the file starts with a byte order mark");
  } else if (decoded.encoding == Encoding::Unknown) {
    report(encodingFault(decoded.utf8));
  } else if (decoded.encoding != Encoding::Utf8) {
    report(fmt::format("the file is {}, not UTF-8", wideEncodingName(decoded.encoding)));
  }
  if (decoded.hadBareReturns) {
    report("lines end in a bare carriage return");
  }
}

std::string whyNoFrontmatter(std::string_view text) {
  const std::string_view start = trim(text);
  if (start.empty()) {
    return "the file is empty";
  }
  if (start.find('\0') != std::string_view::npos) {
    return encodingFault(text);
  }
  if (start.starts_with("{\\rtf")) {
    return "the file is rich text (RTF), not plain text";
  }
  if (start.starts_with("version https://git-lfs")) {
    return "the file is a Git LFS pointer";
  }
  return fmt::format("there is no frontmatter: the first line is `{}`, not `---`",
                     shorten(printableLine(start.substr(0, start.find('\n'))), 40));
}

void checkFence(std::string_view fence, std::size_t line, SkillDocument& document) {
  if (!isFence(fence)) {
    document.problems.push_back(
        {ProblemKind::InvalidYaml, line, {}, "the closing line holds more than `---`"});
  } else if (fence.size() != 3 + lineEndingOf(fence).size()) {
    document.problems.push_back(
        {ProblemKind::FenceSpaces, line, {}, "there are spaces beside the `---` fence"});
  }
}

void checkForCutDescription(std::string_view block, SkillDocument& document) {
  const YamlNode* description = document.frontmatter.find("description");
  if (description == nullptr || description->style != YamlNode::Style::Plain ||
      block.find(" #") == std::string_view::npos) {
    return;
  }
  for (const KeyLines& piece : splitIntoKeys(block)) {
    const auto endsInComment = [](std::string_view line) {
      return trim(line).find(" #") != std::string_view::npos;
    };
    if (piece.key == "description" && std::ranges::any_of(splitLines(piece.text()), endsInComment)) {
      document.problems.push_back({ProblemKind::CutByComment, description->line, "description",
                                   "` #` starts a comment and cuts the description short; it needs quotes"});
    }
  }
}

void readBlock(std::string_view block, std::size_t firstLine, SkillDocument& document) {
  YamlResult parsed = parseBlock(block, firstLine);
  if (parsed.fault) {
    RecoveredBlock recovered = recoverBlock(block, firstLine, *parsed.fault);
    append(document.problems, recovered.problems);
    if (document.findProblem(ProblemKind::TooLarge) != nullptr) {
      return;
    }
    document.frontmatter = std::move(recovered.map);
  } else if (parsed.root.kind == YamlNode::Kind::Map) {
    document.frontmatter = std::move(parsed.root);
  } else if (!parsed.root.isNull()) {
    document.problems.push_back(
        {ProblemKind::NotAMap, firstLine, {}, "the frontmatter is not `key: value` lines"});
    return;
  }
  document.hasFrontmatter = true;
  checkForCutDescription(block, document);
}

FrontmatterProblem tooLarge(const limits::Limit& limit) {
  return {.kind = ProblemKind::TooLarge,
          .message = fmt::format("the {} is past the limit of {}", limit.name, formatBytes(limit.value))};
}

void readFenced(const FencedText& parts, SkillDocument& document) {
  const std::size_t openingLine = 1 + countLineBreaks(parts.blankLines);
  if (parts.closing.empty()) {
    document.problems.push_back(
        {ProblemKind::Unclosed, openingLine, {}, "no `---` line closes the frontmatter"});
    return;
  }
  if (parts.block.size() > limits::frontmatterBytes.value) {
    document.problems.push_back(tooLarge(limits::frontmatterBytes));
    return;
  }
  if (!parts.blankLines.empty()) {
    document.problems.push_back(
        {.kind = ProblemKind::BlankLines, .message = "blank lines precede the frontmatter"});
  }
  const std::size_t closingLine = openingLine + 1 + countLineBreaks(parts.block);
  checkFence(parts.opening, openingLine, document);
  readBlock(parts.block, openingLine + 1, document);
  checkFence(parts.closing, closingLine, document);
  if (document.hasFrontmatter) {
    document.body = parts.body;
    document.bodyLine = closingLine + 1;
  }
}

}  // namespace

std::string SkillDocument::name() const {
  return std::string(trim(frontmatter.textAt("name")));
}

std::string SkillDocument::description() const {
  return std::string(trim(frontmatter.textAt("description")));
}

bool SkillDocument::isInternal() const {
  const YamlNode* internal = frontmatter.findPath({"metadata", "internal"});
  return internal != nullptr && !internal->isString() && equalsIgnoringCase(internal->text, "true");
}

const FrontmatterProblem* SkillDocument::findProblem(FrontmatterProblem::Kind kind) const {
  return findIf(problems, [&](const FrontmatterProblem& problem) { return problem.kind == kind; });
}

SkillDocument parseSkillDocument(std::string_view bytes) {
  SkillDocument document;
  if (bytes.size() > limits::skillDocumentBytes.value) {
    document.problems.push_back(tooLarge(limits::skillDocumentBytes));
    return document;
  }
  DecodedDocument decoded = decodeDocument(bytes);
  document.encoding = decoded.encoding;
  checkEncoding(decoded, document);
  if (const auto parts = splitAtFences(decoded.utf8)) {
    readFenced(*parts, document);
  } else {
    document.problems.push_back({.kind = ProblemKind::Missing, .message = whyNoFrontmatter(decoded.utf8)});
  }
  if (!document.hasFrontmatter) {
    document.body = std::move(decoded.utf8);
  }
  return document;
}

}  // namespace skills

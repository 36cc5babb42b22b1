#include "registry-schema/skill_edits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "registry-schema/frontmatter/frontmatter_text.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/limits.hpp"

namespace skills {
namespace {

using Mends = std::vector<std::string>;

void mendFileName(FileTree& files, Mends& mends) {
  if (findFile(files, skillFileName) != nullptr) {
    return;
  }
  const auto misnamed = std::ranges::find_if(
      files, [](const auto& file) { return equalsIgnoringCase(file.first.text(), skillFileName); });
  if (misnamed != files.end()) {
    mends.push_back(fmt::format("renamed {} to {}", misnamed->first.text(), skillFileName));
    auto node = files.extract(misnamed);
    node.key() = RelativePath::require(skillFileName);
    files.insert(std::move(node));
  }
}

void describeDecoding(const DecodedDocument& decoded, Mends& mends) {
  if (decoded.encoding == Encoding::Utf8WithBom) {
    mends.emplace_back("removed the byte order mark");
  } else if (decoded.encoding != Encoding::Utf8) {
    mends.push_back(fmt::format("converted {} to UTF-8", wideEncodingName(decoded.encoding)));
  }
  if (decoded.hadBareReturns) {
    mends.emplace_back("converted CR line endings to LF");
  }
}

std::string mendFence(std::string_view fence, Mends& mends) {
  std::string bare = fmt::format("---{}", lineEndingOf(fence));
  if (!isFence(fence) || fence == bare) {
    return std::string(fence);
  }
  addOnce(mends, std::string("removed spaces beside the frontmatter's fence"));
  return bare;
}

std::string mendBlock(std::string_view block, Surrogates surrogates, Mends& mends) {
  const std::optional<YamlFault> fault = parseBlock(block, 1, surrogates).fault;
  if (!fault) {
    return std::string(block);
  }
  RecoveredBlock recovered = recoverBlock(block, 1, *fault, surrogates);
  for (const FrontmatterProblem& problem : recovered.problems) {
    if (problem.kind == FrontmatterProblem::Kind::UnquotedValue) {
      mends.push_back(fmt::format(
          "{} `{}`", problem.lacksSpace ? "put a plain space before the value of" : "quoted the value of",
          shorten(printableLine(problem.key), 60)));
    }
  }
  return std::move(recovered.mended);
}

[[noreturn]] void refuseEdit(std::string_view key, std::string_view reason) {
  throw Error(ExitCode::Refused, fmt::format("cannot change `{}` in {}: {}", key, skillFileName, reason),
              "give the file a frontmatter of `key: value` lines between two `---` lines");
}

/// An empty `yamlValue` erases the key.
std::string replaceKey(std::string_view document, std::string_view key, std::string_view yamlValue) {
  const auto parts = splitAtFences(document);
  if (!parts || parts->closing.empty()) {
    const std::string fault = encodingFault(document);
    refuseEdit(key, fault.empty() ? "it has no frontmatter" : fault);
  }
  const YamlResult parsed = parseYaml(parts->block);
  if (parsed.root.style == YamlNode::Style::Flow) {
    refuseEdit(key, "its frontmatter is written in braces or brackets");
  }
  std::string text = fmt::format("{}{}", parts->blankLines, parts->opening);
  std::string_view indent;
  bool pending = !yamlValue.empty();
  for (const KeyLines& piece : splitIntoKeys(parts->block)) {
    indent = piece.key.empty() ? indent : piece.lead.substr(0, piece.lead.find_first_not_of(' '));
    if (piece.key != key) {
      text += piece.text();
    } else if (pending) {
      text += fmt::format("{} {}{}", piece.lead, yamlValue, lineEndingOf(piece.value));
      pending = false;
    }
    text += piece.trailer;
  }
  if (pending) {
    text += fmt::format("{}{}: {}{}", indent, key, yamlValue, lineEndingOf(parts->opening));
  }
  return fmt::format("{}{}{}", text, parts->closing, parts->body);
}

}  // namespace

std::vector<std::string> mendSkill(FileTree& files, Surrogates surrogates) {
  Mends mends;
  mendFileName(files, mends);
  const auto file = files.find(RelativePath::require(skillFileName));
  if (file == files.end() || file->second.content.size() > limits::skillDocumentBytes.value) {
    return mends;
  }
  const DecodedDocument decoded = decodeDocument(file->second.content.bytes());
  const auto parts = splitAtFences(decoded.utf8);
  // In an unknown code page, even a byte that looks like a quote may be half of a letter.
  if (decoded.encoding == Encoding::Unknown || !parts || parts->closing.empty() ||
      parts->block.size() > limits::frontmatterBytes.value) {
    return mends;
  }
  const std::size_t earlierMends = mends.size();
  describeDecoding(decoded, mends);
  if (!parts->blankLines.empty()) {
    mends.emplace_back("removed blank lines before the frontmatter");
  }
  std::string text = mendFence(parts->opening, mends);
  text += mendBlock(parts->block, surrogates, mends);
  text += mendFence(parts->closing, mends);
  if (mends.size() > earlierMends) {
    file->second.content = Blob(std::move(text.append(parts->body)));
  }
  return mends;
}

std::string withFrontmatterKey(std::string_view document, std::string_view key, std::string_view yamlValue) {
  return replaceKey(document, key, yamlValue);
}

std::string withoutFrontmatterKey(std::string_view document, std::string_view key) {
  return replaceKey(document, key, {});
}

void setFrontmatterKey(FileTree& files, std::string_view key, std::string_view yamlValue) {
  const auto file = files.find(RelativePath::require(skillFileName));
  if (file == files.end()) {
    refuseEdit(key, "the file is missing");
  }
  file->second.content = Blob(withFrontmatterKey(file->second.content.bytes(), key, yamlValue));
}

}  // namespace skills

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "client/parts/prompts/prompt_formats.hpp"
#include "registry-schema/frontmatter/frontmatter_text.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// When a rule applies, in the words of Claude Code, Cursor, Copilot, Kiro or Windsurf.
struct RuleScope {
  std::vector<std::string> patterns;
  /// The model decides by this, or the user calls it by name if it is empty.
  std::optional<std::string> occasion;
};

RuleScope scopeOf(const PromptToConvert& rule) {
  const YamlNode& keys = rule.document.frontmatter;
  const std::string always = lowerAscii(keys.textAt("alwaysApply"));
  const std::string trigger = keys.textAt(keys.find("inclusion") != nullptr ? "inclusion" : "trigger");
  RuleScope scope;
  if (always == "true" || trigger.starts_with("always")) {
    return scope;
  }
  for (const char* key : {"paths", "globs", "applyTo", "fileMatchPattern"}) {
    append(scope.patterns, keys.find(key) == nullptr ? std::vector<std::string>() : itemsOf(*keys.find(key)));
  }
  const bool excludes =
      findIf(scope.patterns, [](const std::string& each) { return each.starts_with('!'); }) != nullptr;
  if (!excludes && (contains(scope.patterns, "**") || contains(scope.patterns, "**/*"))) {
    return {};
  }
  if (scope.patterns.empty() && (always == "false" || !trigger.empty() || rule.file.ends_with(".mdc") ||
                                 rule.file.ends_with(".instructions.md"))) {
    scope.occasion = trigger == "manual" ? "" : printableLine(rule.document.description());
  }
  return scope;
}

/// A rule must not end its block, nor have Gemini CLI import a file.
std::string asBlock(std::string text) {
  text = replaceAll(replaceAll(text, "\r\n", "\n"), "<!-- skills:", "<!-- skills -");
  std::string block;
  bool isCode = false;
  for (const std::string_view line : splitLines(trim(text))) {
    isCode = isCode != isFence(line);
    for (std::size_t at = 0; at < line.size(); ++at) {
      // A package's name between two backticks is left alone. What could be a path never is.
      const bool imports = !isCode && line[at] == '@' &&
                           (at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t') &&
                           (std::ranges::count(line.substr(0, at), '`') % 2 == 0 ||
                            line.find('`', at) == line.npos || line.find_first_of("./~", at) == at + 1);
      block += imports ? std::string("\\@") : std::string(1, line[at]);
    }
    block += '\n';
  }
  return asValidUtf8(replaceAll(block, std::string(1, '\0'), ""));
}

}  // namespace

Conversion convertRule(std::string_view format, const PromptToConvert& rule) {
  using enum FrontmatterProblem::Kind;
  const RuleScope scope = scopeOf(rule);
  const YamlNode& keys = rule.document.frontmatter;
  const bool isCursors = rule.file.ends_with(".mdc");
  const bool isClaudes =
      !isCursors && !scope.occasion && (scope.patterns.empty() || keys.find("paths") != nullptr);
  if (format == "mdc" ? isCursors : format == "rule" && isClaudes) {
    return {.text = rule.text, .keptKeys = mapped(keys.children, &YamlNode::key)};
  }
  if (findIf(rule.document.problems, [](const FrontmatterProblem& each) {
        return contains(std::array{Unclosed, TooLarge, InvalidYaml}, each.kind);
      }) != nullptr) {
    return {.refusal = "the frontmatter that says when it applies cannot be read"};
  }
  Conversion result{.keptKeys = {"paths", "globs", "applyTo", "alwaysApply", "trigger", "description",
                                 "inclusion", "fileMatchPattern"}};
  const std::string& body = rule.document.body;
  if (format == "mdc") {
    std::vector<std::pair<std::string, std::string>> written{
        {"globs", join(scope.patterns, ",")},
        {"alwaysApply", scope.patterns.empty() && !scope.occasion ? "true" : "false"}};
    if (!scope.occasion.value_or("").empty()) {
      written.insert(written.begin(), {"description", yamlScalar(*scope.occasion)});
    }
    result.text = frontmatterOf(written) + body;
  } else if (scope.occasion == "") {
    result.refusal = "it would always apply a rule that is meant for some tasks";
  } else if (scope.occasion || (format == "block" && !scope.patterns.empty())) {
    result.text = fmt::format(
        "The rule below applies only {}. Otherwise, ignore it.\n\n{}\n\nThat is the end of that rule.\n",
        scope.occasion ? "when the task fits this: " + *scope.occasion
                       : "to files that match `" +
                             replaceAll(join(scope.patterns, "` or `"), "` or `!", "` and not `") + "`",
        trim(body));
    result.remark = "says in words when it applies, which the model may overlook";
  } else {
    result.text = (scope.patterns.empty() ? "" : frontmatterOf({{"paths", yamlList(scope.patterns)}})) + body;
  }
  result.text = format == "block" ? asBlock(result.text) : result.text;
  return result;
}

}  // namespace skills

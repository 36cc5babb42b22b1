#include "client/audit/paths.hpp"

#include <algorithm>

#include "client/audit/text/text.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/text/text.hpp"

namespace skills::audit {

bool isMarkdown(const RelativePath& path) {
  return endsWithAny(lowerAscii(path.fileName()), {".md", ".mdx", ".markdown"});
}

bool isSkillFile(const RelativePath& path) {
  return equalsIgnoringCase(path.fileName(), skillFileName);
}

bool hasScriptExtension(const RelativePath& path) {
  return endsWithAny(path.text(),
                     {".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1"});
}

bool isSourceCode(const RelativePath& path) {
  return hasScriptExtension(path) ||
         endsWithAny(path.text(), {".tsx", ".jsx", ".mts", ".vue", ".css", ".go", ".rs", ".c", ".h", ".cc",
                                   ".cpp", ".hpp", ".java", ".kt", ".swift", ".cs", ".php", ".lua", ".map"});
}

bool isTestMaterial(const RelativePath& path) {
  const std::string_view name = path.fileName();
  const bool isTestCode =
      isSourceCode(path) && (startsWithAny(name, {"test_", "conftest."}) ||
                             containsAny(name, {".test.", ".spec.", "_test.", ".Tests."}));
  return isTestCode || std::ranges::any_of(split(path.text(), '/'), [](std::string_view part) {
           return isOneOf(part, {"tests", "test", "__tests__", "fixtures", "testdata", "evals"});
         });
}

bool isInstructions(const RelativePath& path) {
  return isMarkdown(path) && !isTestMaterial(path) &&
         !startsWithAny(path.text(), {"assets/", "templates/"}) &&
         !startsWithAny(lowerAscii(path.fileName()), {"changelog.", "license."});
}

bool isReference(const RelativePath& path) {
  return isMarkdown(path) && path.text().starts_with("references/");
}

bool isScript(const RelativePath& path) {
  const bool isBare = path.fileName().find('.') == std::string_view::npos;
  return (hasScriptExtension(path) || (isBare && path.text().starts_with("scripts/"))) &&
         !isTestMaterial(path) &&
         !startsWithAny(path.text(), {"assets/", "templates/", "examples/", "references/"});
}

bool isLitter(std::string_view name) {
  return isOneOf(name, {"__pycache__", ".DS_Store"}) || name.ends_with(".pyc");
}

bool isEvaluation(const RelativePath& path) {
  return path.text().starts_with("evals/") ||
         (path.text().starts_with("assets/") && path.text().ends_with(".json") &&
          containsAny(path.fileName(), {"eval"}));
}

std::optional<std::string_view> afterRootPrefix(std::string_view path, const std::string& skillName) {
  const std::string installed = "skills/" + skillName + "/";
  if (const auto at = path.find(installed); at != path.npos && (at == 0 || path[at - 1] == '/')) {
    return path.substr(at + installed.size());
  }
  const auto slash = path.find('/');
  const std::string first = lowerAscii(path.substr(0, slash));
  const bool namesThisSkill =
      containsAny(first, {"skill", "basedir", "base_dir"}) &&
      !containsAny(first, {"skills", "name", "other"}) &&
      (!containsAny(first, {"to-skill-"}) || containsAny(first, {"-dir", "-root", "-folder", skillName}));
  if (slash != path.npos && startsWithAny(first, {"$", "{", "<"}) && namesThisSkill) {
    return path.substr(slash + 1);
  }
  return std::nullopt;
}

bool isPattern(std::string_view path) {
  return path.find_first_of("*{}<>$%") != path.npos || containsAny(path, {"...", "…"});
}

bool hasExtension(std::string_view path) {
  const auto last = path.find_last_of("./");
  return last != path.npos && path[last] == '.' && last + 1 < path.size();
}

std::optional<RelativePath> findMentioned(const Subject& subject, const RelativePath& file,
                                          std::string_view path) {
  const auto rooted = afterRootPrefix(path, subject.place.name);
  for (const auto& target :
       {rooted ? std::nullopt : file.parent().resolve(path), RelativePath().resolve(rooted.value_or(path))}) {
    if (target && subject.has(*target)) {
      return target;
    }
  }
  return std::nullopt;
}

bool isIllustration(const TextLine& line, const PathMention& mention) {
  constexpr std::size_t reach = 300;
  const std::size_t start = mention.column - std::min(mention.column, reach);
  const std::string before =
      replaceAll(lowerAscii(line.text.substr(start, mention.column - start)), "e.g.", "such as");
  const auto sentenceEnd = before.rfind(". ");
  const std::string sentence = withoutCode(before.substr(sentenceEnd == before.npos ? 0 : sentenceEnd));
  const bool isLinkShownAsCode = before.ends_with("](");
  return isLinkShownAsCode ||
         containsAny(sentence, {"such as", "for example", "**example**:", "**examples**:"}) ||
         endsWithAny(trim(sentence), {"like", "create", "create a", "save as", "save to", "write to", "your",
                                      "not ship", "is no"}) ||
         containsAny(line.text.substr(mention.column, reach), {" would be "});
}

}  // namespace skills::audit

#include "client/audit/file_types.hpp"

#include <algorithm>

#include "client/audit/text/words.hpp"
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

bool isTestMaterial(const RelativePath& path) {
  return std::ranges::any_of(split(path.text(), '/'), [](std::string_view part) {
    return isOneOf(part, {"tests", "test", "__tests__", "fixtures", "evals"});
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

}  // namespace skills::audit

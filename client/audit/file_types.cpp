#include "client/audit/file_types.hpp"

#include <algorithm>

#include "client/audit/words.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/text.hpp"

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

}  // namespace skills::audit

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "client/audit/subject.hpp"
#include "support/files/relative_path.hpp"

/// What a path tells: what a file is for, and which of its own files a skill means.

namespace skills::audit {

bool isMarkdown(const RelativePath& path);
bool isSkillFile(const RelativePath& path);
bool hasScriptExtension(const RelativePath& path);
bool isSourceCode(const RelativePath& path);
/// In a folder of tests or fixtures, at any depth, or named as a test.
bool isTestMaterial(const RelativePath& path);
/// Markdown that an agent may be sent to read: not tests, templates, a changelog or a licence.
bool isInstructions(const RelativePath& path);
/// Markdown under `references/`.
bool isReference(const RelativePath& path);
/// Code of the skill's own, outside its tests and assets.
bool isScript(const RelativePath& path);
/// Python bytecode and the like, which nobody means to ship.
bool isLitter(std::string_view name);
/// Requests with which to test when the skill loads.
bool isEvaluation(const RelativePath& path);

/// What follows a prefix that stands for the skill's root, such as `{SKILL_DIR}/`, `${CLAUDE_SKILL_DIR}/` or
/// `${CLAUDE_PLUGIN_ROOT}/skills/NAME/`. Empty if there is no such prefix.
std::optional<std::string_view> afterRootPrefix(std::string_view path, const std::string& skillName);
/// Whether a path holds a wildcard, a variable or a placeholder.
bool isPattern(std::string_view path);
bool hasExtension(std::string_view path);
/// The file or folder of the skill that a mention in `file` means. Authors write paths from the mentioning
/// file and from the skill's root, so both count.
std::optional<RelativePath> findMentioned(const Subject& subject, const RelativePath& file,
                                          std::string_view path);
/// Whether the text around a mention offers it as an example, or as something yet to be made.
bool isIllustration(const TextLine& line, const PathMention& mention);

}  // namespace skills::audit

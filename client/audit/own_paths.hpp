#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "client/audit/subject.hpp"

/// Reading a path that a skill mentions as one of its own.
namespace skills::audit {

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

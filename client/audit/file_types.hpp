#pragma once

#include <string_view>

#include "support/files/relative_path.hpp"

/// What a file is for, as far as its path tells.
namespace skills::audit {

bool isMarkdown(const RelativePath& path);
bool isSkillFile(const RelativePath& path);
bool hasScriptExtension(const RelativePath& path);
/// In a folder of tests or fixtures, at any depth.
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

}  // namespace skills::audit

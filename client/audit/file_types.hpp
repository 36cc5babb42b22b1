#pragma once

#include "support/relative_path.hpp"

/// What a file is for, as far as its path tells.
namespace skills::audit {

bool isMarkdown(const RelativePath& path);
bool isSkillFile(const RelativePath& path);
bool hasScriptExtension(const RelativePath& path);
/// In a folder of tests or fixtures, at any depth.
bool isTestMaterial(const RelativePath& path);

}  // namespace skills::audit

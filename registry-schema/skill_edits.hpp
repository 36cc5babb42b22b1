#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "registry-schema/yaml.hpp"
#include "support/files/file_tree.hpp"

namespace skills {

/// Mends a SKILL.md that agents would not load only because of how it was saved: the encoding, blank lines
/// before the fence, spaces after it, the file name's case, an unquoted value that breaks YAML. Returns one
/// phrase for each mend, such as "removed the byte order mark". A sound file keeps every byte, and so does
/// one that is not UTF-8 and has no byte order mark for its encoding.
std::vector<std::string> mendSkill(FileTree& files, Surrogates surrogates = Surrogates::Join);

/// These two change one top-level key of a mended SKILL.md and keep every other byte. `yamlValue` is YAML on
/// one line: "true", or the result of `yamlScalar`. They throw `Refused` if there is no frontmatter.
std::string withFrontmatterKey(std::string_view document, std::string_view key, std::string_view yamlValue);
std::string withoutFrontmatterKey(std::string_view document, std::string_view key);
/// `withFrontmatterKey` on the SKILL.md of a mended skill.
void setFrontmatterKey(FileTree& files, std::string_view key, std::string_view yamlValue);

}  // namespace skills

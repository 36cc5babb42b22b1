#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace skills {

/// One file of a patch in the format of OpenAI's `apply_patch`.
struct PatchedFile {
  std::string path;
  bool isNew = false;
  std::string before;
  std::string after;
};

/// Empty if `text` holds no such patch. A file that moves is listed under both names.
std::vector<PatchedFile> filesOfPatch(std::string_view text);

}  // namespace skills

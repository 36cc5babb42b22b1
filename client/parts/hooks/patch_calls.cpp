#include "client/parts/hooks/patch_calls.hpp"

#include <algorithm>
#include <array>

#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {

std::vector<PatchedFile> filesOfPatch(std::string_view text) {
  constexpr std::array<std::string_view, 4> headings{
      "*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"};
  std::vector<PatchedFile> files;
  for (const std::string_view line :
       splitLines(text.substr(std::min(text.size(), text.find("*** Begin Patch"))))) {
    if (const auto* heading =
            findIf(headings, [&](std::string_view each) { return trim(line).starts_with(each); })) {
      files.push_back({std::string(trim(trim(line).substr(heading->size()))), heading == &headings.front()});
    } else if (!files.empty() && !line.empty() && contains(std::string_view("+- "), line.front())) {
      const std::string content = std::string(line.substr(1)) + "\n";
      files.back().before += line.front() == '+' ? "" : content;
      files.back().after += line.front() == '-' ? "" : content;
    }
  }
  return files;
}

}  // namespace skills

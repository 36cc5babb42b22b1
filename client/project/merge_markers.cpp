#include "client/project/merge_markers.hpp"

#include "support/text/text.hpp"

namespace skills {

std::optional<ConflictSides> splitConflict(std::string_view text) {
  if (text.find("<<<<<<<") == std::string_view::npos) {
    return std::nullopt;
  }
  enum class Part { Both, Ours, Ancestor, Theirs };
  Part part = Part::Both;
  bool found = false;
  ConflictSides sides;
  for (const std::string_view line : splitLines(text)) {
    if (part == Part::Both && line.starts_with("<<<<<<<")) {
      part = Part::Ours;
    } else if (part == Part::Ours && line.starts_with("|||||||")) {
      part = Part::Ancestor;
    } else if ((part == Part::Ours || part == Part::Ancestor) && line.starts_with("=======")) {
      part = Part::Theirs;
    } else if (part == Part::Theirs && line.starts_with(">>>>>>>")) {
      part = Part::Both;
      found = true;
    } else {
      if (part == Part::Both || part == Part::Ours) {
        sides.ours.append(line).push_back('\n');
      }
      if (part == Part::Both || part == Part::Theirs) {
        sides.theirs.append(line).push_back('\n');
      }
    }
  }
  return found && part == Part::Both ? std::optional(std::move(sides)) : std::nullopt;
}

}  // namespace skills

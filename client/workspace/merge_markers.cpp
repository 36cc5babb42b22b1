#include "client/workspace/merge_markers.hpp"

#include "support/text/text.hpp"

namespace skills {

std::optional<ConflictSides> splitConflict(std::string_view text) {
  if (text.find("<<<<<<<") == std::string_view::npos) {
    return std::nullopt;
  }
  enum class Side { Both, Ours, Ancestor, Theirs };
  Side side = Side::Both;
  bool found = false;
  ConflictSides sides;
  for (const std::string_view line : splitLines(text)) {
    if (side == Side::Both && line.starts_with("<<<<<<<")) {
      side = Side::Ours;
    } else if (side == Side::Ours && line.starts_with("|||||||")) {
      side = Side::Ancestor;
    } else if ((side == Side::Ours || side == Side::Ancestor) && line.starts_with("=======")) {
      side = Side::Theirs;
    } else if (side == Side::Theirs && line.starts_with(">>>>>>>")) {
      side = Side::Both;
      found = true;
    } else {
      if (side == Side::Both || side == Side::Ours) {
        sides.ours.append(line).push_back('\n');
      }
      if (side == Side::Both || side == Side::Theirs) {
        sides.theirs.append(line).push_back('\n');
      }
    }
  }
  return found && side == Side::Both ? std::optional(std::move(sides)) : std::nullopt;
}

}  // namespace skills

#pragma once

#include <string>
#include <vector>

#include "client/installer/text_diff.hpp"
#include "support/files/files.hpp"

namespace skills {

/// How one place of an installed skill or asset compares with the records.
struct PlaceReport {
  enum class State {
    Intact,
    Edited,
    Outdated,  ///< Unedited, but the version that was installed before `assume` named another.
    Missing,
    BrokenLink,
    WrongKind,  ///< Such as a file where a folder belongs.
    Source,     ///< The folder that the skill was added from, which is the user's to change.
  };

  fs::path path;
  std::vector<std::string> agents;
  State state = State::Intact;
  bool isLink = false;
  bool parked = false;
  /// For `Edited`. Empty if no copy of the installed version is at hand to compare with.
  std::vector<FileDifference> changes;
};

/// "intact", "edited", "another version", "missing", "a broken link", "of the wrong kind" or "its own
/// source".
std::string_view describe(PlaceReport::State state);

}  // namespace skills

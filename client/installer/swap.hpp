#pragma once

#include <optional>

#include "client/installer/journal.hpp"

/// Runs one staged step by renames alone. How far a step has come can always be read off its slot, so each
/// function may be called again after a crash.
namespace skills {

bool isStillStaged(const JournalStep& step);
void swapIn(const JournalStep& step);
/// Takes back as much of `swapIn` as has happened.
void swapOut(const JournalStep& step);
/// Where the entry that `swapIn` displaced now is.
std::optional<fs::path> displacedBy(const JournalStep& step);

}  // namespace skills

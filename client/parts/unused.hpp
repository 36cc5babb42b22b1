#pragma once

#include "client/parts/render.hpp"

namespace skills {

/// Adds to `rendering.unused` each key of a whole plugin's manifest, and each of its files and folders, that
/// reaches none of its agents.
void nameWhatIsUnused(const PartReading& reading, Rendering& rendering);

}  // namespace skills

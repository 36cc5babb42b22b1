#pragma once

#include <string>
#include <vector>

#include "client/parts/part_kind.hpp"
#include "client/parts/published.hpp"

namespace skills {

/// Which layout suits a plugin, and what the loose one costs.

/// Whether the layout is for this program to choose: the plugin is asked for as one, and has none yet.
bool mayChooseLayout(const PartReading& reading, bool isNew);
/// The losses that show before any part is read: parts that need their plugin, and names that are taken.
std::vector<std::string> evidentLossesOf(const PartReading& reading);
/// All that a plugin which was read loose loses or breaks that way.
std::vector<std::string> lossesOf(const PartReading& reading);
/// Lines for the plan that name those, or the plugins that loose skills were taken from, each with the
/// command that installs the whole. `scopeFlag` ends such a command.
std::vector<std::string> describeLosses(const PartReading& reading, const std::string& scopeFlag);

}  // namespace skills

#pragma once

#include <string>
#include <vector>

#include "client/operations/change.hpp"
#include "client/operations/wish.hpp"

namespace skills {

/// The installed family that `wish` is about, or null.
const Family* installedFor(const Change& change, const Wish& wish);
/// The package that shows what a source offers: the newest release in its range that may be installed.
Package previewOf(Session& session, const Source& source, const std::string& plugin);

/// Decides which skills and servers each wish is for. One that names nothing takes all, or what the user
/// ticks. Named skills go to the sources that have them, and a wish that is left with nothing is removed.
/// Returns the names that no source has, and throws `Refused` if that is all of them.
std::vector<std::string> settleContent(Change& change, std::vector<Wish>& wishes);

}  // namespace skills

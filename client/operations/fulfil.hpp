#pragma once

#include <string>
#include <vector>

#include "client/operations/change.hpp"
#include "client/operations/wish.hpp"

namespace skills {

/// Puts in the change the newest release of each wish that all ranges allow, with what it depends on. Other
/// families move only where a range forces them to. Returns the wishes' family ids.
std::vector<std::string> fulfil(Change& change, const std::vector<Wish>& wishes);

/// For a source that offers one release at a time. Leaves its dependencies to `fulfil`.
void putNewest(Change& change, const Wish& wish);

/// Why `release` may not be chosen, such as "is yanked", or "". What is installed may stay unless revoked.
std::string objectionTo(Session& session, const Release& release, const Family* installed);
/// The release that a family would move to within `range`, leaving other plugins' needs aside. May be null.
const Release* newestAllowed(Session& session, const Family& family, const std::string& range);
/// Whether the family was read from exactly this release. Never so for a folder.
bool isInstalledFrom(const Family& family, const Release& release);

}  // namespace skills

#pragma once

#include <string>

#include "client/project/family.hpp"
#include "support/json/json_fwd.hpp"

namespace skills {

class JsonReader;

/// A family as an entry of the lock: nothing in it depends on the machine or the time.
Json familyToLockEntry(const Family& family, const fs::path& projectRoot);
/// Checks every value, since a lock arrives in cloned repositories.
Family familyFromLockEntry(const std::string& id, const JsonReader& entry, const fs::path& projectRoot);

/// A lock entry plus what holds for this machine only, as the installer's records keep it.
std::string familyToProvenance(const Family& family, const fs::path& projectRoot);
Family familyFromProvenance(const std::string& id, std::string_view provenance, const fs::path& projectRoot);

}  // namespace skills

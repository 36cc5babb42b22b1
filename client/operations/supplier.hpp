#pragma once

#include "client/operations/change.hpp"

namespace skills {

/// Reads a family from its pinned release again when the installer lacks its files. Files that the change
/// wants and that do not match their digest are an `Unverified` error.
decltype(Request::supply) supplierFor(Change& change);

}  // namespace skills

#pragma once

#include <memory>

#include "support/files/source_tree.hpp"
#include "support/process/environment.hpp"
#include "support/reporter.hpp"

namespace skills {

/// A folder of the project as every clone will have it, so that one lock fits them all. Its skills and
/// plugins lack what git ignores, which is reported, and its text has the line endings that git stores. The
/// references must outlive the tree.
std::shared_ptr<SourceTree> openAsCommitted(const Path& folder, const Environment& environment, Spool& spool,
                                            Reporter& reporter);

}  // namespace skills

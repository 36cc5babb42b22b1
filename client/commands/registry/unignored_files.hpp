#pragma once

#include <memory>

#include "support/files/source_tree.hpp"
#include "support/process/environment.hpp"
#include "support/reporter.hpp"

namespace skills {

/// `tree`, which shows `folder`, without what git ignores there. That is reported. Throws if the folder is in
/// a repository that git cannot read. The references must outlive the result.
std::shared_ptr<SourceTree> withoutIgnoredFiles(std::shared_ptr<SourceTree> tree, const Path& folder,
                                                const Environment& environment, Reporter& reporter);

}  // namespace skills

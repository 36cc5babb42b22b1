#pragma once

#include <string>

#include "index/site/layout.hpp"
#include "support/files/files.hpp"
#include "support/reporter.hpp"
#include "support/time.hpp"

namespace skills {

struct SiteOptions {
  Path registry;
  Path output;
  /// Where clients reach the registry. It may be empty if `output` is inside `registry`.
  std::string url;
  /// The variable in which users keep their token, if the registry needs one.
  std::string tokenVariable;
  /// For archives too large to unpack in memory.
  Path scratchFolder;
  Time now;
  bool dryRun = false;
  SiteAudit audit;
};

struct SiteSummary {
  std::size_t plugins = 0;
  std::size_t filesWritten = 0;
  std::size_t filesRemoved = 0;
};

/// Verifies a registry and writes a static site of it. Memory grows with the catalogue, not with the pages.
SiteSummary writeSite(const SiteOptions& options, Reporter& reporter);

}  // namespace skills

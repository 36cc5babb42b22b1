#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "support/files/path.hpp"
#include "support/reporter.hpp"
#include "support/time.hpp"

namespace skills {

struct ExportOptions {
  Path registry;
  Path output;
  /// Where `output` will be served. If empty, the well-known index has relative addresses.
  std::string url;
  /// For what is too large to hold in memory.
  Path scratchFolder;
  Time now;
  bool dryRun = false;
};

struct ExportedPlugin {
  std::string name;
  std::string version;
  /// It has no good release, and `version` is an empty one that takes the place of the revoked.
  bool isEmptied = false;
};

struct ExportSummary {
  std::string marketplace;
  std::vector<ExportedPlugin> plugins;
  /// Those of the well-known index.
  std::vector<std::string> skills;
  /// Skills of revoked releases that the index does not list. `npx skills` keeps its copies of them.
  std::vector<std::string> revokedSkills;
  /// A sentence for each plugin or skill that the other tools cannot take.
  std::vector<std::string> leftOut;
  std::size_t filesWritten = 0;
  std::size_t filesRemoved = 0;
};

/// Writes the newest good release of each plugin in the forms that other tools install from. It verifies all
/// of them before it writes any.
ExportSummary exportRegistry(const ExportOptions& options, Reporter& reporter);

}  // namespace skills

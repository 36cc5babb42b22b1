#pragma once

#include <set>
#include <string>
#include <string_view>

#include "support/files/files.hpp"

namespace skills {

/// Throws `Refused` if `output` lies among the files that the registry signs. `what` would go there.
void requireOutsideRegistryFiles(const Path& output, const Path& registry, std::string_view what);
/// Throws `Refused` if something other than a folder is there.
void requireFolderOrNothing(const Path& output);
/// Whether a regular file with just this content is there.
bool holdsBytes(const Path& file, std::string_view content);

/// The folder that a site is written to. It may hold other things, such as the registry, and those stay.
class SiteFolder {
 public:
  /// Refuses a folder in which the site would replace files that are not its own.
  SiteFolder(Path folder, bool dryRun);

  /// Leaves a file that already has this content untouched, so that an upload sends only what changed.
  void write(const std::string& path, std::string_view content);
  /// Removes the plugin pages that this run did not write.
  void removeStalePages();

  std::size_t written() const { return written_; }
  std::size_t removed() const { return removed_; }

 private:
  Path folder_;
  bool dryRun_;
  std::set<std::string> current_;
  std::size_t written_ = 0;
  std::size_t removed_ = 0;
};

}  // namespace skills

#pragma once

#include <set>
#include <string>

#include "index/export/export.hpp"
#include "support/files/file_tree.hpp"

namespace skills {

/// The folder of an export. It may hold other things, such as `.git` or a site, so a record lists the files
/// that were written, and no other is ever replaced or removed.
class ExportFolder {
 public:
  /// Refuses a folder that holds the export of another registry.
  ExportFolder(Path folder, std::string registry);

  /// Writes what differs, and removes what earlier runs wrote beyond `files`. It refuses before it changes
  /// anything if something else is in the way.
  void replaceWith(const FileTree& files, bool dryRun, ExportSummary& summary, Reporter& reporter);

 private:
  void requireRoomFor(const RelativePath& path) const;
  bool liesBehindLink(const RelativePath& path) const;
  void remove(const RelativePath& path) const;
  void record(const std::set<RelativePath>& paths) const;
  void warnOfStrangers(const FileTree& files, Reporter& reporter) const;

  Path folder_;
  std::string registry_;
  std::set<RelativePath> recorded_;
};

}  // namespace skills

#pragma once

#include <memory>

#include "client/model/installation.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/workspace/workspace.hpp"

namespace skills {

struct AccessReading {
  PluginAccess access;
  /// False if some of the plugin's files were not at hand.
  bool isComplete = true;
};

/// Today's reading of the files that are at hand. The plugin's own `access` has no part in it.
AccessReading readAccess(const LockedPlugin& plugin, const FileLookup& lookUp);
/// The same, from its release if need be. Where that cannot be had, what this machine read earlier stands in.
AccessReading accessOf(Workspace& workspace, const LockedPlugin& plugin, FileStore& files);
/// The files that show the most of a part: as published, or else as installed. Null if neither is at hand.
std::shared_ptr<const FileTree> fullestFilesOf(const LockedPlugin& plugin, const Part& part,
                                               const FileLookup& lookUp);

}  // namespace skills

#pragma once

#include "client/model/installation.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/parts/published.hpp"
#include "client/sources/source.hpp"
#include "client/workspace/session.hpp"
#include "support/error.hpp"

/// Reads again exactly what a lock pins.
namespace skills {

/// The release that `plugin` pins, narrowed to that plugin, and without its patch.
Package openUnpatched(Session& session, const Scope& scope, const LockedPlugin& plugin);
/// The plugin's parts from that release, with its patch. Only those are kept that are as the lock pins them.
/// One that is not is an `Unverified` error, unless the source is a folder, which may have changed since.
PluginFiles loadPinned(Session& session, const Scope& scope, const LockedPlugin& plugin);
Error mismatchOf(const LockedPlugin& plugin, const Part& part);
/// The plugin as today's renderer makes it from there, with the consent that it has. Stores its files.
LockedPlugin restorePlugin(Session& session, const Scope& scope, LockedPlugin plugin, FileStore& files);

}  // namespace skills

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/model/installation.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/workspace/scope_files.hpp"
#include "support/json/json_fwd.hpp"

namespace skills {

constexpr std::string_view lockFileName = "skills.lock";

/// The content of `skills.lock`.
struct Lock {
  std::vector<LockedPlugin> plugins;
  /// The file held merge markers. `plugins` then has both sides' entries, so an id may stand twice.
  bool conflicted = false;
};

/// Any damage but merge markers is an error.
Lock parseLock(std::string_view text, const ScopeFiles& files);
std::string formatLock(std::vector<const LockedPlugin*> plugins, const ScopeFiles& files);

/// A lock entry plus what holds for this machine only, as the installer's records keep it.
std::string pluginToProvenance(const LockedPlugin& plugin, const Path& projectRoot);
LockedPlugin pluginFromRecord(const Installation& record, const Scope& scope, const Environment& environment);

}  // namespace skills

/// How what was read becomes entries of a plugin's access, for the installer and for a registry alike.
#pragma once

#include <string>

#include "client/audit/audit.hpp"
#include "client/model/locked_plugin.hpp"

namespace skills {

void addFileAccess(PluginAccess& access, FileAccess found);
/// Adds a hook's or a server's line, such as "hook Stop: make check", to `kind`, and what its command
/// reaches.
void addRunAccess(PluginAccess& access, const std::string& kind, const std::string& run);

}  // namespace skills

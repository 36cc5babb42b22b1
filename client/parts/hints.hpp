#pragma once

#include <string>

#include "client/model/locked_plugin.hpp"
#include "client/model/scope.hpp"

/// The commands that messages about a plugin suggest.
namespace skills {

/// What follows `skills` to agree to a part: "install --hooks", "add pdf@acme --mcp pdf". It lacks -g.
std::string consentCommand(const LockedPlugin& plugin, const Part& part, const Scope& scope);
/// "add pdf@acme", "add owner/repo --plugin pdf".
std::string addCommandOf(const LockedPlugin& plugin);

}  // namespace skills

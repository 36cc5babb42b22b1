#pragma once

#include <string>
#include <string_view>

#include "client/parts/render.hpp"

/// A plugin's `userConfig`. Claude Code knows the defaults itself, and may have values of the user's own.
namespace skills {

/// "CLAUDE_PLUGIN_OPTION_API_URL" for "api_url".
std::string optionVariable(std::string_view key);

/// Takes the selection's values into the plugin. Throws `Refused` for an option that the plugin lacks, and
/// for a secret that is no reference to a variable.
void settleOptions(PartReading& reading);

/// The variables that hold the values which were set and, `withDefaults`, the others too.
McpServer::Pairs optionVariablesOf(const Renderer& renderer, bool withDefaults);

/// The server with those values in place of `${user_config.KEY}`. `withDefaults`, an option that has no value
/// becomes a reference to its variable.
McpServer withOptions(McpServer server, const Renderer& renderer, bool withDefaults);

/// A prompt's text with the defaults in their places. A value that was set comes from the lock, so it goes
/// into no text.
std::string withDefaultOptions(std::string_view text, const Renderer& renderer);

}  // namespace skills

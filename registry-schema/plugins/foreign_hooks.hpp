#pragma once

#include <string>

#include "support/json/json_fwd.hpp"

/// The hooks files of Cursor, Copilot and Gemini CLI.
namespace skills {

/// "cursor", "copilot" or "gemini-cli", or "" for the format that Claude Code and Codex share. `inExtension`
/// says that the plugin is an extension of Gemini CLI, which decides where the events are those of both.
std::string dialectOfHooks(const Json& document, bool inExtension);

/// The document's events under their own names, each as groups of handlers with a "command".
Json eventsInGroups(const Json& document);

}  // namespace skills

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "client/agents/agent_table.hpp"
#include "client/model/installation.hpp"

/// Has an agent call `install --auto` when a session starts, since agents make worktrees without git's hooks.
namespace skills {

/// The user's own entry or, in a project, the one to commit. With no keys, its value is a whole file. Empty
/// if the agent has no such hook in that scope.
std::optional<Setting> startEntryOf(const Agent& agent, const Scope& scope, const Environment& environment);

bool hasStartEntry(const Setting& entry);
/// Returns the note that `removeStartEntry` takes. Throws `Refused` if the file cannot take it.
std::string addStartEntry(const Setting& entry);
/// With no note, it clears away all that the entry leaves empty.
void removeStartEntry(const Setting& entry, const std::optional<std::string>& note);

/// What to print so that `caller` shows the message. It is the message itself for any but an agent that wants
/// JSON.
std::string answerFor(std::string_view caller, const std::string& message, bool hasChanged = false);

}  // namespace skills

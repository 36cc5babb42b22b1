#pragma once

#include "client/model/locked_plugin.hpp"
#include "support/json/json_fwd.hpp"

/// A plugin's `Outputs` as JSON.
namespace skills {

class JsonReader;

/// The member "notes" of a lock's entry, with one line for each part whose output is not just its source.
Json notesToJson(const LockedPlugin& plugin);
void readNotes(const JsonReader& entry, LockedPlugin& plugin);
void readLfDigests(const JsonReader& holder, Outputs& outputs);

/// Adds to a record what only this machine knows of the outputs.
void writeOwnOutputs(Json& record, const LockedPlugin& plugin);
void readOwnOutputs(const JsonReader& record, LockedPlugin& plugin);

}  // namespace skills

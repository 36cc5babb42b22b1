#pragma once

#include "client/model/installation.hpp"
#include "client/model/locked_plugin.hpp"
#include "client/model/scope.hpp"
#include "support/json/json_fwd.hpp"
#include "support/process/environment.hpp"

/// Reads formats 1 and 2 of the lock and of the records, which pinned what was rendered.
namespace skills {

class JsonReader;

/// The entry with its parts as today's format has them.
Json withSourceDigests(const JsonReader& entry);
/// Takes the entry's digests of output as notes. Its definitions and its `outside` are never written
/// anywhere.
void readEarlierNotes(const JsonReader& entry, int format, LockedPlugin& plugin);
/// Takes from a record what this user agreed to, and the entries that were written for that.
void readEarlierRecord(const JsonReader& provenance, const Installation& record, const Scope& scope,
                       const Environment& environment, LockedPlugin& plugin);

}  // namespace skills

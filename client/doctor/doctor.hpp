#pragma once

#include "client/doctor/diagnosis.hpp"
#include "client/operations/session.hpp"

namespace skills {

/// Examines the global scope, and the project around the working folder if there is one. Changes nothing.
Diagnosis diagnose(Session& session);

/// Restores what the records list and the disk has lost, in one transaction for each scope. Edits stay,
/// unless `replaceEdits` moves them to a backup. Returns whether there was anything to restore.
bool repair(Session& session, bool replaceEdits);

}  // namespace skills

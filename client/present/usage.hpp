#pragma once

#include <string>
#include <vector>

#include "client/present/user_session.hpp"
#include "client/usage/trim.hpp"

/// What `usage` and `profile` print.
namespace skills {

void presentUsage(UserSession& session, const UsageQuery& query, const UsageReport& report);
/// What may be missing from the counts.
void warnOfUnreadLogs(UserSession& session, const UsageReport& report);
/// "3 uses, the last 2 days ago", "shown, but unused".
std::string describeUse(const UsageRow& row);

/// What happens to the part, and why.
std::string describe(const TrimChange& change);
/// The changes, unless they were just ticked, and then what each list comes to.
void presentTrim(Terminal& terminal, const UsageReport& report, const Trim& trim,
                 const std::vector<TrimChange>& changes, bool listsChanges);
/// One row for each part that is on, with what is done to it.
Json trimToJson(const UsageReport& report, const std::vector<TrimChange>& changes);

void presentProfiles(Terminal& terminal, const Workspace& workspace);

}  // namespace skills

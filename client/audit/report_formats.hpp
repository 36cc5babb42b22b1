#pragma once

#include <string_view>
#include <vector>

#include "client/audit/audit.hpp"
#include "support/json/json_fwd.hpp"

namespace skills {

std::size_t countFindings(const std::vector<SkillAudit>& audits, FindingLevel level);
Json auditToJson(const std::vector<SkillAudit>& audits);
/// SARIF 2.1.0. Files below `workingFolder` get relative addresses, which code hosts match to a checkout.
Json auditToSarif(const std::vector<SkillAudit>& audits, const fs::path& workingFolder,
                  std::string_view programVersion);

}  // namespace skills

#pragma once

#include <string_view>
#include <vector>

#include "client/audit/audit.hpp"
#include "client/ui/terminal.hpp"

namespace skills {

void presentAudit(Terminal& terminal, const Environment& environment, const std::vector<SkillAudit>& audits,
                  bool passed);
void presentAuditAsJson(Terminal& terminal, const std::vector<SkillAudit>& audits);
/// SARIF 2.1.0. Files below `workingFolder` get relative addresses, which code hosts match to a checkout.
void presentAuditAsSarif(Terminal& terminal, const std::vector<SkillAudit>& audits,
                         const fs::path& workingFolder, std::string_view programVersion);

}  // namespace skills

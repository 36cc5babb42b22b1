#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/audit/audit.hpp"
#include "client/doctor/doctor.hpp"
#include "client/present/user_session.hpp"
#include "client/ui/terminal.hpp"
#include "client/workspace/inventory.hpp"

namespace skills {

/// The results of the commands that only read.

ExitCode presentFreshness(Terminal& terminal, const std::vector<Freshness>& report,
                          std::vector<Error> failures);
/// One element for each difference, with its files and its patch.
Json differencesToJson(const std::vector<PartDifference>& differences);
void presentDifferences(Terminal& terminal, const std::vector<PartDifference>& differences,
                        std::string_view ifNone);
ExitCode presentVerification(UserSession& session, const Scope& scope, const Verification& verification,
                             std::vector<Error> failures);
ExitCode presentMachineSurvey(Terminal& terminal, const MachineSurvey& survey);
enum class ReviewFormat { Text, Markdown };
ExitCode presentLockChanges(Terminal& terminal, const std::string& revision, const LockComparison& comparison,
                            ReviewFormat format);
/// As CycloneDX 1.6. It holds no time and no serial number, so the same lock gives the same bytes.
void presentBillOfMaterials(Terminal& terminal, Workspace& workspace, std::string_view programVersion);
void presentDiagnosis(UserSession& session, const Diagnosis& diagnosis);

/// What `list` prints: the scope's skills by plugin, or which plugin needs which.
void presentInventory(Terminal& terminal, Workspace& workspace, bool asTree);

/// What these agents will really load, from both scopes or only the global one.
ExitCode presentAgentViews(UserSession& session, const std::vector<std::string>& agents,
                           const std::string& model, bool globalOnly);

/// One element of the array that `list --json` prints, which `add --json` adds to.
Json skillRowToJson(const InventoryRow& row, const Scope& scope, const std::string& trust);

/// Who vouches for the plugin's files, or "revoked". Empty for a plugin of another tool.
std::string describeTrust(const Workspace& workspace, const LockedPlugin& plugin);

/// What `info` prints. Long lists are cut unless `showsAll`.
void presentPreview(Terminal& terminal, const PluginPreview& preview, const std::vector<ListForecast>& lists,
                    bool showsAll);

void presentAudit(Terminal& terminal, const Environment& environment, const std::vector<SkillAudit>& audits,
                  const AuditOptions& options, bool verbose, bool passed);
void presentAuditAsJson(Terminal& terminal, const std::vector<SkillAudit>& audits);
/// SARIF 2.1.0. Files below `workingFolder` get relative addresses, which code hosts match to a checkout.
void presentAuditAsSarif(Terminal& terminal, const std::vector<SkillAudit>& audits, const Path& workingFolder,
                         std::string_view programVersion);

}  // namespace skills

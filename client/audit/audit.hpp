#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files/source_tree.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// `Skip` is a check that could not run. It never counts as a pass.
enum class FindingLevel { Error, Warning, Info, Skip };

struct Finding {
  std::string id;  ///< "A1", "S2".
  FindingLevel level = FindingLevel::Info;
  std::string skill;     ///< The name of the skill's folder.
  std::string file;      ///< From the skill's folder.
  std::size_t line = 0;  ///< From 1; 0 for a file as a whole.
  std::string message;   ///< One printable line that does not repeat the place.

  /// S1, the only finding that stops an install or a publication.
  bool isHiddenText() const { return id == "S1"; }
  bool operator==(const Finding&) const = default;
};

/// "error", "warning", "info" or "skip".
std::string_view levelName(FindingLevel level);
/// "S2 pdf/SKILL.md:12: downloads code and runs it: …".
std::string describe(const Finding& finding);

/// The checks S1 to S3, which are quick enough for every install. A finding that a new version keeps has the
/// same id, file and message, though its line may move.
std::vector<Finding> scanForRisks(const FileTree& files, std::string_view skill = {});

/// Warnings about `../` paths in a skill that lead somewhere in its source, but will lead nowhere once it is
/// installed beside `neighbours` (folder names). `files` came from `folder` of `source`.
std::vector<std::string> danglingReferences(const FileTree& files, SourceTree& source,
                                            const RelativePath& folder,
                                            const std::vector<std::string>& neighbours);

struct AuditOptions {
  bool siblings = false;    ///< Runs E0 and E1.
  bool listClaims = false;  ///< One D1 finding for each claim, not one for each skill.
  bool requireChangelog = false;
  bool external = false;  ///< Runs G1 and G2.
  /// Where else related skills may be, besides beside the skill and in `$HERMES_HOME/skills`.
  std::optional<fs::path> skillsRoot;
};

struct SkillAudit {
  std::string skill;
  fs::path folder;
  /// In the order of their ids, then of their places.
  std::vector<Finding> findings;
};

std::size_t countFindings(const std::vector<SkillAudit>& audits, FindingLevel level);

/// Runs every check on each skill in and below `paths`. It writes nothing there, and runs none of their code.
/// Throws a `Usage` error for a path that does not exist; any other trouble is a finding.
std::vector<SkillAudit> auditPaths(const std::vector<fs::path>& paths, const AuditOptions& options,
                                   const Environment& environment, Spool& spool);
/// The same for the skill in `folder` of a tree, such as a plugin that is about to be published. `name` is
/// the folder that it installs as.
std::vector<Finding> auditSkill(SourceTree& tree, const RelativePath& folder, const std::string& name,
                                const Environment& environment);

}  // namespace skills

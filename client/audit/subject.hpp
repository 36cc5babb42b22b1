#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "client/audit/audit.hpp"
#include "client/audit/text/text.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/process/process.hpp"

namespace skills::audit {

/// Where a skill is.
struct SkillPlace {
  SourceTree& tree;
  RelativePath folder;
  std::string name;
  /// Lets the checks look beyond the tree, and hand the folder to other programs.
  std::optional<Path> onDisk;
  /// Skills inside this one that get an audit of their own, from `folder`.
  std::vector<RelativePath> innerSkills;
};

/// One skill under audit: what the checks read, and where they leave their findings.
class Subject {
 public:
  /// Throws if the skill cannot be read.
  Subject(const SkillPlace& where, const AuditOptions& chosen, const Environment& surroundings);

  const SkillPlace& place;
  const AuditOptions& options;
  const Environment& environment;
  /// Without those of inner skills.
  FileTree files;
  /// "SKILL.md", in the case that it has here.
  RelativePath skillFile;
  SkillDocument document;
  /// The name of the specification's validator, if it ran and found nothing.
  std::string passedValidator;

  bool isInInnerSkill(const RelativePath& path) const;
  /// Whether the skill has a file or a folder at `path`.
  bool has(const RelativePath& path) const;
  /// The same for a path from the skill's folder that may climb out of it.
  bool reaches(const std::string& path) const;

  using TextVisitor = std::function<void(const RelativePath&, std::string_view)>;
  using LineVisitor = std::function<void(const RelativePath&, const TextLine&)>;
  using FileFilter = std::function<bool(const RelativePath&)>;
  /// These visit the text files that `wanted` accepts, as UTF-8.
  void forEachText(const FileFilter& wanted, const TextVisitor& visit) const;
  void forEachLine(const FileFilter& wanted, const LineVisitor& visit) const;

  /// Keeps only the first findings of one check in one file.
  void report(const char* id, FindingLevel level, const RelativePath& file, std::size_t line,
              std::string_view message);
  /// About SKILL.md.
  void report(const char* id, FindingLevel level, std::size_t line, std::string_view message) {
    report(id, level, skillFile, line, message);
  }
  std::vector<Finding> takeFindings() { return std::move(findings_); }

 private:
  std::vector<Finding> findings_;
  std::map<std::pair<std::string, RelativePath>, std::size_t> counts_;
};

/// The checks, each in the file of its name.
void checkFrontmatter(Subject& subject);   ///< A1 to A6, A8, P1
void checkSiblings(Subject& subject);      ///< A7, E0, E1
void checkBundledFiles(Subject& subject);  ///< B1, B2
void checkOutsidePaths(Subject& subject);  ///< B3, B4
void checkFolder(Subject& subject);        ///< B3 for links, B5, B6, F4
void checkScripts(Subject& subject);       ///< B7, F3
void checkDisclosure(Subject& subject);    ///< C1 to C3, F1, F2
void checkClaims(Subject& subject);        ///< D1
void checkOutsideGates(Subject& subject);  ///< G1, G2

/// Runs a program that a check relies on, away from the audited folder, so that no settings file there
/// steers it. Empty if it is absent, cannot start, or takes too long.
std::optional<ProcessResult> runTool(const Environment& environment, std::vector<std::string> arguments,
                                     std::string input = {});

/// `$HERMES_HOME`, or where Hermes is by default.
Path hermesHome(const Environment& environment);

}  // namespace skills::audit

#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "registry-schema/plugins/plugin.hpp"
#include "support/files/source_tree.hpp"
#include "support/http/credentials.hpp"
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

  /// S1 in what an agent reads as instructions: the only finding that stops an install or a publication.
  bool isHiddenText() const { return id == "S1" && level == FindingLevel::Error; }
  bool operator==(const Finding&) const = default;
};

/// "error", "warning", "info" or "skip".
std::string_view levelName(FindingLevel level);
/// "S2 pdf/SKILL.md:12: downloads code and runs it: …".
std::string describe(const Finding& finding);

/// The checks S1 to S3, which are quick enough for every install. A finding that a new version keeps has the
/// same id, file and message, though its line may move. `prompts` are commands and subagents, which
/// an agent reads as it does a SKILL.md.
std::vector<Finding> scanForRisks(const FileTree& files, std::string_view skill = {},
                                  const std::set<RelativePath>& prompts = {});

struct Check {
  std::string_view id;
  std::string_view summary;  ///< What holds if it finds nothing.
};

std::span<const Check> allChecks();
/// What the codes S1 to S3 stand for. Empty for any other.
std::string_view meaningOf(std::string_view id);
/// The checks S1 to S3 on a plugin's commands, subagents and rules, its hooks and servers, and its other
/// files outside `skillFolders`. Paths start at the plugin's root, and `name` takes the place of a skill's.
std::vector<Finding> scanPluginParts(SourceTree& tree, const Plugin& plugin, const std::string& name,
                                     const std::vector<RelativePath>& skillFolders);

/// What a file's text says that it reaches.
struct FileAccess {
  std::set<std::string> tools;  ///< Those that its frontmatter approves in advance.
  std::set<std::string> hosts;  ///< Those that it fetches from or sends to, and not those that it only links.
  std::set<std::string>
      packages;  ///< Those that it runs or installs: "npm:prettier@latest", "pypi:pdfplumber".
  /// The addresses of texts that it tells an agent to follow, which can change after any review.
  std::set<std::string> instructions;
  /// Those that an agent runs as it loads a prompt. A long one is cut, and a digest stands for the rest.
  std::set<std::string> commands;
};

/// Reads scripts and Markdown, and no other file. `isPrompt` says that an agent reads it as it does a
/// SKILL.md. The file `command.sh`, without a final line break, stands for the command line or the URL of a
/// server or a hook, where every host counts. No entry holds a credential: see `withoutCredentials`.
FileAccess readFileAccess(const RelativePath& path, const TreeFile& file, bool isPrompt);

/// A skill or a prompt, as it lies in its source.
struct Referrer {
  const FileTree& files;
  RelativePath folder;
  /// False for a single file, which is installed without the rest of its folder.
  bool ownsFolder = true;
  /// The plugin that it belongs to, if any.
  std::optional<RelativePath> pluginRoot;
  /// The folders of the skills that are installed beside it.
  const std::set<std::string>& neighbours;
};

/// A path in its text that leads somewhere in its source, but will lead nowhere once it is installed.
struct OutsideReference {
  std::string place;  ///< "SKILL.md:12".
  std::string mention;
  RelativePath target;
  /// What must be installed for it to work: the target, and what that is likely to need.
  RelativePath needed;
  /// It has no `../` or variable, so it could also mean a file of the user's project.
  bool isBare = false;
};

constexpr std::string_view pluginRootMention = "${CLAUDE_PLUGIN_ROOT}";

/// One for each different mention and need.
std::vector<OutsideReference> findOutsideReferences(const Referrer& referrer, SourceTree& source);

/// What `add` would make of a plugin.
struct PluginTrial {
  std::string refusal;  ///< Empty if it would install.
  std::vector<std::string> warnings;
  /// Sentences on what each agent would get, and would not.
  std::vector<std::string> shares;
};

struct AuditOptions {
  bool siblings = false;    ///< Runs E0 and E1.
  bool listClaims = false;  ///< One D1 finding for each claim, not one for each skill.
  bool requireChangelog = false;
  bool external = false;  ///< Runs G1 to G3.
  /// Where else related skills may be, besides beside the skill and in `$HERMES_HOME/skills`.
  std::vector<Path> skillsRoots;
  /// The ids of the checks whose findings are dropped.
  std::set<std::string> ignored;
  /// The real path of each place that `skills` installed, with its plugin's id.
  std::map<Path, std::string> installed;
  /// Those of their skill folders that nobody has edited, each with the part that it is a copy of.
  std::map<Path, std::string> copies;
  /// Needed for any plugin. The stages of `add` use this library, so the caller brings them.
  std::function<PluginTrial(SourceTree&, const Plugin&)> tryPlugin;
};

struct SkillAudit {
  std::string skill;
  Path folder;
  /// In the order of their ids, then of their places.
  std::vector<Finding> findings;
  /// It is about a plugin, less its skills, and `skill` is the plugin's name.
  bool isPlugin = false;
  /// The checks that the options or its plugin's manifest turn off.
  std::set<std::string> ignored;
  /// The name of the specification's validator, if it ran and found nothing.
  std::string passedValidator;
  /// The id of the plugin that it was installed with. Empty for the project's own.
  std::string installedFrom;
  /// Of a plugin, as in `PluginTrial`.
  std::vector<std::string> shares;
};

std::size_t countFindings(const std::vector<SkillAudit>& audits, FindingLevel level);

/// Runs every check on each skill in and below `paths`, and on the plugins there. It
/// writes nothing there, and runs none of their code. Throws a `Usage` error for a path that does not exist;
/// any other trouble is a finding.
std::vector<SkillAudit> auditPaths(const std::vector<Path>& paths, const AuditOptions& options,
                                   const Environment& environment, Spool& spool);
/// The same for the skill in `folder` of a tree, such as a plugin that is about to be published. `name` is
/// the folder that it installs as.
std::vector<Finding> auditSkill(SourceTree& tree, const RelativePath& folder, const std::string& name,
                                const Environment& environment);
/// The same for a plugin of a tree, less its `skills`.
std::vector<Finding> auditPlugin(SourceTree& tree, const Plugin& plugin,
                                 const std::vector<RelativePath>& skills, const AuditOptions& options,
                                 const Environment& environment);

}  // namespace skills

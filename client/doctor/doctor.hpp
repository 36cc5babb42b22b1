#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "client/agents/forecast.hpp"
#include "client/audit/audit.hpp"
#include "client/sources/source.hpp"
#include "client/workspace/naming.hpp"
#include "client/workspace/session.hpp"
#include "client/workspace/workspace.hpp"
#include "support/files/files.hpp"

namespace skills {

/// The questions that only read: `doctor`, `verify`, `outdated`, `diff` and `info`.

struct HealthIssue {
  std::string kind;
  Path path;
  std::string message;
  /// The next step, as a sentence without its full stop.
  std::string hint;
};

/// What `doctor` found: findings are faults, and notices are worth knowing.
class Diagnosis {
 public:
  /// A path has one issue of each of the kinds that say what stands there; other issues are kept once each.
  void addFinding(HealthIssue issue);
  void addNotice(HealthIssue issue);

  const std::vector<HealthIssue>& findings() const { return findings_; }
  const std::vector<HealthIssue>& notices() const { return notices_; }

 private:
  bool isNew(const HealthIssue& issue);

  std::vector<HealthIssue> findings_;
  std::vector<HealthIssue> notices_;
  std::set<std::tuple<std::string, std::string, std::string>> seen_;
};

/// The values of `HealthIssue::kind`, which scripts depend on.
namespace issue {
constexpr const char* danglingLink = "dangling-link";
constexpr const char* linkTurnedText = "link-turned-text";
constexpr const char* missing = "missing";
constexpr const char* behindLock = "behind-lock";
constexpr const char* copiesDiffer = "copies-differ";
constexpr const char* unloadable = "unloadable";
constexpr const char* revoked = "revoked";
constexpr const char* missingProgram = "missing-program";
constexpr const char* unreadable = "unreadable";
constexpr const char* edited = "edited";
constexpr const char* deadReference = "dead-reference";
constexpr const char* shadowed = "shadowed";
constexpr const char* overBudget = "over-budget";
constexpr const char* awaitsApproval = "awaits-approval";
constexpr const char* unsetVariable = "unset-variable";
constexpr const char* revocationUnknown = "revocation-unknown";
constexpr const char* conflictMarkers = "conflict-markers";
constexpr const char* blocked = "blocked";
constexpr const char* duplicate = "duplicate";
constexpr const char* notWhole = "not-whole";
constexpr const char* runsUnasked = "runs-unasked";
constexpr const char* notFollowed = "not-followed";
constexpr const char* barred = "barred";
constexpr const char* doesNotRun = "does-not-run";
}  // namespace issue

/// Examines the global scope, and the project around the working folder if there is one. Changes nothing.
Diagnosis diagnose(Session& session);

struct Mismatch {
  std::string plugin;
  Path path;
  std::string message;
  /// It is about local files, which no command takes away.
  bool isAddition = false;
  /// Set if the files are as locked, and may not be used all the same.
  std::string hint;
};

struct Verification {
  std::size_t skills = 0;
  std::vector<Mismatch> mismatches;
  std::vector<std::string> notes;
};

/// Compares the disk with the lock, or else the records, the lock with the manifest, and both with the policy
/// and the known revocations. It reads a source only where the lock's notes cannot tell.
Verification verify(Workspace& workspace);

struct Freshness {
  enum class Status { Current, Outdated, Revoked, Unknown };

  std::string id;
  std::string name;
  std::string scope;
  /// The revision that is on the disk.
  std::string installed;
  Status status = Status::Current;
  /// The newest revision there is, and the newest that the plugin's range allows. Empty if unknown.
  std::string latest;
  std::string wanted;
  /// Why it was revoked, why a link is stale, or why its source could not be asked.
  std::string reason;
  /// The revision that the lock names, if the files are behind it.
  std::optional<std::string> locked;
  /// The folder of its project, where several are checked.
  std::string project;
};

/// "current", "outdated", "revoked" or "unknown".
std::string_view describe(Freshness::Status status);

/// Asks the sources of `plugins`, and writes nothing to the scope.
std::vector<Freshness> checkFreshness(Workspace& workspace, const std::vector<const LockedPlugin*>& plugins);

struct PartDifference {
  std::string plugin;
  /// The folder of the edited files. For an upstream change, a skill's folder or the kind of part.
  std::string label;
  FileTree before;
  FileTree after;
};

/// From each installed version to each edited copy of it.
std::vector<PartDifference> findEdits(Workspace& workspace, const std::vector<Named>& selected);
/// From each installed version to the one that `update` would take.
std::vector<PartDifference> findUpstreamChanges(Workspace& workspace, const std::vector<Named>& selected);

/// How a plugin differs between two locks.
struct LockChange {
  std::optional<LockedPlugin> before;
  std::optional<LockedPlugin> after;
  PluginAccess gained;
  PluginAccess lost;
  bool leavesHistory = false;
  /// The subjects of upstream's commits between the two, newest first.
  std::vector<std::string> commits;
  /// Those that are new, each as a line that starts with its code.
  std::vector<std::string> findings;
  std::vector<PartDifference> differences;

  const LockedPlugin& plugin() const { return after ? *after : before.value(); }
};

struct LockComparison {
  std::vector<LockChange> changes;
  /// What could not be read or checked.
  std::vector<Error> failures;
};

/// From the lock at a git revision to the present one, for the plugins that `names` mean in either, or for
/// all. It needs no installed file.
LockComparison compareWithRevision(Workspace& workspace, const std::string& revision,
                                   const std::vector<std::string>& names);

/// From the last reviewed content that the lock has had, or else from nothing.
LockComparison compareWithReviewed(Workspace& workspace, const LockedPlugin& plugin);

/// One plugin in one of the machine's scopes.
struct PluginStanding {
  Scope scope;
  std::string id;
  std::string revision;
  /// Whether any of its files or entries is there.
  bool isPresent = false;
  std::optional<std::string> revoked;
  std::optional<std::string> barred;
  /// False if its registry could not be asked.
  bool isChecked = true;
};

struct MachineSurvey {
  std::vector<PluginStanding> plugins;
  /// Of the scopes that could not be read.
  std::vector<Error> failures;
};

/// Every scope that this user has records of, and whose folder is still there.
MachineSurvey surveyMachine(Session& session);

struct PreviewFile {
  RelativePath path;
  std::uint64_t size = 0;
  bool executable = false;
};

struct SkillPreview {
  std::string name;  ///< Of the folder that it installs as.
  std::string description;
  std::string body;  ///< The Markdown after the frontmatter.
  std::vector<PreviewFile> files;
  std::vector<Finding> findings;
  /// Estimates: what every session pays for its entry in an agent's list, and what using it adds.
  std::size_t listTokens = 0;
  std::size_t bodyTokens = 0;
  SkillFacts facts;
};

/// What someone should know before installing. It is plain data, and outlives the session's sources.
struct PluginPreview {
  std::vector<Release> releases;  ///< Newest first.
  Release shown;
  std::vector<SkillPreview> skills;
  /// What it holds besides skills, such as "3 commands, hooks".
  std::string extras;
  /// Its commands, subagents and rules, named as in "command /review".
  std::vector<SkillPreview> prompts;
  /// In all but its skills. Absent if only those were read.
  std::optional<std::vector<Finding>> otherFindings;

  /// The skills, then the prompts.
  std::vector<const SkillPreview*> texts() const;
  std::vector<Finding> findings() const;
  /// "2 findings", "no findings in its skills".
  std::string scanSummary() const;
};

/// Reads the release that `add` would choose, and installs nothing. `plugin` picks one of several plugins in
/// a repository or folder.
PluginPreview previewPlugin(Session& session, const Source& source, const std::string& plugin = {});
/// What installing it here would do to the list of each agent in use that cuts its list.
std::vector<ListForecast> forecastLists(const PluginPreview& preview, const Environment& environment);

}  // namespace skills

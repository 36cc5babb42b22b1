#pragma once

#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "support/files/files.hpp"

namespace skills {

struct HealthIssue {
  std::string kind;
  fs::path path;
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
}  // namespace issue

}  // namespace skills

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/installer/landing.hpp"
#include "client/model/plan.hpp"
#include "client/reconcile/target.hpp"
#include "client/workspace/policy.hpp"

namespace skills {

/// The checks that stand before every write: policy, revocation, hidden text and the user's consent.
class Admission {
 public:
  Admission(Session& session, const Request& request) : session_(session), request_(request) {}

  /// Adds to the target's consent the servers and hooks that the user names or agrees to, and says which are
  /// withheld. Neither a project's files nor `--yes` can give it.
  void settleConsent(Workspace& workspace, Target& target);
  /// Asks about what else the review found to run, and takes out of the plan what the user does not agree to.
  void settleTriggers(Landing& landing, Plan& plan, Consent& consent);

  /// Notes in the target each plugin that may not be written. A registry that cannot be asked is a warning,
  /// unless policy demands the check.
  void refuse(const Plan& plan, Target& target);
  /// Makes all checks, shows the plan and asks the user. Throws if anything says no. Empty in a dry run.
  std::optional<AdmittedPlan> admit(Plan& plan);

 private:
  bool agreesToServer(const LockedPlugin& plugin, const Part& server, const User::Look& look);
  bool agreesToHooks(const PlannedPlugin& planned, LockedPlugin& plugin, const User::Look& look);
  void settlePart(Workspace& workspace, PlannedPlugin& planned, const Part& part, Target& target);
  bool asks(const std::string& details, const std::string& question, const User::Look& look = {});

  bool needsRegistry(const PlannedPlugin& planned);
  void prefetchRegistries(const Plan& plan);
  void check(const PlannedPlugin& planned, std::vector<std::string>& warnings);
  void checkAccess(const PlannedPlugin& planned, const LockedPlugin& plugin);
  void checkRequired(const PlannedPlugin& planned);
  void checkReviews(const PlannedPlugin& planned, const LockedPlugin& plugin,
                    std::vector<std::string>& warnings);
  bool checkWithRegistry(const LockedPlugin& plugin);

  Session& session_;
  const Request& request_;
  /// So that planning again asks neither the user nor a registry again.
  std::map<std::string, bool> answers_;
  std::map<std::string, RevocationStatus> statuses_;
};

/// Throws `Refused` if the machine's policy requires the plugin.
void requireUnrequired(Session& session, const std::string& id);

/// Throws `Refused` if the policy bars hooks, and one of the triggers is a hook that asks nobody, or was
/// agreed to. With `onlyWritten`, those pass that are there already.
void requireNoHooks(const Policy& policy, const LockedPlugin& plugin, const std::vector<Trigger>& triggers,
                    bool onlyWritten);

}  // namespace skills

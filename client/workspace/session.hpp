#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "client/model/plan.hpp"
#include "client/sources/marketplace.hpp"
#include "client/sources/sources.hpp"
#include "client/workspace/manifest.hpp"
#include "client/workspace/policy.hpp"
#include "support/user.hpp"

namespace skills {

/// What one run of a command works with. The costly parts are made on first use.
class Session {
 public:
  Session(Environment surroundings, User& asked);
  virtual ~Session();

  /// Puts a plan before the user, ahead of any question about it.
  virtual void show(const Plan& plan) = 0;

  const Environment environment;
  User& user;
  Spool spool;

  bool offline = false;
  bool yes = false;
  bool dryRun = false;

  /// Whether a choice that the command line leaves open may be put to the user.
  bool mayAsk() const { return user.interactive() && !yes; }

  /// Sets the project whose marketplaces and policy count; none for the global scope. Until this is called it
  /// is the project around the working folder, if any. Drops what was read for the previous one, so earlier
  /// references and packages end here.
  void useProject(std::optional<fs::path> root);
  /// For an undo, whose manifest may name marketplaces that the present one does not.
  void addMarketplaces(const std::vector<MarketplaceSpec>& marketplaces);

  /// Null outside a project.
  const Manifest* manifest();
  const Policy& policy();
  Sources& sources();

 private:
  bool projectChosen_ = false;
  std::optional<fs::path> projectRoot_;
  std::unique_ptr<Manifest> manifest_;
  std::vector<MarketplaceSpec> moreMarketplaces_;
  std::optional<Policy> policy_;
  std::unique_ptr<Sources> sources_;
};

}  // namespace skills

#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/model/plan.hpp"
#include "client/sources/marketplace.hpp"
#include "client/sources/sources.hpp"
#include "client/workspace/manifest.hpp"
#include "client/workspace/policy.hpp"
#include "client/workspace/scope_files.hpp"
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
  /// While revocations are asked about, a project's policy bars no contact, or it could keep a plugin from
  /// being recalled.
  bool isRecalling = false;
  /// The sources that the command line names.
  std::vector<std::string> typed;

  /// Whether a choice that the command line leaves open may be put to the user.
  bool mayAsk() const { return user.interactive() && !yes; }

  /// Sets the scope whose marketplaces and policy count. Until this is called it is the project around the
  /// working folder, if any. Drops what was read for the previous one, so earlier references and packages end
  /// here.
  void useScope(ScopeFiles files);
  const ScopeFiles& scopeFiles();
  /// For after a change of the config. Earlier references and packages end here.
  void forgetSources() { sources_.reset(); }
  /// For an undo, whose manifest may name marketplaces that the present one does not.
  void addMarketplaces(const std::vector<MarketplaceSpec>& marketplaces);

  /// Null in a scope that cannot have one.
  const Manifest* manifest();
  const Policy& policy();
  /// Without what any project adds.
  const Policy& machinePolicy();
  Sources& sources();

  /// The text of a patch, as UTF-8. Empty if there is no such file.
  std::optional<std::string> readPatch(const RelativePath& path);
  /// By digest: the patches that were read or made so far.
  std::map<Digest, std::string> patches;

  /// These two say what the scope's files and the folders on this machine hold.
  virtual std::optional<std::string> readScopeFile(std::string_view path);
  /// Null if there is no such folder.
  virtual std::shared_ptr<SourceTree> openFolder(const Path& folder);

 private:
  /// What the user typed or configured, as opposed to what a project names.
  std::vector<std::string> ownAddresses();

  const std::vector<std::unique_ptr<Manifest>>& enclosingManifests();

  std::optional<ScopeFiles> files_;
  std::optional<std::vector<std::unique_ptr<Manifest>>> enclosing_;
  std::unique_ptr<Manifest> manifest_;
  std::vector<MarketplaceSpec> moreMarketplaces_;
  std::optional<Policy> policy_;
  std::optional<Policy> machinePolicy_;
  std::unique_ptr<Sources> sources_;
};

}  // namespace skills

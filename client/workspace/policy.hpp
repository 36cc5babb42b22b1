#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/sources/marketplace.hpp"
#include "client/sources/source.hpp"

namespace skills {

class JsonReader;

/// Whose reviews satisfy one file's `requireReview`. With neither list, any in the project's own file does.
struct ReviewRule {
  std::string file;
  bool isMachines = false;
  /// Names or fingerprints.
  std::vector<std::string> registries;
  /// Lines in OpenSSH's allowed-signers format.
  std::vector<std::string> signers;
};

/// One rule as a file has it.
struct StatedRule {
  std::string name;
  std::string value;  ///< As JSON.
  std::string file;
};

/// Rules on what may be installed, from any number of files. Every file's rules hold, so one file can only
/// tighten what another says.
class Policy {
 public:
  /// The rules of /etc/skills/policy.json and of the file that `SKILLS_POLICY` names.
  static Policy ofMachine(const Environment& environment);
  /// `file` is named in refusals.
  void add(const JsonReader& rules, const std::string& file, bool isMachines = false);

  /// Throws `Refused`. `location` is a source's text, a registry's URL or folder, or "starter".
  void permit(std::string_view location, Trust trust, const Environment& environment) const;
  /// Why `release` may not be chosen yet, or "" if it may.
  std::string objectionToAge(const Release& release, Time now) const;
  /// The file that demands a revocation check, or "".
  std::string requiresRevocationCheck() const;
  /// The file that bars hooks, LSP servers, monitors and `bin/`, or "".
  std::string barsHooks() const;
  /// The file that keeps an upgrade from reaching more than the locked version did, or "".
  std::string barsNewAccess() const;
  /// The file that allows only what a registry has signed, or "".
  std::string requiresSignatures() const;
  /// Throws `Refused` if this program is older than a `minimumVersion`.
  void requireVersion() const;
  /// The file that bars MCP servers, or "".
  std::string barsServers() const;
  /// The file whose `deny` has the plugin, or "".
  std::string denies(const std::string& id, const std::string& name) const;
  /// The file that requires the plugin in the global scope, or "".
  std::string demands(const std::string& id) const;
  std::vector<std::string> requiredPlugins() const;
  /// Whether the machine's keeper has agreed to the hooks of this plugin of one of the policy's signed
  /// registries.
  bool trustsHooksOf(const std::string& id) const;
  const std::vector<MarketplaceSpec>& marketplaces() const { return marketplaces_; }
  const std::vector<ReviewRule>& reviewRules() const { return reviewRules_; }
  const std::vector<StatedRule>& stated() const { return stated_; }
  bool limitsReleaseAge() const;
  bool allowsPublicDirectory() const;
  bool empty() const { return rules_.empty(); }

 private:
  struct Rules {
    std::string file;
    std::optional<std::vector<std::string>> allowedSources;
    bool signedOnly = false;
    bool requireRevocationCheck = false;
    bool publicDirectory = true;
    bool allowHooks = true;
    bool noNewAccess = false;
    std::chrono::seconds minimumReleaseAge{0};
    bool allowServers = true;
    std::vector<std::string> deny;
    std::vector<std::string> require;
    std::vector<std::string> trustHooks;
    /// Set only if this program is older.
    std::string lackingVersion;
  };
  std::string fileWhere(bool Rules::*rule, bool value) const;

  void addMachinesRules(const JsonReader& rules, Rules& added);

  std::vector<Rules> rules_;
  std::vector<MarketplaceSpec> marketplaces_;
  std::vector<ReviewRule> reviewRules_;
  std::vector<StatedRule> stated_;
};

/// Whether `location` is the place that `pattern` names, or lies below it. A '*' stands for part of one name.
bool matchesSourcePattern(std::string_view pattern, std::string_view location);

std::vector<std::string> policyRuleNames();

}  // namespace skills

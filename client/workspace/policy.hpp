#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/sources/source.hpp"

namespace skills {

class JsonReader;

/// Rules on what may be installed, from any number of files. Every file's rules hold, so one file can only
/// tighten what another says.
class Policy {
 public:
  /// The rules of /etc/skills/policy.json and of the file that `SKILLS_POLICY` names.
  static Policy ofMachine(const Environment& environment);
  /// `file` is named in refusals.
  void add(const JsonReader& rules, const std::string& file);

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
  };
  std::string fileWhere(bool Rules::*rule, bool value) const;

  std::vector<Rules> rules_;
};

/// Whether `location` is the place that `pattern` names, or lies below it. A '*' stands for part of one name.
bool matchesSourcePattern(std::string_view pattern, std::string_view location);

std::vector<std::string> policyRuleNames();

}  // namespace skills

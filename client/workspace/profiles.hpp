#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client/model/installation.hpp"
#include "client/workspace/part_finder.hpp"
#include "support/error.hpp"
#include "support/process/environment.hpp"

namespace skills {

/// Stands for a choice of no profile.
constexpr std::string_view noProfile = "none";

/// By id, for each plugin that profiles decide about: the keys of its parts that are off, or
/// `PersonalSwitches::all`.
using UnchosenParts = std::map<std::string, std::set<std::string>>;

/// The named sets of a manifest.
struct ProfileLists {
  /// As `PartFinder` reads them.
  std::map<std::string, std::vector<std::string>> members;
  std::vector<std::string> defaults;

  /// A dependency follows the plugins that need it.
  UnchosenParts unchosen(const std::vector<const LockedPlugin*>& plugins,
                         const std::vector<std::string>& chosen, const ScopeFiles& files) const;
  /// A sentence for each member that names nothing.
  std::vector<std::string> describeStrays(const std::vector<const LockedPlugin*>& plugins,
                                          const ScopeFiles& files) const;
  /// Drops the members that named something `before` and name nothing `after`, and follows `newIds`.
  void follow(const std::vector<const LockedPlugin*>& before, const std::vector<const LockedPlugin*>& after,
              const std::map<std::string, std::string>& newIds, const ScopeFiles& files);

  bool operator==(const ProfileLists&) const = default;
};

/// Why a profile cannot be called that, or "".
std::string objectionToProfileName(std::string_view name);

/// Which profiles one user has chosen in one worktree, or in the global scope. No commit holds that.
class ProfileChoice {
 public:
  ProfileChoice() = default;
  ProfileChoice(const Scope& scope, const Environment& environment);
  /// Empty in a scope that has no manifest.
  static Path fileOf(const Scope& scope, const Environment& environment);

  /// What `choose` was given, else `SKILLS_PROFILE`, else the stored choice, else the defaults.
  std::vector<std::string> inForce(const ProfileLists& lists) const;
  bool isDefault() const { return !chosen_; }
  bool isFromVariable() const { return isFromVariable_; }
  /// Nothing goes back to the defaults.
  void choose(std::optional<std::vector<std::string>> names);
  /// Throws `Refused` if this run was told to choose a profile that there is not.
  void requireKnown(const ProfileLists& lists) const;
  /// What stores the choice, if that differs from the stored one.
  std::vector<DocumentChange> documents(const ProfileLists& lists) const;

 private:
  Path file_;
  std::optional<std::vector<std::string>> stored_;
  std::optional<std::vector<std::string>> chosen_;
  bool isFromVariable_ = false;
};

}  // namespace skills

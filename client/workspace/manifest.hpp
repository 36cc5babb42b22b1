#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/model/installation.hpp"
#include "client/model/selection.hpp"
#include "client/sources/marketplace.hpp"
#include "client/workspace/policy.hpp"
#include "client/workspace/profiles.hpp"
#include "client/workspace/scope_files.hpp"
#include "support/json/json_fwd.hpp"

namespace skills {

class JsonReader;

constexpr std::string_view manifestFileName = "skills.json";

/// The path of a patch, as a manifest or a lock gives it. An update rewrites that file, so not any will do.
RelativePath readPatchPath(const JsonReader& value);

/// `skills.json`. People edit it, so a change keeps its order, its unknown keys and its layout.
class Manifest {
 public:
  /// No text, as for a missing file, reads as empty. Merge markers are resolved by taking both sides, where
  /// they agree.
  Manifest(ScopeFiles files, std::optional<std::string> text);
  ~Manifest();

  const std::vector<Selection>& entries() const { return entries_; }
  /// The one that is about `plugin`, or null.
  const Selection* entryFor(const LockedPlugin& plugin) const;
  const std::vector<std::string>& defaultAgents() const { return defaultAgents_; }
  const std::vector<MarketplaceSpec>& marketplaces() const { return marketplaces_; }
  const ProfileLists& profiles() const { return profiles_; }
  /// Whether git is to ignore what is installed. Empty if it does not say.
  std::optional<bool> ignoresFiles() const { return ignoresFiles_; }
  void addRulesTo(Policy& policy) const;
  bool exists() const { return text_.has_value(); }
  bool conflicted() const { return conflicted_; }

  struct Edit {
    struct Wanted {
      /// Null for a new plugin. What did not change since `before` stays as people wrote it.
      const LockedPlugin* before = nullptr;
      const LockedPlugin* after = nullptr;
    };
    std::vector<Wanted> wanted;
    std::vector<const LockedPlugin*> unwanted;
    std::vector<MarketplaceSpec> addedMarketplaces;
    std::vector<std::string> unusedMarketplaces;
    bool ignoresFiles = false;
    /// Absent leaves them as they are.
    std::optional<ProfileLists> profiles;
  };
  struct Rewrite {
    std::string text;
    bool changed = false;
    bool empty = false;  ///< It says nothing any more.
  };
  Rewrite rewrite(const Edit& edit) const;

 private:
  ScopeFiles files_;
  std::optional<std::string> text_;
  std::unique_ptr<Json> document_;
  bool conflicted_ = false;
  std::optional<bool> ignoresFiles_;
  std::vector<Selection> entries_;
  std::vector<std::string> defaultAgents_;
  std::vector<MarketplaceSpec> marketplaces_;
  ProfileLists profiles_;
};

}  // namespace skills

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/project/family.hpp"
#include "client/project/policy.hpp"
#include "client/sources/marketplace.hpp"

namespace skills {

constexpr std::string_view manifestFileName = "skills.json";

/// One thing that a project wants.
struct ManifestEntry {
  std::string key;  ///< As written.
  Source source;    ///< With the entry's range and ref. Its marketplace is empty if the key names none.
  std::string plugin;
  /// Names, folders or paths. Absent for all that the source has.
  std::optional<std::vector<std::string>> skills;
  std::vector<std::string> agents;
  std::map<std::string, std::string> renames;
  std::vector<std::string> servers;
  bool fullDepth = false;

  bool describes(const Family& family) const;
  bool wants(const FamilySkill& skill) const;
};

/// Whether a manifest's word for a skill means this one.
bool namesSkill(std::string_view word, const FamilySkill& skill);

/// `skills.json`. People edit it, so a change keeps its order, its unknown keys and its layout.
class Manifest {
 public:
  /// A missing file reads as empty. Merge markers are resolved by taking both sides, where they agree.
  explicit Manifest(fs::path projectRoot);
  ~Manifest();

  const std::vector<ManifestEntry>& entries() const { return entries_; }
  const std::vector<std::string>& defaultAgents() const { return defaultAgents_; }
  const std::vector<MarketplaceSpec>& marketplaces() const { return marketplaces_; }
  void addRulesTo(Policy& policy) const;
  bool exists() const { return text_.has_value(); }
  bool conflicted() const { return conflicted_; }

  struct Edit {
    struct Wanted {
      /// Null for a new family. What did not change since `before` stays as people wrote it.
      const Family* before = nullptr;
      const Family* after = nullptr;
    };
    std::vector<Wanted> wanted;
    std::vector<const Family*> unwanted;
    std::vector<MarketplaceSpec> addedMarketplaces;
    std::vector<std::string> unusedMarketplaces;
  };
  struct Rewrite {
    std::string text;
    bool changed = false;
    bool empty = false;  ///< It says nothing any more.
  };
  Rewrite rewrite(const Edit& edit) const;

 private:
  fs::path root_;
  std::optional<std::string> text_;
  std::unique_ptr<Json> document_;
  bool conflicted_ = false;
  std::vector<ManifestEntry> entries_;
  std::vector<std::string> defaultAgents_;
  std::vector<MarketplaceSpec> marketplaces_;
};

}  // namespace skills

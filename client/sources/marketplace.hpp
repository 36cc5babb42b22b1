#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/sources/source.hpp"
#include "client/starter/starter.hpp"
#include "support/json/json_fwd.hpp"
#include "support/reporter.hpp"
#include "support/user.hpp"

namespace skills {

class JsonReader;

/// A marketplace as the user's config or a project's manifest lists it.
struct MarketplaceSpec {
  std::string name;
  /// A URL, git source text or a folder. A folder is absolute here, also where a file stores it as relative.
  std::string source;
  /// The SHA-256, in hex, of a signed registry's first root. Empty for a git or local marketplace.
  std::string fingerprint;
  std::vector<std::string> mirrors;
  /// The variable that holds a bearer token. Only the user's own config may name one.
  std::string tokenEnv;

  bool isSigned() const { return !fingerprint.empty(); }
  bool operator==(const MarketplaceSpec&) const = default;
};

/// Letters, digits, '.', '_' and '-', and not readable as a version range.
bool isMarketplaceName(std::string_view name);

/// A signed registry is known by its root, wherever it is served, and any other by its source.
bool isSameMarketplace(const MarketplaceSpec& left, const MarketplaceSpec& right);
/// A signed registry is `Signed`; any other is trusted as its source is.
Trust trustOf(const MarketplaceSpec& spec);

/// What a user typed for a marketplace or a mirror, as the config will hold it. Throws a `Usage` error for a
/// plugin's name.
std::string parseMarketplaceLocation(const std::string& text, const Environment& environment,
                                     Reporter& reporter);
/// Whether a signed registry could be served from there.
bool mayBeRegistry(const std::string& location);

/// Reads `{source, fingerprint?, mirrors?, tokenEnv?}`. Relative folders start at `folder`.
MarketplaceSpec readMarketplaceSpec(std::string name, const JsonReader& value, const Path& folder);
/// Writes that shape into `value`, and keeps its other keys.
void writeMarketplaceSpec(const MarketplaceSpec& spec, Json& value);

/// A marketplace that a command can use.
struct KnownMarketplace {
  enum class Origin { User, Project, Starter, Policy };
  MarketplaceSpec spec;
  Origin origin = Origin::User;
  Trust trust = Trust::Local;
};

/// Throws `Refused`, suggesting the nearest name.
const KnownMarketplace& requireMarketplace(const std::vector<KnownMarketplace>& known,
                                           const std::string& name);

/// Importing a large registry's catalogue takes a while, and only a search needs it.
enum class CatalogImport { Always, IfSmall };

struct MarketplaceSummary {
  std::string ownName;  ///< What a git or local marketplace calls itself.
  std::optional<std::uint64_t> plugins;
};

/// One plugin, as a marketplace's catalogue shows it.
struct Listing {
  std::string name;
  std::string marketplace;
  std::string version;
  std::string description;
  std::string category;
  std::vector<std::string> skills;
  Trust trust = Trust::Local;
  /// Its skills and other parts that have words of the query, best first.
  std::vector<std::string> matched;
};

struct ListingQuery {
  std::string words;        ///< Empty lists everything.
  std::string category;     ///< Empty for all.
  std::string marketplace;  ///< Empty for all.
  std::size_t limit = 20;
};

}  // namespace skills

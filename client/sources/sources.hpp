#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/sources/config.hpp"
#include "client/sources/marketplace.hpp"
#include "client/sources/source.hpp"
#include "index/registry_client.hpp"

namespace skills {

struct RegistryRoot;

/// By `SourceKind::name`. Null if there is none.
const SourceKind* findSourceKind(std::string_view name);

/// What a command is about to do with its sources. It decides how requests are batched.
struct Demand {
  enum class Extent {
    Versions,    ///< Compares pins, so no old copy may stand in: `outdated`, `update`.
    SomeSkills,  ///< Reads what the skills are, and then the files of a few.
    AllSkills,
    AllFiles,  ///< Whole plugins: `registry import`.
  };
  Extent extent = Extent::SomeSkills;
  /// Names, folders or paths of the few, where they are known.
  std::vector<std::string> skills;
  /// The names of the plugins that will be read whole.
  std::vector<std::string> plugins;
  /// Whether those are known to be wanted with every file of their folders.
  bool isIntact = false;
  /// Whether the descriptions of all that a marketplace holds will be read too.
  bool wantsCatalog = false;
  /// These two may make do with a marketplace's recent copy.
  enum class Purpose { Other, Show, Add };
  Purpose purpose = Purpose::Other;
  bool operator==(const Demand&) const = default;
};

struct RevocationStatus {
  std::optional<std::string> reason;
  /// False if a registry could not be asked, so that only remembered revocations count. True for sources
  /// that cannot revoke.
  bool checkedOnline = true;
};

/// The one way to reach registries, marketplaces, git, folders, archives and well-known indexes.
/// Answers are remembered for the object's life. For one thread.
class Sources {
 public:
  struct Options {
    bool offline = false;
    /// A credential in a URL's query serves for this command, and is not kept.
    bool dryRun = false;
    /// Lets ssh ask for a passphrase on the terminal.
    bool interactive = false;
    /// From a project's manifest: outside input. Their `tokenEnv` is ignored.
    std::vector<MarketplaceSpec> projectMarketplaces;
    /// Gives those of the machine's policy, whose names nothing else can take. May be null.
    std::function<std::vector<MarketplaceSpec>()> policyMarketplaces;
    /// Called before any contact, to throw if policy bars it. `location` is a source's `identity()`, a
    /// marketplace's `source`, or "starter". A git marketplace's entry that points elsewhere is asked too.
    std::function<void(const std::string& location, Trust trust)> permit;
    /// Stands in for reading a folder as it lies on the disk. Gives null if there is no such folder.
    std::function<std::shared_ptr<SourceTree>(const Path&)> openFolder;
    /// Whether the user, and not a cloned project, led to this URL's host. Null says so of all.
    std::function<bool(const std::string& url)> isOwnHost;
  };

  /// The three references must outlive this object and its packages.
  Sources(const Environment& environment, Spool& spool, Reporter& reporter, Options options);
  ~Sources();

  /// For a source that will be named by its text alone, which lacks the credential in its query.
  void lendCredential(const Source& source);

  void expect(Demand demand);
  /// Announces that the parts of these plugins may be read, so that those of one repository come together.
  void expect(Demand::Extent extent, const std::vector<const LockedPlugin*>& plugins);

  /// Says that `locked` is still the newest release if its marketplace is at one of `commits`, which spares
  /// reading that.
  void assumeNewest(Release locked, std::vector<std::string> commits);

  /// A place in the cache for small results that were slow to work out. Empty if there is none.
  std::string pastAnswer(const Digest& question) const;
  void keepAnswer(const Digest& question, std::string_view answer);

  /// Newest first and never empty: all versions of a registry's plugin whatever the range, else just one.
  /// A name that is unknown or ambiguous is `Refused`; a source that cannot be reached is `Failed`.
  const std::vector<Release>& releases(const Source& source);
  /// The versions that git tags name, newest first: `NAME--v1.2.3` for a marketplace's plugin, and for a
  /// repository the series of tags that is its folder's or its own,
  /// such as `v1.2.3`.
  const std::vector<Release>& taggedReleases(const Source& source);
  /// These two are for a plugin's name. `currentName` follows its marketplace's renames.
  bool offers(const Source& source);
  std::string currentName(const Source& source);
  /// These fetch side by side what `releases` and `open` will need. Failures are left for those to report.
  void prefetch(const std::vector<Source>& sources);
  void prefetch(const std::vector<Release>& releases);
  /// Refuses a revoked release.
  Package open(const Release& release);
  /// Exactly what `pin` names, with no network if the cache holds it. A folder is read as it is now.
  /// Does not ask for revocations: see `revocation`.
  Package restore(const Source& source, const Pin& pin);
  RevocationStatus revocation(const Source& source, const Pin& pin);
  /// False if both pin commits, and that of `ancestor` is not in the history of the other.
  bool descends(const Source& source, const Pin& pin, const Pin& ancestor);
  /// The subjects of the commits that `newer` has and `older` lacks, newest first. Empty unless both pin
  /// commits.
  std::vector<std::string> commitSubjects(const Source& source, const Pin& newer, const Pin& older);
  /// Narrows `package` to the plugin of that name among those that it holds. An empty name changes nothing.
  Package narrow(Package package, const std::string& plugin);

  /// For the entries of a marketplace that was opened as a package, and need not have been added.
  void prefetch(const std::vector<MarketplaceEntry>& entries);
  Package open(const Package& marketplace, const MarketplaceEntry& entry);

  const Config& config();
  /// The project's, the user's, then the starter.
  const std::vector<KnownMarketplace>& marketplaces();
  /// The one of those that `source` names. Null if it names none, or an unknown one.
  const KnownMarketplace* marketplaceOf(const Source& source);

  /// Best first. Refreshes each catalogue once, unless offline; one that cannot be reached is named in a
  /// warning and its last copy serves.
  std::vector<Listing> search(const ListingQuery& query);
  /// Throws if `search` had no catalogue of some marketplace, so that finding nothing proves nothing.
  void requireAllSearched() const;
  std::vector<std::string> categories();
  /// Brings a marketplace up to date, or throws. It need not be one of `marketplaces()`.
  MarketplaceSummary refresh(const MarketplaceSpec& spec, CatalogImport import);
  /// Its first plugins by name. It need not be one of `marketplaces()` either.
  std::vector<Listing> listingsOf(const MarketplaceSpec& spec, std::size_t limit);
  /// The first root of the signed registry at `spec.source`. Empty if something else is there.
  std::optional<RegistryRoot> registryRoot(const MarketplaceSpec& spec);

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace skills

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/sources/provider.hpp"
#include "client/sources/sources.hpp"
#include "index/catalog/search_index.hpp"

namespace skills {

struct RegistryAddress;

/// One marketplace. Ask for the releases only of a name that it `offers`.
class MarketplaceReader : public Provider {
 public:
  /// Costs no more than reading the marketplace's own index.
  virtual bool offers(const std::string& name) = 0;
  /// What a plugin is called after all its renames.
  virtual std::string currentName(const std::string& name) { return name; }
  virtual RevocationStatus revocation(const Source& /*source*/, const Pin& /*pin*/) { return {}; }

  /// Throws if the marketplace cannot be read now, and leaves the catalogue as it was.
  virtual MarketplaceSummary refresh(CatalogImport import) = 0;
  /// As the last refresh left it, by this command or an earlier one.
  virtual SearchIndex& catalog() = 0;
};

/// Where a signed registry is, with the token that the user's config names.
RegistryAddress registryAddressOf(const MarketplaceSpec& spec, const Environment& environment);
std::unique_ptr<MarketplaceReader> makeRegistryReader(SourceContext& context, RegistryAddress address);
/// A git or local marketplace. `sources` reads its files, and those that its entries point at.
std::unique_ptr<MarketplaceReader> makeManifestReader(SourceContext& context, Provider& sources,
                                                      const MarketplaceSpec& spec);

/// All marketplaces of a command: decides which one a plugin's name means, and searches them together.
class Marketplaces : public Provider {
 public:
  /// `sources` reads what is not a marketplace's name.
  Marketplaces(SourceContext& context, Provider& sources) : context_(context), sources_(sources) {}

  std::vector<Release> releases(const Source& source) override;
  std::vector<Release> taggedReleases(const Source& source, const std::string& prefix) override;
  void prefetchReleases(const std::vector<Source>& sources) override;
  void prefetchPackages(const std::vector<Release>& releases) override;
  Package open(const Release& release) override;
  Package restore(const Source& source, const Pin& pin) override;
  RevocationStatus revocation(const Source& source, const Pin& pin);

  std::string currentName(const Source& source) {
    return readerOf(source.marketplace).currentName(source.location);
  }
  bool offers(const Source& source);
  const std::vector<KnownMarketplace>& known();
  /// Asks policy first.
  std::unique_ptr<MarketplaceReader> makeReader(const MarketplaceSpec& spec);
  std::vector<Listing> search(const ListingQuery& query);
  std::vector<std::string> categories();
  void requireAllSearched() const;

 private:
  const KnownMarketplace* find(const std::string& name);
  MarketplaceReader& readerOf(const std::string& name);
  /// For a pin, which may say enough to do without a marketplace that was never added.
  MarketplaceReader& readerOf(const Source& source, const Pin& pin);
  void prefetchGitMarketplaces();
  std::string marketplaceOffering(const std::string& name);
  bool mayOffer(const std::string& marketplace, const std::string& name);
  Error unknownPlugin(const Source& source);
  /// Null if policy bars it, or its catalogue cannot be opened.
  SearchIndex* freshCatalogOf(const std::string& name);
  template <typename Question>
  auto askCatalogs(const Question& question);
  std::vector<Listing> searchCatalogs(const ListingQuery& query);

  SourceContext& context_;
  Provider& sources_;
  std::vector<KnownMarketplace> known_;
  std::map<std::string, std::unique_ptr<MarketplaceReader>> readers_;
  std::map<std::string, SearchIndex*> freshCatalogs_;
  /// Why the first marketplace that has no whole catalogue has none.
  std::optional<Error> unsearched_;
  bool prefetchedGit_ = false;
};

}  // namespace skills

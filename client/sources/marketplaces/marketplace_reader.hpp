#pragma once

#include <memory>
#include <string>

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

}  // namespace skills

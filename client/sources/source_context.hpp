#pragma once

#include <optional>

#include "cache/store.hpp"
#include "client/sources/sources.hpp"
#include "index/registry_client.hpp"
#include "support/http/http.hpp"

namespace skills {

/// What all kinds of source share during one command. The config is only read once something needs it.
class SourceContext {
 public:
  SourceContext(const Environment& surroundings, Spool& blobs, Reporter& messages, Sources::Options choices);

  const Config& config();
  CacheStore& store();
  const RegistryContext& registries();
  /// Throws if policy bars `location`.
  void permit(const std::string& location, Trust trust) const;

  const Environment& environment;
  Spool& spool;
  Reporter& reporter;
  const Sources::Options options;
  HttpClient http;
  Demand demand;

 private:
  std::optional<Config> config_;
  std::optional<CacheStore> store_;
  std::optional<RegistryContext> registries_;
};

/// A folder of the cache for `subject`, below `kind`.
fs::path cacheFolderFor(SourceContext& context, std::string_view kind, std::string_view subject,
                        std::string_view label);

}  // namespace skills

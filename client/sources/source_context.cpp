#include "client/sources/source_context.hpp"

#include <fmt/format.h>

namespace skills {

SourceContext::SourceContext(const Environment& surroundings, Spool& blobs, Reporter& messages,
                             Sources::Options choices)
    : environment(surroundings),
      spool(blobs),
      reporter(messages),
      options(std::move(choices)),
      http(surroundings, messages) {}

const Config& SourceContext::config() {
  if (!config_) {
    config_ = loadConfig(environment);
  }
  return *config_;
}

CacheStore& SourceContext::store() {
  return store_ ? *store_ : store_.emplace(environment.cacheFolder(), config().cacheBytes);
}

const RegistryContext& SourceContext::registries() {
  return registries_ ? *registries_
                     : registries_.emplace(
                           RegistryContext{environment, http, store(), spool, reporter, options.offline});
}

void SourceContext::permit(const std::string& location, Trust trust) const {
  if (options.permit) {
    options.permit(location, trust);
  }
}

fs::path cacheFolderFor(SourceContext& context, std::string_view kind, std::string_view subject,
                        std::string_view label) {
  constexpr std::size_t keyLength = 24;
  return context.store().useFolder(fmt::format("{}/{}", kind, Digest::of(subject).hex().substr(0, keyLength)),
                                   label);
}

}  // namespace skills

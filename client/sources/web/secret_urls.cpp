#include "client/sources/web/secret_urls.hpp"

#include <fmt/format.h>

#include "support/files/files.hpp"
#include "support/http/credentials.hpp"
#include "support/text/text.hpp"

namespace skills {

void SecretUrls::lend(const Source& source) {
  if (!source.secretUrl.empty()) {
    lent_[source.location] = source.secretUrl;
  }
}

std::string SecretUrls::urlOf(const Source& source) const {
  if (const auto lent = lent_.find(source.location); lent != lent_.end()) {
    return lent->second;
  }
  if (!hasMaskedQuery(source.location)) {
    return source.location;
  }
  if (auto kept = readFileIfExists(fileOf(source))) {
    return std::move(*kept);
  }
  throw Error(ExitCode::Failed,
              fmt::format("{} needs a credential that this machine lacks", printableLine(source.location)),
              credentialHint(source));
}

void SecretUrls::keep(const Source& source) const {
  const auto lent = lent_.find(source.location);
  if (lent != lent_.end() && readFileIfExists(fileOf(source)) != lent->second) {
    replaceFile(fileOf(source), lent->second, Durability::Synced, 0600);
  }
}

Path SecretUrls::fileOf(const Source& source) const {
  return environment_.stateFolder() / "credentials" / Digest::of(source.location).hex();
}

std::string credentialHint(const Source& source) {
  return fmt::format(
      "run `skills add {} --list` once with a valid credential in place of {}, and this machine will keep it",
      shellQuote(printableLine(source.location)), credentialMask);
}

}  // namespace skills

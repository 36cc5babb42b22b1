#include "client/installer/scope_storage.hpp"

#include <fmt/format.h>

#include "support/digest.hpp"
#include "support/files/file_moves.hpp"

namespace skills {

ScopeStorage::ScopeStorage(const Environment& environment, const Scope& scope)
    : ScopeStorage(environment,
                   fmt::format("{}-{:.16}", scope.kindName(), Digest::of(scope.root.native()).hex())) {}

ScopeStorage::ScopeStorage(const Environment& environment, const std::string& key)
    : folder_(environment.stateFolder() / "scopes" / key), pendingFile_(pendingFolder(environment) / key) {}

fs::path ScopeStorage::pendingFolder(const Environment& environment) {
  return environment.stateFolder() / "pending";
}

void ScopeStorage::create() const {
  if (!createFolders(folder_).empty()) {
    setMode(folder_, 0700);
  }
}

fs::path ScopeStorage::historyEntry(std::int64_t number) const {
  return historyFolder() / fmt::format("{}.json", number);
}

fs::path ScopeStorage::savedFolder(std::int64_t number) const {
  return historyFolder() / std::to_string(number);
}

}  // namespace skills

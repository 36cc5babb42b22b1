#include "client/workspace/consent/consent_store.hpp"

#include <fmt/format.h>

#include "client/agents/destinations.hpp"
#include "support/error.hpp"
#include "support/files/file_moves.hpp"
#include "support/json/json.hpp"
#include "support/json/json_fwd.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::int64_t consentFormat = 1;
constexpr const char* labelFile = "label.json";

/// The sign in a folder's label. Throws for a newer format.
std::string signIn(const Path& folder) {
  const auto text = readFileIfExists(folder / labelFile);
  if (!text) {
    return {};
  }
  const JsonOrigin origin{.name = (folder / labelFile).string(),
                          .hint = "delete its folder, and agree again"};
  const Json document = parseJson(*text, origin);
  const JsonReader label(document, origin);
  label.requireFormatVersion(consentFormat);
  return label.stringOr("sign");
}

std::optional<Path> folderWithSign(const Path& all, const std::string& sign) {
  for (const FolderEntry& entry : listFolder(all)) {
    try {
      if (signIn(all / entry.name) == sign) {
        return all / entry.name;
      }
    } catch (const Error&) {
      continue;  // What is wrong with another repository's must not stop this one.
    }
  }
  return std::nullopt;
}

}  // namespace

ConsentStore::ConsentStore(const Scope& scope, const Environment& environment) {
  const Path all = environment.stateFolder() / "consent";
  if (scope.isGlobal()) {
    folder_ = all / "global";
  } else {
    const auto git = gitFoldersOf(scope);
    key_ = git ? git->common : scope.root;
    folder_ = all / fmt::format("{}-{:.16}", scope.kindName(), Digest::of(key_.string()).hex());
  }
  if (statusOf(folder_).exists()) {
    signIn(folder_);
  } else if (const auto sign = key_.empty() ? std::nullopt : lastingIdentityOf(key_)) {
    // A move keeps the sign, and a copy or a clone has another.
    folder_ = folderWithSign(all, *sign).value_or(folder_);
  }
}

bool ConsentStore::exists() const {
  return statusOf(folder_ / labelFile).exists();
}

std::set<Digest> ConsentStore::contents() const {
  std::set<Digest> digests;
  for (const FolderEntry& entry : listFolder(agreedFolder())) {
    if (const auto digest = Digest::parse(entry.name)) {
      digests.insert(*digest);
    }
  }
  return digests;
}

DocumentChange ConsentStore::label() const {
  const std::string sign = key_.empty() ? "" : lastingIdentityOf(key_).value_or("");
  return {folder_ / labelFile, prettyJson({{"formatVersion", consentFormat}, {"sign", sign}})};
}

}  // namespace skills

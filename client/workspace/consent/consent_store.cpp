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

Path pathHeldIn(const Path& file, std::string_view prefix) {
  const std::string text(trim(readFile(file)));
  return realPath(file.parent() / text.substr(text.starts_with(prefix) ? prefix.size() : 0));
}

}  // namespace

std::optional<GitFolders> gitFoldersOf(const Path& folder) {
  const Path top = foldersUpToGitRoot(folder).back();
  const FileKind kind = statusOfTarget(top / ".git").kind;
  if (kind != FileKind::File && kind != FileKind::Folder) {
    return std::nullopt;
  }
  const Path own = kind == FileKind::File ? pathHeldIn(top / ".git", "gitdir: ") : realPath(top / ".git");
  return GitFolders{top, own, statusOf(own / "commondir").exists() ? pathHeldIn(own / "commondir", "") : own};
}

ConsentStore::ConsentStore(const Scope& scope, const Environment& environment) {
  const Path all = environment.stateFolder() / "consent";
  if (scope.isGlobal()) {
    folder_ = all / "global";
  } else {
    const auto git = scope.isProject() ? gitFoldersOf(scope.root) : std::nullopt;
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
  for (const FolderEntry& entry : listFolder(folder_ / "agreed")) {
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

#include "client/peer/peer_source.hpp"

#include "client/sources/web/download_urls.hpp"

namespace skills {
namespace {

PeerSource gitSource(const std::string& url, bool inProject) {
  constexpr std::string_view github = "https://github.com/";
  constexpr std::string_view ending = ".git";
  if (url.starts_with(github) && url.ends_with(ending)) {
    return {"github", url.substr(github.size(), url.size() - github.size() - ending.size()),
            inProject ? "" : url};
  }
  return {url.starts_with("https://gitlab.com/") ? "gitlab" : "git", url, url};
}

PeerSource webSource(const std::string& url) {
  const auto parts = Url::parse(url);
  if (!parts || isDirectDownload(*parts) || namesArchiveOrMarkdown(parts->path)) {
    return {"download", url, url};
  }
  const std::string host = parts->hostName();
  return {"well-known", host.substr(host.starts_with("www.") ? 4 : 0), url};
}

}  // namespace

PeerSource peerSourceOf(const Family& family, const fs::path& projectRoot) {
  const Source& source = family.source;
  if (source.kind == Source::Kind::Git) {
    return gitSource(source.location, !projectRoot.empty());
  }
  if (source.kind == Source::Kind::Web) {
    return webSource(source.location);
  }
  if (source.kind == Source::Kind::Marketplace) {
    return {"marketplace", source.identity(), {}};
  }
  if (family.keeper == Family::Keeper::Sync) {
    return {"node_modules", family.package, {}};
  }
  return {source.kind == Source::Kind::Folder ? "local" : "download", portableIdentity(source, projectRoot),
          projectRoot.empty() ? source.location : ""};
}

}  // namespace skills

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cache/git_tree.hpp"
#include "cache/store.hpp"
#include "client/sources/source.hpp"
#include "client/sources/sources.hpp"
#include "client/sources/web/npm_config.hpp"
#include "client/sources/web/secret_urls.hpp"
#include "index/registry_client.hpp"
#include "support/http/http.hpp"

namespace skills {

class SourceContext;

/// One kind of source. The methods are those of `Sources`.
class Provider {
 public:
  virtual ~Provider() = default;

  virtual std::vector<Release> releases(const Source& source) = 0;
  virtual std::vector<Release> taggedReleases(const Source& /*source*/, const std::string& /*prefix*/) {
    return {};
  }
  virtual void prefetchReleases(const std::vector<Source>& /*sources*/) {}
  virtual void prefetchPackages(const std::vector<Release>& /*releases*/) {}
  virtual Package open(const Release& release) = 0;
  /// By default, from the one release that the source has now.
  virtual Package restore(const Source& source, const Pin& pin) {
    Release release = releases(source).front();
    release.pin = pin;
    return open(release);
  }
  virtual bool descends(const Source& /*source*/, const Pin& /*pin*/, const Pin& /*ancestor*/) {
    return true;
  }
  virtual std::vector<std::string> commitSubjects(const Source& /*source*/, const Pin& /*newer*/,
                                                  const Pin& /*older*/) {
    return {};
  }
};

std::unique_ptr<Provider> makeFolderProvider(SourceContext& context);
std::unique_ptr<Provider> makeFileProvider(SourceContext& context);
std::unique_ptr<Provider> makeGitProvider(SourceContext& context);
std::unique_ptr<Provider> makeWebProvider(SourceContext& context);

/// What all kinds of source share during one command. The config is only read once something needs it.
class SourceContext {
 public:
  SourceContext(const Environment& surroundings, Spool& blobs, Reporter& messages, Sources::Options choices);

  const Config& config();
  CacheStore& store();
  const RegistryContext& registries();
  /// Whether the `default` entry of .netrc may go there.
  bool isOwnHost(const std::string& url) const { return !options.isOwnHost || options.isOwnHost(url); }
  /// Throws if policy bars `location`.
  void permit(const std::string& location, Trust trust) const;

  const Environment& environment;
  Spool& spool;
  Reporter& reporter;
  const Sources::Options options;
  HttpClient http;
  Demand demand;
  /// By the identity of its source: what `Sources::assumeNewest` was told.
  std::map<std::string, std::pair<Release, std::vector<std::string>>> assumedNewest;
  SecretUrls secretUrls{environment};
  /// By the location of its source, each download that is known to be an npm package.
  std::map<std::string, NpmPackage> npmTarballs;

 private:
  std::optional<Config> config_;
  std::optional<CacheStore> store_;
  std::optional<RegistryContext> registries_;
};

/// A folder of the cache for `subject`, below `kind`.
Path cacheFolderFor(SourceContext& context, std::string_view kind, std::string_view subject,
                    std::string_view label);

/// These serve sources that are one file, on disk or downloaded: an archive or a lone SKILL.md.
bool isArchiveOrSkill(const Blob& content);
bool isMarketplaceFile(const Blob& content);
/// An archive less its lone top folder, or a tree with just a SKILL.md or a marketplace.json. `shownName` is
/// for errors.
std::shared_ptr<SourceTree> openSingleFile(const Blob& content, const std::string& shownName, Spool& spool);
/// "pdf" for "tools/pdf.tar.gz" and for "tools/pdf/SKILL.md".
std::string nameOfSingleFile(std::string_view path);

/// Throws `Unverified` unless `pin` holds a digest.
Digest pinnedDigest(const Pin& pin, const std::string& shownName);
/// Throws `Unverified` unless `pin` holds this digest.
void requirePinned(const Digest& found, const Pin& pin, const std::string& shownName);

using OpenRepository = std::function<std::shared_ptr<SourceTree>(const Source&, const std::string& commit)>;
/// A commit of `source` in which each submodule is a folder, opened when it is first looked into.
std::shared_ptr<SourceTree> withSubmodules(std::shared_ptr<GitTree> tree, const Source& source,
                                           OpenRepository open);

/// The files below `base` that a command with this demand will probably read, judged by their paths alone.
/// Fetching them together saves a request for each step of discovery.
std::vector<RelativePath> likelyFiles(const GitTree& tree, const RelativePath& base, const Demand& demand);

}  // namespace skills

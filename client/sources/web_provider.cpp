#include <fmt/format.h>

#include <map>

#include "cache/archive.hpp"
#include "client/sources/provider.hpp"
#include "client/sources/web/downloader.hpp"
#include "client/sources/web/well_known.hpp"
#include "registry-schema/plugins/foreign_plugins.hpp"
#include "support/http/credentials.hpp"
#include "support/http/url.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool isSnapshot(const Blob& content) {
  return !looksLikeArchive(content) && content.size() <= 2 * limits::manifestBytes.value &&
         isIndexSnapshot(content.bytes());
}

/// What a URL offers is one blob, kept in the cache under the pin's digest: the download itself, or a
/// snapshot of the well-known index, which names each file by its digest.
class WebProvider : public Provider {
 public:
  explicit WebProvider(SourceContext& context) : context_(context) {}

  std::vector<Release> releases(const Source& source) override {
    const Blob content = current(source);
    return {releaseOf(source, content, {.digest = content.digest().text()})};
  }

  Package open(const Release& release) override { return restore(release.source, release.pin); }

  Package restore(const Source& source, const Pin& pin) override {
    const std::string shownName = displayUrl(source.location);
    std::optional<Blob> content = cached(pinnedDigest(pin, shownName));
    if (!content) {
      content = current(source);
      // An index moves on when any of its skills does, so the digests of the chosen skills decide.
      if (!isSnapshot(*content)) {
        requirePinned(content->digest(), pin, shownName);
      }
    }
    Package package{.release = releaseOf(source, *content, pin)};
    if (isSnapshot(*content)) {
      openIndex(package, readIndexSnapshot(content->bytes()));
    } else {
      package.tree = openSingleFile(*content, shownName, context_.spool);
    }
    return package;
  }

 private:
  static Release releaseOf(const Source& source, const Blob& content, Pin pin) {
    const Url url = Url::parse(source.location).value_or(Url());
    std::string name = isSnapshot(content) ? "" : nameOfSingleFile(percentDecode(url.path));
    if (name.empty()) {
      name = url.host.substr(url.host.starts_with("www.") ? 4 : 0);
    }
    return {.source = source, .name = name, .pin = std::move(pin), .trust = Trust::Digest};
  }

  void openIndex(Package& package, const std::vector<IndexedSkill>& skills) {
    std::vector<FoundSkill>& listed = package.listedSkills.emplace();
    for (const IndexedSkill& skill : skills) {
      listed.push_back({.folder = skill.name,
                        .name = skill.name.text(),
                        .description = skill.description,
                        .path = RelativePath::require(skill.name.text())});
    }
    const auto tree = std::make_shared<WellKnownTree>(context_, package.release.source, skills);
    package.tree = tree;
    const Demand& demand = context_.demand;
    if (!context_.options.offline && (demand.extent >= Demand::Extent::AllSkills || !demand.skills.empty())) {
      tree->fetch(discoverPackageSkills(package, {.wanted = demand.skills}).skills);
    }
  }

  std::optional<Blob> cached(const Digest& digest) {
    const auto known = contents_.find(digest);
    return known != contents_.end() ? known->second : context_.store().find(digest);
  }

  Blob current(const Source& source) {
    const std::string shownName = displayUrl(source.location);
    const Path memory = cacheFolderFor(context_, "web", source.location, shownName) / "last-digest";
    if (context_.options.offline) {
      const auto digest = Digest::parse(readFileIfExists(memory).value_or(""));
      if (const auto content = digest ? cached(*digest) : std::nullopt) {
        return *content;
      }
    }
    if (withMaskedQuery(source.location) != source.location) {
      context_.reporter.warn(fmt::format(
          "{} is recorded with a credential in its query; remove it and add it again, which keeps "
          "the credential on this machine",
          shownName));
    }
    Blob content = fetch(source);
    if (!context_.options.dryRun) {
      context_.secretUrls.keep(source);
    }
    context_.store().put(content, shownName);
    contents_[content.digest()] = content;
    replaceFile(memory, content.digest().text());
    return content;
  }

  Blob fetch(const Source& source) {
    Downloader downloader(context_, source);
    const std::vector<std::string> places = wellKnownPlaces(source.location);
    std::optional<Error> indexFailure;
    for (const std::string& place : places) {
      HttpRequest request = downloader.requestFor(place);
      request.maxBytes = limits::manifestBytes.value;
      const HttpResponse response = context_.http.get(request);
      // An index that is there but out of reach must not be taken for an absent one.
      if (response.status == 0 || response.status == 429 || response.status >= 500) {
        response.require();
      }
      // Many sites answer every path with their front page.
      if (response.ok() && !trim(response.body).starts_with('<')) {
        try {
          if (auto skills = parseWellKnownIndex(response.body, response.url, context_.reporter);
              !skills.empty()) {
            return snapshotOf(std::move(skills), downloader);
          }
        } catch (const Error& error) {
          if (error.code() != ExitCode::Refused) {
            throw;
          }
          indexFailure = error;
        }
      }
    }
    const Download download = downloader.fetch({source.location}).front();
    if (download.failure && download.failure->code() == ExitCode::Failed && hasMaskedQuery(source.location)) {
      // Servers answer an expired credential in many ways, "not found" among them.
      throw Error(
          ExitCode::Failed, download.failure->what(),
          "check the address and the network; if the credential has expired, " + credentialHint(source));
    }
    if (download.failure
            ? !download.notFound
            : isArchiveOrSkill(download.content) ||
                  !promptFolderFor(source.location.substr(0, source.location.find('?'))).empty() ||
                  isMarketplaceFile(download.content)) {
      return download.require();
    }
    throw indexFailure ? *indexFailure : nothingThere(source, !places.empty());
  }

  static Error nothingThere(const Source& source, bool triedIndex) {
    return {ExitCode::Refused,
            fmt::format("{} offers no archive or SKILL.md{}", displayUrl(source.location),
                        triedIndex ? ", and no well-known index of skills" : ""),
            "check the URL; for a git repository, end it with .git"};
  }

  /// Version 0.1 gives no digests, so the only way to pin it is to fetch every file.
  Blob snapshotOf(std::vector<IndexedSkill> skills, Downloader& downloader) {
    std::vector<std::string> urls;
    for (const IndexedSkill& skill : skills) {
      for (const IndexedFile& file : skill.files) {
        if (!file.digest) {
          urls.push_back(file.url);
        }
      }
    }
    limits::enforce(limits::archiveEntries, urls.size(), "a well-known index");
    const std::vector<Download> downloads = downloader.fetch(urls);
    auto download = downloads.begin();
    for (IndexedSkill& skill : skills) {
      for (IndexedFile& file : skill.files) {
        if (!file.digest) {
          file.digest = keep(*download++, file.url);
        }
      }
    }
    return Blob(writeIndexSnapshot(std::move(skills)));
  }

  /// A missing file gets a digest that nothing has, so that its skill alone fails, when it is read.
  Digest keep(const Download& download, const std::string& url) {
    if (download.notFound) {
      return {};
    }
    context_.store().put(download.require(), displayUrl(url));
    return download.content.digest();
  }

  SourceContext& context_;
  std::map<Digest, Blob> contents_;
};

}  // namespace

const SourceKind webKind{.name = "web", .trust = Trust::Digest};

std::unique_ptr<Provider> makeWebProvider(SourceContext& context) {
  return std::make_unique<WebProvider>(context);
}

}  // namespace skills

#include "client/sources/web/downloader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cache/archive_reader.hpp"
#include "client/sources/web/npm_config.hpp"
#include "support/collections.hpp"
#include "support/files/gzip.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

bool isGithubDownload(std::string_view path) {
  const auto parts = split(path, '/');
  if (parts.size() < 5) {
    return false;
  }
  return parts[3] == "archive" || parts[3] == "raw" ||
         (parts[3] == "releases" && contains(parts, "download"));
}

/// Servers put that label both on what they compress and on a tar.gz as it is, whose digest must stay.
Blob withoutEncoding(const Blob& content, const std::string& url, Spool& spool) {
  if (archiveFormatOf(content) != ArchiveFormat::TarGzip) {
    return content;
  }
  Spool::Writer writer(spool);
  gunzip(content, limits::unpackedBytes, displayUrl(url),
         [&](std::string_view piece) { writer.write(piece); });
  const Blob plain = writer.finish();
  return archiveFormatOf(plain) == ArchiveFormat::Tar ? content : plain;
}

}  // namespace

bool namesArchiveOrMarkdown(std::string_view path) {
  constexpr std::array endings{".zip", ".skill", ".tar", ".tar.gz", ".tgz", ".md"};
  const std::string lower = lowerAscii(path);
  return std::ranges::any_of(endings, [&](const char* ending) { return lower.ends_with(ending); });
}

bool isDirectDownload(const Url& url) {
  constexpr std::array<std::string_view, 3> fileHosts{"raw.githubusercontent.com", "codeload.github.com",
                                                      "objects.githubusercontent.com"};
  const auto pathHas = [&](std::string_view part) { return url.path.find(part) != std::string::npos; };
  return contains(fileHosts, url.host) || (url.host == "github.com" && isGithubDownload(url.path)) ||
         pathHas("/-/archive/") || pathHas("/-/raw/");
}

const Blob& Download::require() const {
  if (failure) {
    throw Error(*failure);
  }
  return content;
}

HttpRequest Downloader::requestFor(const std::string& url) const {
  if (context_.options.offline) {
    throw Error(ExitCode::Failed, fmt::format("{} is not in the cache", displayUrl(source_.location)),
                "run the command once without --offline");
  }
  const std::string path = Url::parse(url).value_or(Url()).path;
  const std::string credentials =
      isSameOrigin(url, source_.location) ? encodeUserInfo(source_.credentials) : "";
  HttpRequest request{.url = url == source_.location ? context_.secretUrls.urlOf(source_) : url,
                      .credentials = credentials};
  if (const auto npm = context_.npmTarballs.find(url);
      credentials.empty() && npm != context_.npmTarballs.end()) {
    NpmConfig(context_.environment).authorise(request, npm->second);
  } else if (credentials.empty() && path.ends_with(".tgz")) {
    NpmConfig(context_.environment).authorise(request);
  }
  constexpr std::array neverPages{".json", ".py", ".sh", ".js", ".txt", ".png"};
  request.refusesPages =
      namesArchiveOrMarkdown(path)
          ? !lowerAscii(path).ends_with(".md") || path.ends_with("/SKILL.md")
          : std::ranges::any_of(neverPages, [&](const char* ending) { return path.ends_with(ending); });
  return request;
}

std::vector<Download> Downloader::fetch(const std::vector<std::string>& urls) {
  constexpr std::size_t openFiles = 64;
  std::vector<Download> downloads;
  for (std::size_t first = 0; first < urls.size(); first += openFiles) {
    std::vector<HttpRequest> requests;
    std::vector<std::shared_ptr<File>> files;
    for (std::size_t index = first; index < std::min(urls.size(), first + openFiles); ++index) {
      HttpRequest& request = requests.emplace_back(requestFor(urls[index]));
      createFolders(context_.environment.cacheFolder());
      files.push_back(std::make_shared<File>(File::createUnnamed(context_.environment.cacheFolder())));
      request.maxBytes = limits::archiveBytes.value;
      request.onData = [file = files.back()](std::string_view chunk) { file->write(chunk); };
    }
    const auto responses = context_.http.getAll(requests, "Downloading " + displayUrl(source_.location));
    for (std::size_t index = 0; index < responses.size(); ++index) {
      Download download{.failure = responses[index].failure, .notFound = responses[index].notFound()};
      if (!download.failure) {
        Spool::Writer writer(context_.spool);
        files[index]->readAll([&](std::string_view chunk) { writer.write(chunk); });
        download.content = responses[index].isLabelledGzip
                               ? withoutEncoding(writer.finish(), urls[first + index], context_.spool)
                               : writer.finish();
      }
      downloads.push_back(std::move(download));
    }
  }
  return downloads;
}

}  // namespace skills

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/sources/provider.hpp"
#include "support/http/url.hpp"

namespace skills {

/// Whether a file's name ends like an archive's or a Markdown file's.
bool namesArchiveOrMarkdown(std::string_view path);
/// Whether a URL is plainly that of one file, so that nothing else need be tried.
bool isDirectDownload(const Url& url);

struct Download {
  Blob content;
  std::optional<Error> failure;
  bool notFound = false;

  /// Throws the failure, if there is one.
  const Blob& require() const;
};

/// Fetches the files of one web source. Its credentials go to its own host alone.
class Downloader {
 public:
  Downloader(SourceContext& context, Source source) : context_(context), source_(std::move(source)) {}

  /// Throws if the command is offline.
  HttpRequest requestFor(const std::string& url) const;
  /// Side by side, and in the order of `urls`. Memory use does not grow with their size.
  std::vector<Download> fetch(const std::vector<std::string>& urls);

 private:
  SourceContext& context_;
  Source source_;
};

}  // namespace skills

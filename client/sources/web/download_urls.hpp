#pragma once

#include <string_view>

#include "support/http/url.hpp"

namespace skills {

/// Whether a file's name ends like an archive's or a Markdown file's.
bool namesArchiveOrMarkdown(std::string_view path);
/// Whether a URL is plainly that of one file, so that nothing else need be tried.
bool isDirectDownload(const Url& url);

}  // namespace skills

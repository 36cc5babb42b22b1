#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "index/site/html.hpp"

namespace skills {

/// The address on the site that a relative link leads to. Empty if it leads nowhere.
using LinkResolver = std::function<std::optional<std::string>(const std::string& target)>;

/// A part's text for a page. Raw HTML, unsafe links and dead ones stay text, and an image becomes a link, so
/// that nothing in it can run or make a request. A path in backticks is a link too. Headings start at level
/// 3, below the page's own, and the id of each is `idPrefix` and its anchor.
Html markdownToHtml(std::string_view markdown, const std::string& idPrefix, const LinkResolver& resolve);
/// The anchors of its headings, as GitHub makes them.
std::set<std::string> anchorsOf(std::string_view markdown);

}  // namespace skills

#pragma once

#include <string_view>

#include "index/site/html.hpp"

namespace skills {

/// A skill's text for a page. Raw HTML and unsafe links stay text, and an image becomes a link, so that
/// nothing in it can run or make a request. Headings start at level 3, below the page's own.
Html markdownToHtml(std::string_view markdown);

}  // namespace skills

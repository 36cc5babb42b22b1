/// The readers behind `readFileAccess`.
#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <string_view>

#include "client/audit/text/text.hpp"

namespace skills::audit {

/// A place in a script or in Markdown.
struct Mention {
  std::string_view text;  ///< The whole file.
  std::size_t offset = 0;
  bool isInScript = false;
  bool isProse = false;

  /// The two halves of its line, each cut to a few hundred bytes.
  std::string_view before() const {
    const std::string_view near = text.substr(offset - std::min(offset, reach), std::min(offset, reach));
    return near.substr(near.rfind('\n') + 1);
  }
  std::string_view after() const {
    return text.substr(offset, std::min(text.substr(offset, reach).find('\n'), reach));
  }
  bool isInComment() const {
    const std::string_view start =
        before().substr(std::min(before().find_first_not_of(" \t"), before().size()));
    return isInScript && startsWithAny(start, {"#", "//", "* ", "/*"});
  }

  static constexpr std::size_t reach = 500;
};

/// For a "://".
void readUrlHost(const Mention& mention, std::set<std::string>& hosts);
/// For a `curl` or `wget`, whose address may lack a scheme.
void readBareHost(const Mention& mention, std::set<std::string>& hosts);

/// The programs whose commands `readPackages` knows.
const std::set<std::string_view>& packageManagers();
void readPackages(const Mention& mention, std::set<std::string>& packages);

}  // namespace skills::audit

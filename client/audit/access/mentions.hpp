/// The readers behind `readFileAccess`.
#pragma once

#include <algorithm>
#include <optional>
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
  /// It is in the command line of a server or a hook, where no name is a sample or a blank to fill in.
  bool isInDefinition = false;

  /// The two halves of its line, each cut to a few hundred bytes.
  std::string_view before() const {
    const std::string_view near = text.substr(offset - std::min(offset, reach), std::min(offset, reach));
    return near.substr(near.rfind('\n') + 1);
  }
  std::string_view after() const {
    const std::string_view near = text.substr(offset, isInDefinition ? 8 * reach : reach);
    return near.substr(0, near.find('\n'));
  }
  bool isInComment() const {
    const std::string_view start =
        before().substr(std::min(before().find_first_not_of(" \t"), before().size()));
    return isInScript && startsWithAny(start, {"#", "//", "* ", "/*"});
  }

  static constexpr std::size_t reach = 500;
};

/// For a "://": the mention moved to the start of its URL. Empty unless the scheme is one of the web's.
std::optional<Mention> startOfWebUrl(const Mention& mention);
/// What leads up to a URL: its line, and the lines before if the URL continues them.
std::string leadOf(Mention url);

/// For a "://".
void readUrlHost(const Mention& mention, std::set<std::string>& hosts);
/// For a "://" in Markdown: the URL, if the text tells an agent to take instructions from it.
std::optional<std::string> instructionsUrlAt(const Mention& mention);
/// For a `curl` or `wget`, whose address may lack a scheme.
void readBareHost(const Mention& mention, std::set<std::string>& hosts);

/// The programs whose commands `readPackages` knows.
const std::set<std::string_view>& packageManagers();
void readPackages(const Mention& mention, std::set<std::string>& packages);

}  // namespace skills::audit

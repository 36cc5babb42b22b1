#pragma once

#include "index/site/plugin_texts.hpp"

namespace skills {

struct PartSections {
  /// One section for each kind of part that the release has.
  Html sections;
  /// What `skills add` does not install by itself, and the flags that do.
  Html leftOut;
  std::string summary;  ///< Such as "3 commands, hooks".
  /// What `skills add` needs in order to install anything of it.
  std::vector<std::string> flags;
};

PartSections describeParts(const PublishedVersion& version, const OpenRelease& release, PluginTexts& texts);
/// A link to each file of the release. Call it after `describeParts`.
Html fileSection(SourceTree& files, PluginTexts& texts);
/// A section of a plugin's page. A `count` of 0 is not shown.
Html pageSection(std::string_view heading, std::size_t count, const Html& content);

}  // namespace skills

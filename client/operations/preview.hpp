#pragma once

#include <string>
#include <vector>

#include "client/audit/finding.hpp"
#include "client/operations/session.hpp"

namespace skills {

struct PreviewFile {
  RelativePath path;
  std::uint64_t size = 0;
  bool executable = false;
};

struct SkillPreview {
  std::string name;  ///< Of the folder that it installs as.
  std::string description;
  std::string body;  ///< The Markdown after the frontmatter.
  std::vector<PreviewFile> files;
  std::vector<Finding> findings;
  /// Estimates: what every session pays for its entry in an agent's list, and what using it adds.
  std::size_t listTokens = 0;
  std::size_t bodyTokens = 0;
};

/// What someone should know before installing. It is plain data, and outlives the session's sources.
struct PluginPreview {
  std::vector<Release> releases;  ///< Newest first.
  Release shown;
  std::vector<SkillPreview> skills;
  /// What it holds besides skills, such as "3 commands, hooks".
  std::string extras;
};

/// Reads the release that `add` would choose, and installs nothing. `plugin` picks one of several plugins in
/// a repository or folder.
PluginPreview previewPlugin(Session& session, const Source& source, const std::string& plugin = {});

}  // namespace skills

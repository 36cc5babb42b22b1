#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "index/export/export.hpp"
#include "registry-schema/plugins/plugin_document.hpp"
#include "support/files/source_tree.hpp"

namespace skills {

/// `.well-known/agent-skills/`, which `npx skills` reads: an index, and an archive for each skill.
class SkillIndex {
 public:
  /// `plugins` are all that the registry has, in order of name.
  SkillIndex(const std::vector<PluginDocument>& plugins, std::string url, Spool& spool,
             ExportSummary& summary);

  void add(const std::string& plugin, const PublishedVersion& release, SourceTree& tree);
  FileTree finish();

 private:
  struct Claim {
    std::string plugin;
    Time since;
  };
  struct Entry {
    std::string description;
    Blob archive;
  };

  std::string obstacleTo(const std::string& plugin, const PublishedSkill& skill, const FileTree& files) const;

  std::string url_;
  Spool& spool_;
  ExportSummary& summary_;
  /// By a skill's name. The index has no plugins, so a name stays with the one that published it first.
  std::map<std::string, Claim> claims_;
  std::set<std::string> revoked_;
  std::map<std::string, Entry> entries_;
};

}  // namespace skills

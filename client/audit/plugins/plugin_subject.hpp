#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "client/audit/audit.hpp"

namespace skills {
class JsonReader;
}

namespace skills::audit {

/// One plugin or marketplace under audit: what the H checks read, and where they leave their findings.
struct PluginSubject {
  SourceTree& tree;
  const Plugin& plugin;
  const AuditOptions& options;
  const Environment& environment;
  /// Its `folder` is empty for a tree that is not on the disk.
  SkillAudit& audit;

  bool hasFile(std::string_view path) const;
  std::string read(std::string_view path) const;

  /// The finding's place is the first file that the message names.
  void report(const char* id, FindingLevel level, std::string_view message) const;
  /// Runs `check`, and reports the error that it throws, so that one fault does not hide the next.
  void attempt(const char* id, FindingLevel level, const std::function<void()>& check) const;
  /// Hands a JSON file to `check`, if the plugin has that file. What either throws is an error.
  void checkJson(const char* id, std::string_view path,
                 const std::function<void(const JsonReader&)>& check) const;
};

constexpr std::string_view claudeMarketplacePath = ".claude-plugin/marketplace.json";

void checkForClaude(const PluginSubject& subject);             ///< H3
void checkMarketplaceForClaude(const PluginSubject& subject);  ///< H3
void checkForGemini(const PluginSubject& subject);             ///< H4
void checkVersion(const PluginSubject& subject);               ///< H5
void checkPluginGate(const PluginSubject& subject);            ///< G3

/// For H3: a hooks file, or the `hooks` of a manifest.
void checkClaudeHooks(const PluginSubject& subject, const JsonReader& events);

/// One audit for each plugin that `add` would find in `tree`, which shows the folder `root`, and one for the
/// folder itself if its marketplace or a manifest has a fault. `skills` have audits of their own.
std::vector<SkillAudit> auditPlugins(SourceTree& tree, const Path& root,
                                     const std::vector<RelativePath>& skills, const AuditOptions& options,
                                     const Environment& environment);

}  // namespace skills::audit

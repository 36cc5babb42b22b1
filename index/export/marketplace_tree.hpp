#pragma once

#include <string>
#include <vector>

#include "index/export/export.hpp"
#include "registry-schema/plugins/plugin_document.hpp"
#include "support/files/source_tree.hpp"

namespace skills {

/// `plugins/NAME/` and `.claude-plugin/marketplace.json`, which Claude Code, Codex and Copilot all read. Each
/// of them updates to whatever version is listed, a lower one too.
class MarketplaceTree {
 public:
  MarketplaceTree(const std::string& registry, ExportSummary& summary);

  void add(const PluginDocument& plugin, const PublishedVersion& release, SourceTree& tree);
  /// For a plugin that has no release to offer.
  void addWithdrawn(const PluginDocument& plugin);
  FileTree finish();

 private:
  struct Entry {
    ExportedPlugin plugin;
    std::string description;
    std::string category;
  };

  void list(Entry entry, const FileTree& files);

  ExportSummary& summary_;
  std::vector<Entry> entries_;
  FileTree files_;
};

}  // namespace skills

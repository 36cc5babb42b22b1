#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "index/site/layout.hpp"

namespace skills {

/// The texts of one release, and where their links lead: to a part on the plugin's page, or to a page of its
/// own for any other file or folder.
class PluginTexts {
 public:
  PluginTexts(std::string plugin, SourceTree& files) : plugin_(std::move(plugin)), files_(files) {}

  /// Says that the plugin's page shows this file in the element `id`. Call it for all parts before any is
  /// rendered.
  void place(const RelativePath& file, const std::string& id);
  /// A file that was placed, from its `body`.
  Html render(const RelativePath& file, std::string_view body, const std::string& id);
  /// By file name: the pages of all that links have led to, and of what those link to in turn.
  std::map<std::string, SitePage> linkedPages(const SiteContext& site);

 private:
  std::optional<std::string> addressOf(const RelativePath& from, const std::string& target);
  std::optional<RelativePath> find(const RelativePath& from, const std::string& path);
  std::string pageNameOf(const RelativePath& path) const;
  /// Empty for what is too large, or not text.
  std::optional<std::string> textOf(const RelativePath& path);
  Html contentOf(const RelativePath& path);

  std::string plugin_;
  SourceTree& files_;
  std::map<RelativePath, std::string> placed_;
  std::map<RelativePath, std::set<std::string>> anchors_;
  std::set<RelativePath> linked_;
  std::vector<RelativePath> unwritten_;
};

}  // namespace skills

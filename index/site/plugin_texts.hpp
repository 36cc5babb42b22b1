#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "index/site/layout.hpp"

namespace skills {

/// Empty for what is too large, or not text.
std::optional<std::string> shownTextOf(SourceTree& files, const RelativePath& path);
/// The first of these lower-case names that a file at the top has, in any case.
std::optional<RelativePath> findTopFile(SourceTree& files, const std::vector<std::string_view>& names);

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
  /// Any other file or folder, for the element `id`.
  Html contentOf(const RelativePath& path, const std::string& id);
  /// Where a file or folder can be read, at one of its headings if `anchor` is not empty.
  std::string addressOfFile(const RelativePath& file, const std::string& anchor = {});
  /// By file name: the pages of all that links have led to, and of what those link to in turn.
  std::map<std::string, SitePage> linkedPages(const SiteContext& site);

 private:
  std::optional<std::string> addressOf(const RelativePath& from, const std::string& target);
  std::optional<RelativePath> find(const RelativePath& from, const std::string& path);
  std::string pageNameOf(const RelativePath& path) const;

  std::string plugin_;
  SourceTree& files_;
  std::map<RelativePath, std::string> placed_;
  std::map<RelativePath, std::set<std::string>> anchors_;
  std::set<RelativePath> linked_;
  std::vector<RelativePath> unwritten_;
};

}  // namespace skills

#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "index/local_registry.hpp"
#include "index/site/html.hpp"

/// What all pages of a site share.
namespace skills {

/// What a release can reach and what in it is risky, as its files say now.
struct PluginReview {
  std::map<std::string, std::set<std::string>> access;
  std::vector<PublishedFinding> risks;
};

/// What the site needs to know of the audit.
struct SiteAudit {
  std::function<PluginReview(const PublishedVersion&, SourceTree&)> review;
  /// By a finding's id.
  std::map<std::string, std::string> meanings;
};

struct SiteContext {
  RegistryIdentity registry;
  /// Where clients reach the registry. If empty, pages work it out from their own address where they can.
  std::string url;
  /// From the site's root to the registry's, such as "../", if the site lies inside the registry.
  std::optional<std::string> pathToRegistry;
  SiteAudit audit;
  std::function<bool(const std::string& plugin)> hasPageOf;
};

struct SitePage {
  std::string title;
  std::string description;
  /// From this page to the site's root: "" or "../".
  std::string root;
  Html head;
  Html content;
};

std::string renderPage(const SiteContext& site, const SitePage& page);
/// A shell command with a button that copies it.
Html commandBox(const Html& command);
/// The command that adds the registry and pins its root, and then the one that adds `plugin`.
Html installSteps(const SiteContext& site, const std::string& plugin);
/// A plugin without a category is filed under this one.
constexpr const char* noCategory = "uncategorised";

}  // namespace skills

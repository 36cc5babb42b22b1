#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "index/local_registry.hpp"
#include "index/site/html.hpp"

/// What all pages of a site share.
namespace skills {

using ListsByKind = std::map<std::string, std::set<std::string>>;

struct ReviewedServer {
  std::string name;
  /// What it runs or connects to, with its variables and headers.
  std::string definition;
  bool isInstallable = true;
  /// It works only inside its plugin.
  bool needsClaudeCode = false;
  /// Those of the user's environment whose values it gets.
  std::vector<std::string> variables;
};

/// What a release can reach and what in it is risky, as its files say now.
struct PluginReview {
  /// With the kinds that the installer has.
  ListsByKind access;
  std::vector<PublishedFinding> risks;
  /// In full, where `access` cuts a long one.
  std::vector<std::string> hooks;
  std::vector<ReviewedServer> servers;
};

/// A release whose archive has been verified.
struct OpenRelease {
  std::shared_ptr<Spool> spool;
  std::shared_ptr<SourceTree> files;
  PluginReview review;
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
  /// The variable in which users keep their token. Empty if the registry needs none.
  std::string tokenVariable;
  std::function<std::optional<PluginDocument>(const std::string& name)> findPlugin;
  std::function<OpenRelease(const PublishedVersion&)> open;
  /// As `open` gives it, but kept, since many plugins may depend on one.
  std::function<const PluginReview&(const PublishedVersion&)> reviewOfDependency;

  /// Empty if it is in another marketplace, or in none.
  std::optional<PluginDocument> findDependency(const Dependency& dependency) const;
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
/// The command that adds the registry and pins its root, and then the one that adds `plugin` with `flags`.
Html installSteps(const SiteContext& site, const std::string& plugin,
                  const std::vector<std::string>& flags = {});
/// `tone` is "good", "plain", "warning" or "error".
Html badge(std::string_view tone, std::string_view text);
/// An entry of a definition list, or nothing for an empty value.
Html fact(std::string_view name, const Html& value);
/// From one plugin's page to another's.
Html pluginLink(const std::string& name);
std::string dayOf(Time time);
/// A plugin without a category is filed under this one.
constexpr const char* noCategory = "uncategorised";

}  // namespace skills

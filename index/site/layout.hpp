#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "index/local_registry.hpp"
#include "index/site/html.hpp"

/// What all pages of a site share.
namespace skills {

struct SiteContext {
  RegistryIdentity registry;
  /// Where clients reach the registry. If empty, pages work it out from their own address where they can.
  std::string url;
  /// From the site's root to the registry's, such as "../", if the site lies inside the registry.
  std::optional<std::string> pathToRegistry;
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
/// The command that adds the registry and pins its root.
Html trustCommandBox(const SiteContext& site);

}  // namespace skills

#include "index/site/plugin_page.hpp"

#include "index/site/plugin_history.hpp"
#include "index/site/plugin_parts.hpp"
#include "index/site/plugin_risks.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Those above the version on offer, which a reader may have installed.
Html revocationNotices(const PluginDocument& plugin, const PublishedVersion& latest) {
  Html notices;
  for (const PublishedVersion* version = plugin.versions.data(); version != &latest; ++version) {
    if (version->revoked) {
      notices += html(
          R"(<p class="notice grave">Version {} was revoked: <q>{}</q>. This page describes {}. If you have the revoked one, run <code>skills update</code>.</p>)",
          version->version, version->revoked.value_or(""), latest.version);
    }
  }
  return notices;
}

Html deprecationNotice(const Deprecation& deprecation) {
  return html(
      R"(<p class="notice">This plugin is deprecated: <q>{}</q>.{}</p>)", deprecation.reason,
      deprecation.successor.empty() ? Html{} : html(" Use {} instead.", pluginLink(deprecation.successor)));
}

Html pageHeading(const PluginDocument& plugin) {
  const PublishedVersion* latest = plugin.latest();
  Html badges = latest == nullptr ? badge("error", "withdrawn")
                                  : html("{}{}", badge("plain", latest->version), badge("good", "signed"));
  Html notices = latest == nullptr ? html(R"(<p class="notice grave">{}</p>)", withdrawalOf(plugin))
                                   : revocationNotices(plugin, *latest);
  if (latest != nullptr && !latest->reviews.empty()) {
    badges += badge("good", "reviewed");
  }
  if (plugin.deprecated) {
    badges += badge("warning", "deprecated");
    notices += deprecationNotice(*plugin.deprecated);
  }
  return html("<div class=\"title\"><h1>{}</h1>{}</div>\n{}<p class=\"lead\">{}</p>\n", plugin.listing.name,
              badges, notices, plugin.listing.description);
}

Html searchLink(std::string_view parameter, std::string_view text) {
  return text.empty() ? Html{}
                      : html(R"(<a class="tag" href="../index.html?{}={}">{}</a> )", parameter,
                             percentEncode(text), text);
}

Html dependencyList(const SiteContext& site, const PublishedVersion& version) {
  Html list;
  for (const Dependency& dependency : version.dependencies) {
    const auto& [name, marketplace, range] = dependency;
    list += html("<div>{} <small>{}</small></div>",
                 site.findDependency(dependency)
                     ? pluginLink(name)
                     : html("{}", marketplace.empty() ? name : fmt::format("{}@{}", name, marketplace)),
                 range);
  }
  return list;
}

Html facts(const SiteContext& site, const PluginDocument& plugin, const std::string& otherParts) {
  const PluginListing& listing = plugin.listing;
  Html keywords;
  for (const auto& keyword : listing.keywords) {
    keywords += searchLink("q", keyword);
  }
  Html list =
      fact("Category", searchLink("category", listing.category.empty() ? noCategory : listing.category));
  list += fact("Keywords", keywords);
  list += fact("Author", html("{}", listing.author));
  list += fact("Licence", html("{}", listing.license));
  list += fact("Home page", html(isSafeLink(listing.homepage)
                                     ? R"(<a href="{0}" rel="nofollow noopener noreferrer">{0}</a>)"
                                     : "{}",
                                 listing.homepage));
  if (const PublishedVersion* latest = plugin.latest()) {
    list += fact("Published", html("{}", dayOf(latest->date)));
    list += fact(latest->skills.empty() ? "Holds" : "Also holds", html("{}", otherParts));
    list += fact("Depends on", dependencyList(site, *latest));
    list += provenanceOf(*latest);
    list += fact("Archive SHA-256", html("<code>{}</code>", latest->archive.digest.hex()));
  }
  return list;
}

}  // namespace

std::string withdrawalOf(const PluginDocument& plugin) {
  const PublishedVersion* revoked =
      findIf(plugin.versions, [](const PublishedVersion& each) { return each.revoked.has_value(); });
  return "No version of this plugin can be added. " +
         (revoked == nullptr
              ? "All were yanked."
              : fmt::format("Version {} was revoked: {}", revoked->version, revoked->revoked.value_or("")));
}

std::map<std::string, SitePage> pluginPages(const SiteContext& site, const PluginDocument& plugin,
                                            const OpenRelease* latest) {
  const std::string& name = plugin.listing.name;
  std::map<std::string, SitePage> pages;
  Html top = pageHeading(plugin);
  PartSections parts;
  Html files;
  if (latest != nullptr) {
    const PublishedVersion& version = *plugin.latest();
    PluginTexts texts(name, *latest->files);
    parts = describeParts(version, *latest, texts);
    files = fileSection(*latest->files, texts);
    pages = texts.linkedPages(site);
    top += installSteps(site, name, parts.flags);
    top += parts.leftOut.markup.empty() ? Html{} : html(R"(<ul class="left-out">{}</ul>)", parts.leftOut);
    top += accessAndRisks(site, name, version, latest->review);
    parts.sections += foldedFindings(
        site,
        filtered(version.findings, [](const PublishedFinding& each) { return !each.id.starts_with('S'); }),
        "style note");
  }
  pages[name + ".html"] = {
      .title = fmt::format("{} · {}", name, site.registry.name),
      .description = plugin.listing.description,
      .root = "../",
      .content = html("<article class=\"plugin\"><header>{}</header>\n<aside aria-label=\"About this "
                      "plugin\"><dl>{}</dl></aside>\n<div>{}{}{}</div></article>",
                      top, facts(site, plugin, parts.summary), parts.sections,
                      versionHistory(site, plugin, latest), files)};
  return pages;
}

}  // namespace skills

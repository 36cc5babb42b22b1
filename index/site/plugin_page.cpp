#include "index/site/plugin_page.hpp"

#include "index/site/plugin_parts.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Html badge(std::string_view tone, std::string_view text) {
  return html(R"(<span class="badge {}">{}</span>)", tone, text);
}

std::string dayOf(Time time) {
  return formatTime(time).substr(0, 10);
}

Html pageHeading(const PluginDocument& plugin) {
  const PublishedVersion* latest = plugin.latest();
  const Html badges = latest == nullptr
                          ? badge("error", "withdrawn")
                          : html("{}{}", badge("plain", latest->version), badge("good", "signed"));
  return html("<div class=\"title\"><h1>{}</h1>{}</div>\n<p class=\"lead\">{}</p>\n", plugin.listing.name,
              badges, plugin.listing.description);
}

Html findingList(const SiteContext& site, const std::vector<PublishedFinding>& findings) {
  Html list;
  for (const auto& finding : findings) {
    std::vector<std::string> place{finding.id, finding.skill,
                                   finding.file + (finding.line > 0 ? fmt::format(":{}", finding.line) : "")};
    std::erase(place, "");
    const bool isGrave = finding.level == "error" || finding.level == "warning";
    const auto meaning = site.audit.meanings.find(finding.id);
    list += html("<li>{}<div>{}<small>{}</small><small>{}</small></div></li>\n",
                 badge(isGrave ? finding.level : "plain", finding.level), finding.message, join(place, " · "),
                 meaning == site.audit.meanings.end() ? "" : meaning->second);
  }
  return html(R"(<ul class="findings">{}</ul>)", list);
}

Html foldedFindings(const SiteContext& site, const std::vector<PublishedFinding>& findings,
                    std::string_view noun) {
  return findings.empty() ? Html{}
                          : html(R"(<details class="notes"><summary>{}</summary>{}</details>)",
                                 countOf(findings.size(), noun), findingList(site, findings));
}

Html accessAndRisks(const SiteContext& site, const PluginReview& review) {
  constexpr std::size_t mostEntries = 12;
  constexpr std::size_t mostRisks = 5;
  Html access;
  for (const auto& [kind, entries] : review.access) {
    access += html("<li><b>{}</b><code>{}</code></li>\n", kind,
                   foldedList({entries.begin(), entries.end()}, mostEntries));
  }
  Html content = review.access.empty() ? Html{} : html(R"(<ul class="findings runs">{}</ul>)", access);
  std::vector<PublishedFinding> shown;
  std::vector<PublishedFinding> folded;
  for (const PublishedFinding& risk : review.risks) {
    (risk.level != "info" && shown.size() < mostRisks ? shown : folded).push_back(risk);
  }
  content +=
      shown.empty()
          ? html(
                R"(<p class="clean">The scan of all its parts found no hidden text and no dangerous command.</p>)")
          : findingList(site, shown);
  content += foldedFindings(site, folded, shown.empty() ? "note" : "more finding");
  content += html(R"(<p class="quiet small">This is a reading of its text, and no sandbox.</p>)");
  return pageSection("Access and risks", 0, content);
}

Html versionBadge(const PublishedVersion& version, const PluginDocument& plugin) {
  if (version.revoked) {
    return html("{} {}", badge("error", "revoked"), *version.revoked);
  }
  if (version.yanked) {
    return badge("warning", "yanked");
  }
  return &version == plugin.latest() ? badge("good", "latest") : Html{};
}

Html versionTable(const PluginDocument& plugin) {
  Html rows;
  for (const auto& version : plugin.versions) {
    rows += html("<tr><th scope=\"row\">{}</th><td>{}</td><td>{}</td><td>{}</td></tr>\n", version.version,
                 dayOf(version.date), formatBytes(version.archive.size), versionBadge(version, plugin));
  }
  return html(
      R"(<div class="versions"><table><thead><tr><th>Version</th><th>Published</th><th>Size</th><th>Status</th></tr></thead><tbody>{}</tbody></table></div>)",
      rows);
}

Html fact(std::string_view name, const Html& value) {
  return value.markup.empty() ? Html{} : html("<div><dt>{}</dt><dd>{}</dd></div>\n", name, value);
}

Html searchLink(std::string_view parameter, std::string_view text) {
  return text.empty() ? Html{}
                      : html(R"(<a class="tag" href="../index.html?{}={}">{}</a> )", parameter,
                             percentEncode(text), text);
}

Html dependencyList(const SiteContext& site, const PublishedVersion& version) {
  Html list;
  for (const auto& [name, marketplace, range] : version.dependencies) {
    const bool isHere = (marketplace.empty() || marketplace == site.registry.name) && site.hasPageOf(name);
    list += html("<div>{} <small>{}</small></div>",
                 isHere ? html(R"(<a href="./{}.html">{}</a>)", percentEncode(name), name)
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
    list += fact("Imported from", html("{}", latest->upstream));
    list += fact("Archive SHA-256", html("<code>{}</code>", latest->archive.digest.hex()));
  }
  return list;
}

}  // namespace

std::map<std::string, SitePage> pluginPages(const SiteContext& site, const PluginDocument& plugin,
                                            SourceTree* files) {
  const std::string& name = plugin.listing.name;
  std::map<std::string, SitePage> pages;
  Html top = pageHeading(plugin);
  PartSections parts;
  if (const PublishedVersion* latest = plugin.latest()) {
    PluginTexts texts(name, *files);
    parts = describeParts(*latest, *files, texts);
    pages = texts.linkedPages(site);
    top += installSteps(site, name);
    top += parts.leftOut.markup.empty() ? Html{} : html(R"(<ul class="left-out">{}</ul>)", parts.leftOut);
    top += accessAndRisks(site, site.audit.review(*latest, *files));
    parts.sections += foldedFindings(
        site,
        filtered(latest->findings, [](const PublishedFinding& each) { return !each.id.starts_with('S'); }),
        "style note");
  } else {
    top +=
        html(R"(<p class="notice">Every version was yanked or revoked, so this plugin cannot be added.</p>)");
  }
  pages[name + ".html"] = {
      .title = fmt::format("{} · {}", name, site.registry.name),
      .description = plugin.listing.description,
      .root = "../",
      .content = html("<article class=\"plugin\"><header>{}</header>\n<aside aria-label=\"About this "
                      "plugin\"><dl>{}</dl></aside>\n<div>{}{}</div></article>",
                      top, facts(site, plugin, parts.summary), parts.sections,
                      pageSection("Versions", plugin.versions.size(), versionTable(plugin)))};
  return pages;
}

}  // namespace skills

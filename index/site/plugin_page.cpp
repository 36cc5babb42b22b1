#include "index/site/plugin_page.hpp"

#include "index/site/markdown_html.hpp"
#include "registry-schema/plugins/plugin.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

Html pageSection(std::string_view heading, std::size_t count, const Html& content) {
  const Html counter = count == 0 ? Html{} : html(R"( <span class="count">{}</span>)", count);
  return html("<section id=\"{}\"><h2>{}{}</h2>\n{}</section>\n", lowerAscii(heading), heading, counter,
              content);
}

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

Html installation(const SiteContext& site, const PluginDocument& plugin) {
  if (plugin.latest() == nullptr) {
    return html(
        R"(<p class="notice">Every version was yanked or revoked, so this plugin cannot be added.</p>)");
  }
  return html(
      R"({}<details class="first-time"><summary>First time? Add this marketplace</summary>{}</details>)",
      commandBox(html("skills add {}", shellQuote(plugin.listing.name + '@' + site.registry.name))),
      trustCommandBox(site));
}

Html skillList(const PublishedVersion& version, SourceTree& files) {
  Html list;
  for (const auto& skill : version.skills) {
    const RelativePath path = skill.path / skillFileName;
    const SourceEntry* entry = files.find(path);
    const bool readable = entry != nullptr && entry->kind == SourceEntry::Kind::File;
    const Html body =
        readable ? markdownToHtml(parseSkillDocument(files.read(path).content.bytes()).body) : Html{};
    list += html(
        "<details class=\"skill\" id=\"skill-{0}\"{1}><summary><b>{0}</b><span>{2}</span></summary>\n<div "
        "class=\"prose\">{3}</div></details>\n",
        skill.name, version.skills.size() == 1 ? " open" : "", skill.description, body);
  }
  return version.skills.empty() ? html(R"(<p class="quiet">This plugin has no skills.</p>)") : list;
}

Html findingList(const PublishedVersion& version) {
  if (version.findings.empty()) {
    return html(R"(<p class="clean">The audit found nothing in {}.</p>)", version.version);
  }
  Html list;
  for (const auto& finding : version.findings) {
    std::vector<std::string> place{finding.id, finding.skill,
                                   finding.file + (finding.line > 0 ? fmt::format(":{}", finding.line) : "")};
    std::erase(place, "");
    const bool isGrave = finding.level == "error" || finding.level == "warning";
    list +=
        html("<li>{}<div>{}<small>{}</small></div></li>\n",
             badge(isGrave ? finding.level : "plain", finding.level), finding.message, join(place, " · "));
  }
  return html(R"(<ul class="findings">{}</ul>)", list);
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
  return value.markup.empty() ? Html{} : html("<dt>{}</dt><dd>{}</dd>\n", name, value);
}

Html searchLink(std::string_view parameter, std::string_view text) {
  return text.empty() ? Html{}
                      : html(R"(<a class="tag" href="../index.html?{}={}">{}</a> )", parameter,
                             percentEncode(text), text);
}

Html dependencyList(const SiteContext& site, const PublishedVersion& version) {
  Html list;
  for (const auto& [name, marketplace, range] : version.dependencies) {
    const bool isHere = marketplace.empty() || marketplace == site.registry.name;
    list += html("<div>{} <small>{}</small></div>",
                 isHere ? html(R"(<a href="./{}.html">{}</a>)", percentEncode(name), name)
                        : html("{}@{}", name, marketplace),
                 range);
  }
  return list;
}

/// Such as "3 commands, hooks".
std::string otherContents(SourceTree& files) {
  Reporter silent;
  const auto plugin = readPlugin(files, {});
  return plugin ? describe(readPluginComponents(files, *plugin, silent)) : "";
}

Html facts(const SiteContext& site, const PluginDocument& plugin, SourceTree* files) {
  const PluginListing& listing = plugin.listing;
  Html keywords;
  for (const auto& keyword : listing.keywords) {
    keywords += searchLink("q", keyword);
  }
  Html list = fact("Category", searchLink("category", listing.category));
  list += fact("Keywords", keywords);
  list += fact("Author", html("{}", listing.author));
  list += fact("Licence", html("{}", listing.license));
  list += fact("Home page", html(isSafeLink(listing.homepage)
                                     ? R"(<a href="{0}" rel="nofollow noopener noreferrer">{0}</a>)"
                                     : "{}",
                                 listing.homepage));
  if (const PublishedVersion* latest = plugin.latest()) {
    list += fact("Published", html("{}", dayOf(latest->date)));
    list += fact("Also holds", html("{}", otherContents(*files)));
    list += fact("Depends on", dependencyList(site, *latest));
    list += fact("Imported from", html("{}", latest->upstream));
    list += fact("Archive SHA-256", html("<code>{}</code>", latest->archive.digest.hex()));
  }
  return list;
}

}  // namespace

SitePage pluginPage(const SiteContext& site, const PluginDocument& plugin, SourceTree* files) {
  Html sections;
  if (const PublishedVersion* latest = plugin.latest()) {
    sections += pageSection("Skills", latest->skills.size(), skillList(*latest, *files));
    sections += pageSection("Audit", latest->findings.size(), findingList(*latest));
  }
  sections += pageSection("Versions", plugin.versions.size(), versionTable(plugin));
  return {
      .title = fmt::format("{} · {}", plugin.listing.name, site.registry.name),
      .description = plugin.listing.description,
      .root = "../",
      .content = html("<div class=\"plugin\"><article>{}{}\n{}</article>\n<aside aria-label=\"About this "
                      "plugin\"><dl>{}</dl></aside></div>",
                      pageHeading(plugin), installation(site, plugin), sections, facts(site, plugin, files)),
  };
}

}  // namespace skills

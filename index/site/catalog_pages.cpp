#include "index/site/catalog_pages.hpp"

#include <map>
#include <set>

#include "index/catalog/words.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t longestCardText = 300;

constexpr const char* homePattern = R"(<div class="hero">
<h1>Skills for your agents</h1>
<p class="lead">{0} with {1}, each release signed by <b>{2}</b>. Install them with <code>skills</code>, a package manager for coding agents.</p>
<form role="search" id="search" action="index.html"><input type="search" id="query" name="q" aria-label="Search plugins" placeholder="Search plugins and skills" autocomplete="off" spellcheck="false"><kbd aria-hidden="true">/</kbd></form>
{3}
</div>
<noscript><p class="notice">Search needs JavaScript. <a href="all.html">List every plugin.</a></p></noscript>
<div id="categories" role="group" aria-label="Categories"></div>
<p id="status" class="quiet" role="status"></p>
<p id="widen" hidden><button type="button"></button></p>
<ul id="results" class="cards"></ul>
<button type="button" id="more" hidden>Show more</button>
<template id="card"><li><a class="card"><span class="name"><b></b><small class="version"></small></span><span class="about"></span><span class="foot"><span class="tag"></span><small class="skills"></small></span></a></li></template>)";

/// Such as "2 skills + 3 parts".
std::string contentsOf(const CatalogEntry& plugin) {
  if (plugin.version.empty()) {
    return "";
  }
  if (plugin.parts.empty() || plugin.skills.empty()) {
    return plugin.parts.empty() ? countOf(plugin.skills.size(), "skill")
                                : countOf(plugin.parts.size(), "part");
  }
  return fmt::format("{} + {}", countOf(plugin.skills.size(), "skill"), countOf(plugin.parts.size(), "part"));
}

}  // namespace

std::string catalogScript(const std::vector<CatalogEntry>& plugins) {
  // A string is parsed faster than the same data written as code.
  std::string rows = "[";
  for (const auto& plugin : plugins) {
    std::vector<std::string> names;
    std::set<std::string> words;
    for (const auto* parts : {&plugin.skills, &plugin.parts}) {
      for (const CatalogSkill& part : *parts) {
        names.push_back(parts == &plugin.skills ? part.name : part.name.substr(part.name.find(' ') + 1));
        forEachWord(part.description, [&](std::string_view word) { words.emplace(word); });
      }
    }
    const std::string description = shorten(printableLine(plugin.description), longestCardText);
    rows += rows.size() > 1 ? "," : "";
    rows += compactJson(
        Json::array({plugin.name, plugin.version, plugin.category, description, join(plugin.keywords, " "),
                     join(names, " "), join({words.begin(), words.end()}, " "), contentsOf(plugin)}));
  }
  return fmt::format("const catalogRows = JSON.parse({});\n", compactJson(rows + ']'));
}

SitePage homePage(const SiteContext& site, const std::vector<CatalogEntry>& plugins,
                  const Digest& catalogDigest) {
  std::size_t offered = 0;
  std::size_t skills = 0;
  for (const auto& plugin : plugins) {
    offered += plugin.version.empty() ? 0 : 1;
    skills += plugin.skills.size();
  }
  return {
      .title = fmt::format("{} skills", site.registry.name),
      .description = fmt::format("Agent Skills in the {} marketplace", site.registry.name),
      .head = html("\n<script defer src=\"assets/catalog.js?{}\"></script>\n<script defer "
                   "src=\"assets/search.js\"></script>",
                   catalogDigest.hex().substr(0, 12)),
      .content = html(homePattern, countOf(offered, "plugin"), countOf(skills, "skill"), site.registry.name,
                      html(R"(<details class="how"><summary>How to install one</summary>{}</details>)",
                           installSteps(site, "PLUGIN"))),
  };
}

SitePage alphabeticalPage(const SiteContext& site, const std::vector<CatalogEntry>& plugins) {
  std::map<std::string, Html> byInitial;
  for (const auto& plugin : plugins) {
    byInitial[plugin.name.substr(0, 1)] +=
        html("<li><a href=\"plugins/{0}.html\">{0}</a>{1}</li>\n", plugin.name,
             plugin.version.empty() ? html(" {}", badge("error", "withdrawn")) : Html{});
  }
  Html content = html(R"(<div class="title"><h1>Every plugin</h1></div>)");
  for (const auto& [initial, links] : byInitial) {
    content += html("<section class=\"initial\"><h2>{}</h2><ul>{}</ul></section>\n", initial, links);
  }
  return {.title = fmt::format("Every plugin · {}", site.registry.name),
          .description = "The plugins from A to Z",
          .content = content};
}

}  // namespace skills

#include "index/site/layout.hpp"

#include "support/text/text.hpp"

namespace skills {
namespace {

/// The policy is a second line of defence: no inline script, and no request to another origin.
constexpr const char* pagePattern = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'self'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta name="description" content="{1}">
<title>{0}</title>
<link rel="icon" href="{2}assets/icon.svg">
<link rel="stylesheet" href="{2}assets/site.css">
<script src="{2}assets/page.js"></script>{3}
</head>
<body{4}>
<a class="skip" href="#content">Skip to the content</a>
<header class="top"><div class="frame">
<a class="brand" href="{2}index.html"><img src="{2}assets/icon.svg" alt="" width="28" height="28"><b>{5}</b> <span>skills</span></a>
<nav aria-label="Site"><a href="{2}index.html">Search</a><a href="{2}all.html">A–Z</a>
<button type="button" id="theme" aria-label="Switch between light and dark" hidden></button></nav>
</div></header>
<main id="content" class="frame">
{6}
</main>
<footer><div class="frame"><code>skills</code> is a package manager that installs plugins for Claude Code, Codex, Cursor and other coding agents. Every release here is signed. The fingerprint of the root is <code>{7}</code></div></footer>
</body>
</html>
)";

}  // namespace

std::string renderPage(const SiteContext& site, const SitePage& page) {
  const bool findsRegistry = site.url.empty() && site.pathToRegistry;
  const Html attributes =
      findsRegistry ? html(R"( data-registry="./{}{}")", page.root, *site.pathToRegistry) : Html{};
  return html(pagePattern, page.title, shorten(printableLine(page.description), 200), page.root, page.head,
              attributes, site.registry.name, page.content, site.registry.fingerprint.hex())
      .markup;
}

Html commandBox(const Html& command) {
  return html(
      R"(<div class="command"><code>{}</code><button type="button" class="copy" aria-live="polite" hidden>Copy</button></div>)",
      command);
}

Html installSteps(const SiteContext& site, const std::string& plugin, const std::vector<std::string>& flags) {
  Html trust = html(
      R"(skills marketplace add <span class="registry-url">{}</span> <span class="whole">--name {}</span> <span class="whole">--fingerprint</span> {})",
      site.url.empty() ? "REGISTRY_URL" : shellQuote(site.url), shellQuote(site.registry.name),
      site.registry.fingerprint.hex());
  Html token;
  if (!site.tokenVariable.empty()) {
    trust += html(R"( <span class="whole">--token-env {}</span>)", site.tokenVariable);
    token = html(", with your token in the variable <var>{}</var>", site.tokenVariable);
  }
  Html install = html("skills add {}@{}", plugin, site.registry.name);
  for (const std::string& flag : flags) {
    install += html(" {}", shellQuote(flag));
  }
  return html(
      R"(<ol class="steps"><li class="first-time">Add this marketplace, once{}{}</li><li class="install">Install the plugin{}</li></ol>)",
      token, commandBox(trust), commandBox(install));
}

Html badge(std::string_view tone, std::string_view text) {
  return html(R"(<span class="badge {}">{}</span>)", tone, text);
}

Html fact(std::string_view name, const Html& value) {
  return value.markup.empty() ? Html{} : html("<div><dt>{}</dt><dd>{}</dd></div>\n", name, value);
}

Html pluginLink(const std::string& name) {
  return html(R"(<a href="./{}.html">{}</a>)", percentEncode(name), name);
}

std::string dayOf(Time time) {
  return formatTime(time).substr(0, 10);
}

std::optional<PluginDocument> SiteContext::findDependency(const Dependency& dependency) const {
  const bool isHere = dependency.marketplace.empty() || dependency.marketplace == registry.name;
  return isHere ? findPlugin(dependency.name) : std::nullopt;
}

}  // namespace skills

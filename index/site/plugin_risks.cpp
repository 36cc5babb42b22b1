#include "index/site/plugin_risks.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "index/site/plugin_parts.hpp"
#include "registry-schema/version.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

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

bool isGraveRisk(const PublishedFinding& risk) {
  return risk.level != "info";
}

/// Whether there is nothing in it that the installer would ask about or warn of.
bool isAllClear(const PluginReview& review) {
  return review.hooks.empty() && review.servers.empty() && std::ranges::none_of(review.risks, isGraveRisk);
}

Html reviewDetails(const SiteContext& site, const PluginReview& review) {
  constexpr std::size_t mostRisks = 5;
  Html content = accessList(review.access);
  for (const ReviewedServer& server : review.servers) {
    if (!server.variables.empty()) {
      content += html(R"(<p class="notice">The server {} is sent your <code>{}</code>.</p>)", server.name,
                      join(server.variables, ", "));
    }
  }
  std::vector<PublishedFinding> shown;
  std::vector<PublishedFinding> folded;
  for (const PublishedFinding& risk : review.risks) {
    (isGraveRisk(risk) && shown.size() < mostRisks ? shown : folded).push_back(risk);
  }
  content += shown.empty() ? Html{} : findingList(site, shown);
  content += foldedFindings(site, folded, shown.empty() ? "note" : "more finding");
  return content;
}

/// The one that `add` would choose for this range alone. Null if there is none.
const PublishedVersion* releaseWithin(const PluginDocument& plugin, const std::string& range) {
  return range.empty() ? plugin.latest() : findIf(plugin.versions, [&](const PublishedVersion& release) {
    const auto version = Version::parse(release.version);
    const auto wanted = VersionRange::parse(range);
    return !release.yanked && !release.revoked && version && wanted && wanted->matches(*version);
  });
}

struct DependencyRisks {
  Html content;
  bool isAllClear = true;
};

/// Of all that is installed with the plugin, at any depth.
DependencyRisks risksOfDependencies(const SiteContext& site, const std::string& plugin,
                                    const PublishedVersion& version) {
  DependencyRisks result;
  std::set<std::string> seen{plugin + "@" + site.registry.name};
  std::vector<Dependency> pending = version.dependencies;
  while (!pending.empty()) {
    const Dependency dependency = std::move(pending.front());
    pending.erase(pending.begin());
    const std::string marketplace =
        dependency.marketplace.empty() ? site.registry.name : dependency.marketplace;
    if (!seen.insert(dependency.name + "@" + marketplace).second) {
      continue;
    }
    const auto document = site.findDependency(dependency);
    const PublishedVersion* release = document ? releaseWithin(*document, dependency.range) : nullptr;
    if (release == nullptr) {
      result.isAllClear = false;
      result.content +=
          html(R"(<p class="notice">It needs {} {}, which {}.</p>)", dependency.name, dependency.range,
               marketplace == site.registry.name
                   ? html("this registry does not offer, so it cannot be added")
                   : html("was not scanned here. Add the marketplace {} first", marketplace));
      continue;
    }
    const PluginReview& review = site.reviewOfDependency(*release);
    const auto grave = static_cast<std::size_t>(std::ranges::count_if(review.risks, isGraveRisk));
    result.isAllClear = result.isAllClear && isAllClear(review);
    result.content += html(
        R"(<details class="skill dependency"{}><summary><b>Its dependency {} {} {}</b></summary><div class="changes">{}<p>See the page of {}.</p></div></details>)",
        isAllClear(review) ? "" : " open", dependency.name, release->version,
        grave == 0 ? Html{} : badge("warning", countOf(grave, "finding")), reviewDetails(site, review),
        pluginLink(dependency.name));
    append(pending, release->dependencies);
  }
  return result;
}

}  // namespace

Html foldedFindings(const SiteContext& site, const std::vector<PublishedFinding>& findings,
                    std::string_view noun) {
  return findings.empty() ? Html{}
                          : html(R"(<details class="notes"><summary>{}</summary>{}</details>)",
                                 countOf(findings.size(), noun), findingList(site, findings));
}

Html accessList(const ListsByKind& access) {
  constexpr std::size_t mostEntries = 6;
  Html rows;
  for (const auto& [kind, entries] : access) {
    Html shown;
    Html folded;
    std::size_t count = 0;
    for (const std::string& entry : entries) {
      (++count <= mostEntries ? shown : folded) += html("<code>{}</code> ", entry);
    }
    if (count > mostEntries) {
      shown += html("<details><summary>{} more</summary>{}</details>", count - mostEntries, folded);
    }
    rows += html("<li><b>{}</b><div class=\"entries\">{}</div></li>\n", kind, shown);
  }
  return access.empty() ? Html{} : html(R"(<ul class="findings runs">{}</ul>)", rows);
}

Html accessAndRisks(const SiteContext& site, const std::string& plugin, const PublishedVersion& version,
                    const PluginReview& review) {
  const DependencyRisks dependencies = risksOfDependencies(site, plugin, version);
  Html content = reviewDetails(site, review);
  content += dependencies.content;
  if (isAllClear(review) && dependencies.isAllClear) {
    content += html(
        R"(<p class="clean">The scan of all its parts found no hidden text and no dangerous command.</p>)");
  }
  content += html(R"(<p class="quiet small">This is a reading of its text, and no sandbox.</p>)");
  return pageSection("Access and risks", 0, content);
}

}  // namespace skills

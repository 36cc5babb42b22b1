#include "index/site/plugin_history.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "index/site/changelog.hpp"
#include "index/site/markdown_html.hpp"
#include "index/site/plugin_parts.hpp"
#include "index/site/plugin_risks.hpp"
#include "index/site/plugin_texts.hpp"
#include "registry-schema/plugins/plugin.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// What one version is compared with the next by.
struct VersionContents {
  std::string version;
  /// By a name such as "skill pdf" or "file hooks/stop.sh": text that changes when that does.
  std::map<std::string, std::string> parts;
  ListsByKind access;
};

VersionContents contentsOfVersion(const PublishedVersion& version, const OpenRelease& release) {
  VersionContents contents{.version = version.version, .access = release.review.access};
  SourceTree& tree = *release.files;
  FileTree others = collectFolder(tree, {}).files;
  Reporter quiet;
  for (const PartText& part :
       readPartTexts(tree, readPluginComponents(tree, readPlugin(tree, {}).value_or(Plugin()), quiet))) {
    const auto file = others.extract(part.path);
    contents.parts[part.name] = file ? file.mapped().content.digest().hex() : part.body;
  }
  for (const PublishedSkill& skill : version.skills) {
    contents.parts["skill " + skill.name] = skill.treeDigest.hex();
    std::erase_if(others, [&](const auto& file) { return file.first.isWithin(skill.path); });
  }
  if (!release.review.hooks.empty()) {
    contents.parts["hooks"] = join(release.review.hooks, "\n");
  }
  for (const ReviewedServer& server : release.review.servers) {
    contents.parts["MCP server " + server.name] = server.definition;
  }
  for (const Dependency& dependency : version.dependencies) {
    contents.parts["dependency " + dependency.name] = dependency.marketplace + " " + dependency.range;
  }
  for (const auto& [path, file] : others) {
    // A manifest changes with every version.
    if (!contains(pluginManifestPlaces(), path.text())) {
      contents.parts["file " + path.text()] = file.content.digest().hex();
    }
  }
  return contents;
}

ListsByKind changesBetween(const VersionContents& before, const VersionContents& after) {
  ListsByKind changes;
  for (const auto& [name, content] : after.parts) {
    if (const auto old = before.parts.find(name); old == before.parts.end()) {
      changes["added"].insert(name);
    } else if (old->second != content) {
      changes["changed"].insert(name);
    }
  }
  for (const auto& [name, content] : before.parts) {
    if (!after.parts.contains(name)) {
      changes["removed"].insert(name);
    }
  }
  for (const auto& [kind, entries] : after.access) {
    for (const std::string& entry : entries) {
      if (!before.access.contains(kind) || !before.access.at(kind).contains(entry)) {
        changes["new access: " + kind].insert(entry);
      }
    }
  }
  return changes;
}

std::string changelogOf(SourceTree& tree) {
  const auto path = findTopFile(tree, {"changelog.md", "changes.md", "history.md", "changelog"});
  return path ? shownTextOf(tree, *path).value_or("") : "";
}

Html versionBadge(const PublishedVersion& version, const PluginDocument& plugin) {
  if (version.revoked) {
    return badge("error", "revoked");
  }
  if (version.yanked) {
    return badge("warning", "yanked");
  }
  return &version == plugin.latest() ? badge("good", "latest") : Html{};
}

/// Takes the versions from the oldest on.
class HistoryWriter {
 public:
  HistoryWriter(const SiteContext& site, const PluginDocument& plugin, const OpenRelease* latest)
      : site_(site), plugin_(plugin), latest_(latest) {}

  Html entryOf(const PublishedVersion& version) {
    Html remarks = versionBadge(version, plugin_);
    Html body;
    if (version.revoked) {
      remarks += html(" {}", *version.revoked);
      body = html(R"(<p class="quiet">The content of a revoked version is not shown.</p>)");
    } else if (&version == plugin_.latest()) {
      body = describe(version, *latest_, remarks);
    } else {
      body = describe(version, site_.open(version), remarks);
    }
    return html(
        R"(<details class="skill release" id="version-{0}"{1}><summary><b>{0} {2}</b><span>{3} · {4}</span></summary><div class="changes">{5}<dl>{6}</dl></div></details>)"
        "\n",
        version.version, &version == plugin_.latest() ? " open" : "", remarks, dayOf(version.date),
        formatBytes(version.archive.size), body, provenanceOf(version));
  }

 private:
  Html describe(const PublishedVersion& version, const OpenRelease& release, Html& remarks) {
    Html body = notesOf(version, *release.files);
    VersionContents contents = contentsOfVersion(version, release);
    const ListsByKind changes = changesBetween(previous_.value_or(VersionContents()), contents);
    if (previous_) {
      body += html(R"(<p class="quiet">{} {}{}</p>)", changes.empty() ? "The same parts as" : "Compared with",
                   previous_->version, changes.empty() ? "." : ":");
      if (std::ranges::any_of(changes, [](const auto& kind) { return kind.first.starts_with("new "); })) {
        remarks += html(" {}", badge("warning", "new access"));
      }
    }
    body += accessList(changes);
    previous_ = std::move(contents);
    return body;
  }

  /// Notes are often written after the release, so the newest changelog stands in.
  Html notesOf(const PublishedVersion& version, SourceTree& files) const {
    std::string notes = changelogSection(changelogOf(files), version.version);
    if (notes.empty() && latest_ != nullptr) {
      notes = changelogSection(changelogOf(*latest_->files), version.version);
    }
    return notes.empty() ? Html{}
                         : html(R"(<div class="prose">{}</div>)",
                                markdownToHtml(notes, "version-" + version.version + "--", nullptr));
  }

  const SiteContext& site_;
  const PluginDocument& plugin_;
  const OpenRelease* latest_;
  std::optional<VersionContents> previous_;
};

}  // namespace

Html provenanceOf(const PublishedVersion& version) {
  const std::size_t mark = std::min(version.upstream.rfind('#'), version.upstream.size());
  Html reviews;
  for (const PublishedReview& review : version.reviews) {
    reviews += html("<div>{} <small>{}</small>{}{}</div>", review.reviewer, dayOf(review.date),
                    review.note.empty() ? "" : ": ", review.note);
  }
  Html list = fact("Published by", html("{}", version.publisher));
  list += fact("Reviewed by", reviews);
  list += fact("Imported from", html("{}", version.upstream.substr(0, mark)));
  if (mark + 1 < version.upstream.size()) {
    list += fact("Upstream commit", html("<code>{}</code>", version.upstream.substr(mark + 1)));
  }
  return list;
}

Html versionHistory(const SiteContext& site, const PluginDocument& plugin, const OpenRelease* latest) {
  HistoryWriter writer(site, plugin, latest);
  Html entries;
  for (auto version = plugin.versions.rbegin(); version != plugin.versions.rend(); ++version) {
    entries.markup.insert(0, writer.entryOf(*version).markup);
  }
  return pageSection("Versions", plugin.versions.size(), entries);
}

}  // namespace skills

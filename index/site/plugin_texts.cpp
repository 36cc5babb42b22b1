#include "index/site/plugin_texts.hpp"

#include "index/site/markdown_html.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::uint64_t largestShownFile = 1 << 20;

bool isShownAsMarkdown(const RelativePath& path) {
  const std::string name = lowerAscii(path.fileName());
  return name.ends_with(".md") || name.ends_with(".mdx") || name.ends_with(".mdc");
}

}  // namespace

std::optional<std::string> shownTextOf(SourceTree& files, const RelativePath& path) {
  const SourceEntry* entry = files.find(path);
  if (entry == nullptr || entry->kind != SourceEntry::Kind::File ||
      files.read(path).content.size() > largestShownFile) {
    return std::nullopt;
  }
  std::string text = asValidUtf8(decodeText(files.read(path).content.bytes()).utf8);
  return text.find('\0') == std::string::npos ? std::optional(std::move(text)) : std::nullopt;
}

std::optional<RelativePath> findTopFile(SourceTree& files, const std::vector<std::string_view>& names) {
  for (const std::string_view name : names) {
    for (const SourceEntry& entry : files.list({})) {
      if (entry.kind == SourceEntry::Kind::File && equalsIgnoringCase(entry.name, name)) {
        return RelativePath::require(entry.name);
      }
    }
  }
  return std::nullopt;
}

void PluginTexts::place(const RelativePath& file, const std::string& id) {
  placed_.emplace(file, id);
}

Html PluginTexts::render(const RelativePath& file, std::string_view body, const std::string& id) {
  return markdownToHtml(body, id + "--", [&](const std::string& target) { return addressOf(file, target); });
}

/// Authors write paths from the file, from its skill's folder and from the plugin's root.
std::optional<RelativePath> PluginTexts::find(const RelativePath& from, const std::string& path) {
  const bool isRooted = path.starts_with('{') || path.starts_with("${");
  const std::string rest = isRooted ? path.substr(path.find('/') + 1) : path;
  for (RelativePath folder = from.parent();; folder = folder.parent()) {
    const bool isStart =
        folder == from.parent() || placed_.contains(folder / skillFileName) || (isRooted && folder.empty());
    if (auto found = isStart ? folder.resolve(rest) : std::nullopt;
        found && !found->empty() && files_.find(*found) != nullptr) {
      return placed_.contains(*found / skillFileName) ? *found / skillFileName : found;
    }
    if (folder.empty()) {
      return std::nullopt;
    }
  }
}

std::optional<std::string> PluginTexts::addressOf(const RelativePath& from, const std::string& target) {
  const std::size_t mark = std::min(target.find('#'), target.size());
  const std::string path = percentDecode(target.substr(0, std::min(mark, target.find('?'))));
  const std::string anchor = lowerAscii(percentDecode(target.substr(std::min(mark + 1, target.size()))));
  const std::optional<RelativePath> file = path.empty() ? from : find(from, path);
  if (!file) {
    return std::nullopt;
  }
  if (!anchor.empty() && !anchors_.contains(*file)) {
    anchors_[*file] = anchorsOf(
        isShownAsMarkdown(*file) ? parseSkillDocument(shownTextOf(files_, *file).value_or("")).body : "");
  }
  const bool hasAnchor = !anchor.empty() && anchors_.at(*file).contains(anchor);
  if (path.empty() && !hasAnchor) {
    return std::nullopt;
  }
  return addressOfFile(*file, hasAnchor ? anchor : "");
}

std::string PluginTexts::addressOfFile(const RelativePath& file, const std::string& anchor) {
  if (placed_.contains(file)) {
    return fmt::format("{}.html#{}", plugin_,
                       percentEncode(placed_.at(file) + (anchor.empty() ? "" : "--" + anchor)));
  }
  if (linked_.insert(file).second) {
    unwritten_.push_back(file);
  }
  return pageNameOf(file) + (anchor.empty() ? "" : "#file--" + percentEncode(anchor));
}

/// No plugin's name holds a "~", and a digest suits every disk.
std::string PluginTexts::pageNameOf(const RelativePath& path) const {
  return fmt::format("{}~{:.12}.html", plugin_, Digest::of(path.text()).hex());
}

Html PluginTexts::contentOf(const RelativePath& path, const std::string& id) {
  if (const auto text = shownTextOf(files_, path)) {
    if (!isShownAsMarkdown(path)) {
      return html("<pre>{}</pre>", *text);
    }
    const std::string body = parseSkillDocument(*text).body;
    const std::string frontmatter = text->ends_with(body) ? text->substr(0, text->size() - body.size()) : "";
    return html("{}{}", frontmatter.empty() ? Html{} : html("<pre>{}</pre>", frontmatter),
                render(path, body, id));
  }
  Html entries;
  for (const SourceEntry& entry : files_.list(path)) {
    entries += html(R"(<li><a href="{}">{}</a></li>)", addressOfFile(path / entry.name), entry.name);
  }
  return entries.markup.empty() ? html(
                                      "<p>This file is not shown, as it is large or not text. It is "
                                      "installed with the plugin.</p>")
                                : html("<ul>{}</ul>", entries);
}

std::map<std::string, SitePage> PluginTexts::linkedPages(const SiteContext& site) {
  std::map<std::string, SitePage> pages;
  while (!unwritten_.empty()) {
    const RelativePath path = unwritten_.back();
    unwritten_.pop_back();
    pages[pageNameOf(path)] = {
        .title = fmt::format("{} · {} · {}", path.fileName(), plugin_, site.registry.name),
        .description = fmt::format("{} in the plugin {}", path.text(), plugin_),
        .root = "../",
        .content = html(
            R"(<div class="title"><h1>{0}</h1></div><p class="lead"><code>{1}</code> in <a href="{2}.html">{2}</a></p><div class="skill file"><div class="prose">{3}</div></div>)",
            path.fileName(), path.text(), plugin_, contentOf(path, "file"))};
  }
  return pages;
}

}  // namespace skills

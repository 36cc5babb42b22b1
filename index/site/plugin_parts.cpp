#include "index/site/plugin_parts.hpp"

#include <algorithm>

#include "registry-schema/plugins/plugin.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/skill_files.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

struct ShownPart {
  std::string kind;  ///< "skill", "command", "subagent" or "rule".
  PartText text;

  std::string id() const {
    return replaceAll(kind + "-" + text.name.substr(text.name.starts_with('/') ? 1 : 0), " ", "-");
  }
};

std::vector<ShownPart> partsWithText(const PublishedVersion& version, SourceTree& files,
                                     const PluginComponents& components) {
  std::vector<ShownPart> parts;
  for (const PublishedSkill& skill : version.skills) {
    const RelativePath path = skill.path / skillFileName;
    const SourceEntry* entry = files.find(path);
    const bool readable = entry != nullptr && entry->kind == SourceEntry::Kind::File;
    parts.push_back({"skill",
                     {skill.name, skill.description,
                      readable ? parseSkillDocument(files.read(path).content.bytes()).body : "", path}});
  }
  for (PartText& text : readPartTexts(files, {components.commands, components.subagents, components.rules})) {
    std::string kind = text.name.substr(0, text.name.find(' '));
    text.name.erase(0, kind.size() + 1);
    parts.push_back({std::move(kind), std::move(text)});
  }
  return parts;
}

Html textSections(const std::vector<ShownPart>& parts, PluginTexts& texts) {
  for (const ShownPart& part : parts) {
    texts.place(part.text.path, part.id());
  }
  Html sections;
  for (const auto& [kind, heading] : {std::pair{"skill", "Skills"},
                                      {"command", "Commands"},
                                      {"subagent", "Subagents"},
                                      {"rule", "Rules"}}) {
    Html list;
    std::size_t count = 0;
    for (const ShownPart& part : parts) {
      if (part.kind == kind) {
        ++count;
        list += html(
            "<details class=\"skill\" id=\"{}\"{}><summary><b>{}</b><span>{}</span></summary>\n<div "
            "class=\"prose\">{}</div></details>\n",
            part.id(), parts.size() == 1 ? " open" : "", part.text.name, part.text.description,
            texts.render(part.text.path, part.text.body, part.id()));
      }
    }
    sections += count == 0 ? Html{} : pageSection(heading, count, list);
  }
  return sections;
}

/// Each line is "what it is: its command".
Html commandSection(std::string_view heading, const std::vector<std::string>& lines) {
  Html list;
  for (const std::string& line : lines) {
    const std::size_t colon = std::min(line.find(": "), line.size());
    list += html("<li><b>{}</b><code>{}</code></li>\n", line.substr(0, colon),
                 line.substr(std::min(colon + 2, line.size())));
  }
  return lines.empty()
             ? Html{}
             : pageSection(heading, lines.size(), html(R"(<ul class="findings runs">{}</ul>)", list));
}

Html readmeSection(SourceTree& files, PluginTexts& texts) {
  const auto path = findTopFile(files, {"readme.md", "readme", "readme.txt"});
  return path ? pageSection("Readme", 0,
                            html(R"(<div class="skill file readme"><div class="prose">{}</div></div>)",
                                 texts.contentOf(*path, "readme")))
              : Html{};
}

/// `add` refuses a plugin of which it would install nothing, and hooks and servers come only when named.
std::vector<std::string> flagsForWhatRuns(const PluginReview& review) {
  auto servers = filtered(review.servers, [](const ReviewedServer& each) { return each.isInstallable; });
  const auto portable = filtered(servers, [](const ReviewedServer& each) { return !each.needsClaudeCode; });
  std::vector<std::string> flags;
  if (!servers.empty()) {
    flags.emplace_back("--mcp");
    append(flags, mapped(portable.empty() ? servers : portable, &ReviewedServer::name));
  }
  if (!review.hooks.empty()) {
    flags.emplace_back("--hooks");
  }
  // Other agents take neither an LSP server nor an output style.
  if (portable.empty() &&
      std::ranges::none_of(review.hooks, [](const std::string& run) { return run.starts_with("hook "); })) {
    append(flags, std::vector<std::string>{"-a", "claude-code"});
  }
  return flags;
}

Html consentNotes(const PluginReview& review, const std::vector<std::string>& flags) {
  Html notes;
  if (!review.hooks.empty()) {
    notes += html(
        R"(<li>Its <a href="#hooks">hooks</a> run by themselves, {} <code>--hooks</code>.</li>)",
        contains(flags, "--hooks") ? "and you agree to that with" : "so they are left out unless you add");
  }
  std::vector<std::string> unnamed;
  for (const ReviewedServer& server : review.servers) {
    if (!server.isInstallable) {
      notes += html("<li>Its MCP server {} cannot be installed.</li>", server.name);
    } else if (!contains(flags, server.name)) {
      unnamed.push_back(shellQuote(server.name));
    }
  }
  if (contains(flags, "--mcp")) {
    notes +=
        html(R"(<li>With <code>--mcp</code> you agree to its <a href="#mcp-servers">MCP servers</a>.</li>)");
  }
  if (!unnamed.empty()) {
    notes += html(
        R"(<li>Its <a href="#mcp-servers">MCP servers</a> are left out unless you add <code>--mcp {}</code>.</li>)",
        join(unnamed, " "));
  }
  return notes;
}

}  // namespace

Html pageSection(std::string_view heading, std::size_t count, const Html& content) {
  const Html counter = count == 0 ? Html{} : html(R"( <span class="count">{}</span>)", count);
  return html("<section id=\"{}\"><h2>{}{}</h2>\n{}</section>\n", replaceAll(lowerAscii(heading), " ", "-"),
              heading, counter, content);
}

Html fileSection(SourceTree& files, PluginTexts& texts) {
  const FileTree all = collectFolder(files, {}).files;
  Html rows;
  for (const auto& [path, file] : all) {
    rows += html("<li><a href=\"{}\">{}</a> <small>{}{}</small></li>\n", texts.addressOfFile(path),
                 path.text(), formatBytes(file.content.size()), file.executable ? ", executable" : "");
  }
  return pageSection(
      "Files", all.size(),
      html(
          R"(<details class="skill"><summary><b>Every file of this version</b></summary><ul class="prose listing">{}</ul></details>)",
          rows));
}

PartSections describeParts(const PublishedVersion& version, const OpenRelease& release, PluginTexts& texts) {
  Reporter quiet;
  SourceTree& files = *release.files;
  const PluginReview& review = release.review;
  const PluginComponents components =
      readPluginComponents(files, readPlugin(files, {}).value_or(Plugin()), quiet);
  const std::vector<ShownPart> parts = partsWithText(version, files, components);
  // The parts are placed first, so that the README's links lead to them.
  const Html partSections = textSections(parts, texts);
  PartSections result{.sections = readmeSection(files, texts), .summary = describe(components)};
  result.sections += partSections;
  result.sections += commandSection("Hooks", review.hooks);
  result.sections += commandSection("MCP servers", mapped(review.servers, [](const ReviewedServer& server) {
                                      return server.name + ": " + server.definition;
                                    }));
  if (parts.empty() && version.dependencies.empty()) {
    result.flags = flagsForWhatRuns(review);
  }
  result.leftOut = consentNotes(review, result.flags);
  if (!components.commands.empty() || !components.subagents.empty() || !components.rules.empty() ||
      !components.otherParts.empty()) {
    result.leftOut += html(
        "<li>Not every agent takes parts other than skills. The plan names what yours will not get.</li>");
  }
  if (!components.foreignParts.empty()) {
    result.leftOut += html("<li>No agent gets its {}.</li>", join(components.foreignParts, " or "));
  }
  return result;
}

}  // namespace skills

#include "index/site/plugin_parts.hpp"

#include "registry-schema/plugins/plugin_files.hpp"
#include "registry-schema/skill_document.hpp"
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

std::vector<std::string> hooksOf(SourceTree& files, const Plugin& plugin) {
  try {
    std::vector<std::string> warnings;
    return describeHooks(splitPlugin(gatherPlugin(files, plugin, warnings)).hooks);
  } catch (const Error& error) {
    return {fmt::format("cannot be read: {}", error.what())};
  }
}

}  // namespace

Html pageSection(std::string_view heading, std::size_t count, const Html& content) {
  const Html counter = count == 0 ? Html{} : html(R"( <span class="count">{}</span>)", count);
  return html("<section id=\"{}\"><h2>{}{}</h2>\n{}</section>\n", replaceAll(lowerAscii(heading), " ", "-"),
              heading, counter, content);
}

PartSections describeParts(const PublishedVersion& version, SourceTree& files, PluginTexts& texts) {
  Reporter quiet;
  const Plugin plugin = readPlugin(files, {}).value_or(Plugin());
  const PluginComponents components = readPluginComponents(files, plugin, quiet);
  const std::vector<std::string> hooks = hooksOf(files, plugin);
  const auto servers = mapped(components.mcpServers, [](const McpServer& server) {
    return fmt::format("{}: {}{} {}", server.name, server.url, server.command, join(server.arguments, " "));
  });
  PartSections result{.sections = textSections(partsWithText(version, files, components), texts),
                      .summary = describe(components)};
  result.sections += commandSection("Hooks", hooks);
  result.sections += commandSection("MCP servers", servers);
  if (!hooks.empty()) {
    result.leftOut += html(
        R"(<li>Its <a href="#hooks">hooks</a> run by themselves, so they are left out unless you add <code>--hooks</code>.</li>)");
  }
  if (!servers.empty()) {
    result.leftOut += html(
        R"(<li>Its <a href="#mcp-servers">MCP servers</a> are left out unless you add <code>--mcp {}</code>.</li>)",
        join(mapped(components.mcpServers, [](const McpServer& server) { return shellQuote(server.name); }),
             " "));
  }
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

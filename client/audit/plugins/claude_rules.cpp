// What `claude plugin validate` refuses in a manifest, a server, a prompt or a marketplace.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "client/audit/plugins/plugin_subject.hpp"
#include "client/audit/text/text.hpp"
#include "registry-schema/frontmatter/frontmatter_text.hpp"
#include "registry-schema/plugins/plugin_files.hpp"
#include "registry-schema/skill_document.hpp"
#include "registry-schema/tree_links.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills::audit {
namespace {

constexpr std::string_view forClaude = ", or Claude Code refuses it";

void requireForClaude(bool holds, const JsonReader& value, std::string_view demand) {
  if (!holds) {
    value.fail(std::string(demand).append(forClaude));
  }
}

void requireText(const JsonReader& value) {
  requireForClaude(value.value().is_string(), value, "must be a string");
}

void requirePerson(const JsonReader& value) {
  requireForClaude(value.value().is_object() && value.find("name"), value, R"(must be like {"name": "…"})");
  requireText(value.at("name"));
}

void requireList(const JsonReader& value) {
  requireForClaude(value.value().is_array(), value, "must be a list");
}

void requireIdPart(const JsonReader& name) {
  requireForClaude(name.string().find(' ') == std::string::npos, name, "must have no spaces");
}

void checkServers(const PluginSubject& subject, const JsonReader& document) {
  for (const auto& member : document.find("mcpServers").value_or(document).members()) {
    const JsonReader& server = member.second;
    subject.attempt("H3", FindingLevel::Error, [&] {
      requireForClaude(!server.value().is_object() || !server.find("url") || server.find("type"), server,
                       R"(has a url, and so needs "type": "http")");
    });
  }
}

void checkHooksFile(const PluginSubject& subject, std::string_view path) {
  subject.checkJson("H3", path, [&](const JsonReader& document) {
    requireForClaude(document.find("hooks") || document.find("modules"), document,
                     "must hold its events under `hooks`");
    if (const auto events = document.find("hooks")) {
      checkClaudeHooks(subject, *events);
    }
  });
}

/// One path or definition under a key that declares parts.
void checkDeclared(const PluginSubject& subject, std::string_view key, const JsonReader& value) {
  if (value.value().is_object() && isOneOf(key, {"commands", "hooks", "mcpServers", "lspServers"})) {
    if (key == "hooks") {
      checkClaudeHooks(subject, value.find("hooks").value_or(value));
    } else if (key == "mcpServers") {
      checkServers(subject, value);
    }
    return;
  }
  requireText(value);
  const std::string text = value.string();
  if (key == "mcpServers" && text.find("://") != std::string::npos) {
    return;
  }
  const auto path = RelativePath::parse(text);
  requireForClaude(path && (text.starts_with("./") || text == "."), value,
                   "must start with ./ and stay inside the plugin");
  requireForClaude(key != "agents" || text.ends_with(".md"), value, "must name a .md file");
  const ResolvedPath place = resolveLinks(subject.tree, subject.plugin.root / *path);
  requireForClaude(place.outcome != ResolvedPath::Outcome::Missing, value, "must name something that exists");
  if (key == "hooks" && path->text() != "hooks/hooks.json") {
    checkHooksFile(subject, path->text());
  }
}

void checkOption(const std::string& name, const JsonReader& option) {
  requireForClaude(!name.empty() && !isDigit(name[0]) && std::ranges::all_of(name, isWordLetter), option,
                   "must be named with letters, digits and _");
  requireForClaude(isOneOf(option.stringOr("type"), {"string", "number", "boolean", "directory", "file"}),
                   option, "must have the type string, number, boolean, directory or file");
  requireForClaude(option.find("title") && option.find("description"), option,
                   "must have a title and a description");
}

void checkManifestKey(const PluginSubject& subject, const std::string& key, const JsonReader& value) {
  if (key == "name") {
    requireIdPart(value);
  } else if (isOneOf(key, {"version", "description", "repository", "license"})) {
    requireText(value);
  } else if (key == "homepage") {
    requireText(value);
    requireForClaude(contains(value.string(), ':'), value, "must be a URL");
  } else if (key == "author") {
    requirePerson(value);
  } else if (key == "keywords") {
    requireList(value);
    std::ranges::for_each(value.elements(), requireText);
  } else if (key == "dependencies") {
    requireList(value);
  } else if (key == "defaultEnabled") {
    requireForClaude(value.value().is_boolean(), value, "must be true or false");
  } else if (key == "userConfig") {
    for (const auto& option : value.members()) {
      subject.attempt("H3", FindingLevel::Error, [&] { checkOption(option.first, option.second); });
    }
  } else if (isOneOf(key,
                     {"skills", "commands", "agents", "hooks", "mcpServers", "lspServers", "outputStyles"})) {
    for (const JsonReader& each : value.value().is_array() ? value.elements() : std::vector{value}) {
      subject.attempt("H3", FindingLevel::Error, [&] { checkDeclared(subject, key, each); });
    }
  }
}

/// Claude Code puts quotes around a value that lacks them, but only around its first line.
std::optional<YamlFault> faultForClaude(std::string_view text, const SkillDocument& document) {
  using enum FrontmatterProblem::Kind;
  std::vector<std::string> lines = mapped(splitLines(text), [](auto line) { return std::string(line); });
  for (const FrontmatterProblem& problem : document.problems) {
    if (contains(std::array{InvalidYaml, NotAMap, Unclosed}, problem.kind)) {
      return YamlFault{problem.line, problem.message};
    }
    if (problem.kind == UnquotedValue && problem.line <= lines.size()) {
      lines.at(problem.line - 1) = problem.key + ": ''";
    }
  }
  const std::string quoted = join(lines, "\n");
  const auto parts = document.findProblem(UnquotedValue) != nullptr ? splitAtFences(quoted) : std::nullopt;
  return parts ? parseYaml(parts->block, 2).fault : std::nullopt;
}

void checkPromptFile(const PluginSubject& subject, const PluginPrompt& prompt, bool isSubagent) {
  const std::string text = decodeText(readPrompt(subject.tree, prompt).content.bytes()).utf8;
  const SkillDocument document = parseSkillDocument(text);
  const std::string& file = prompt.sourcePath.text();
  if (const auto fault = faultForClaude(text, document); fault && !fault->refused) {
    subject.report(
        "H3", FindingLevel::Error,
        fmt::format("{}: Claude Code drops its frontmatter, which is not valid YAML at line {}: {}", file,
                    fault->line, fault->message));
  } else if (isSubagent && document.description().empty()) {
    subject.report("H3", FindingLevel::Warning,
                   file + ": has no description, so Claude Code cannot tell when to use this subagent");
  }
}

void checkRenames(const JsonReader& renames, const std::vector<std::string>& names) {
  for (const auto& [old, target] : renames.members()) {
    requireForClaude(target.value().is_null() || contains(names, target.string()) ||
                         renames.value().contains(target.string()),
                     target, "must name a listed plugin or another old name, or be null");
  }
}

}  // namespace

void checkForClaude(const PluginSubject& subject) {
  if (!subject.hasFile(claudeManifestPath) && !findFirstFile(subject.tree, {}, {claudeMarketplacePath})) {
    return;
  }
  subject.checkJson("H3", claudeManifestPath, [&](const JsonReader& manifest) {
    for (const auto& member : manifest.members()) {
      subject.attempt("H3", FindingLevel::Error,
                      [&] { checkManifestKey(subject, member.first, member.second); });
    }
  });
  checkHooksFile(subject, "hooks/hooks.json");
  subject.checkJson("H3", ".mcp.json", [&](const JsonReader& servers) { checkServers(subject, servers); });
  Reporter quiet;
  const PluginComponents components = readPluginComponents(subject.tree, subject.plugin, quiet);
  for (const auto* prompts : {&components.commands, &components.subagents}) {
    for (const PluginPrompt& prompt : *prompts) {
      if (prompt.sourcePath.text().ends_with(".md")) {
        subject.attempt("H3", FindingLevel::Error,
                        [&] { checkPromptFile(subject, prompt, prompts == &components.subagents); });
      }
    }
  }
}

void checkMarketplaceForClaude(const PluginSubject& subject) {
  subject.checkJson("H3", claudeMarketplacePath, [&](const JsonReader& marketplace) {
    const auto attempt = [&](const auto& check) { subject.attempt("H3", FindingLevel::Error, check); };
    attempt([&] { requireIdPart(marketplace.at("name")); });
    attempt([&] {
      requireForClaude(marketplace.find("owner").has_value(), marketplace, "must have an owner");
      requirePerson(marketplace.at("owner"));
    });
    const auto metadata = marketplace.find("metadata");
    std::vector<std::string> names;
    for (const JsonReader& entry : marketplace.elementsAt("plugins")) {
      attempt([&] {
        names.push_back(entry.at("name").string());
        requireIdPart(entry.at("name"));
        const JsonReader source = entry.at("source");
        requireForClaude(source.value().is_object() || source.string().starts_with("./") ||
                             source.string() == "." || (metadata && metadata->find("pluginRoot")),
                         source, "must start with ./");
      });
    }
    if (const auto renames = marketplace.find("renames")) {
      checkRenames(*renames, names);
    }
  });
}

}  // namespace skills::audit

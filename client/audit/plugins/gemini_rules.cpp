// What `gemini extensions install` refuses, and what Gemini CLI then does not load.

#include <fmt/format.h>

#include <algorithm>

#include "client/audit/plugins/plugin_subject.hpp"
#include "client/audit/text/text.hpp"
#include "client/settings/syntax.hpp"
#include "registry-schema/plugins/foreign_plugins.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills::audit {
namespace {

void checkExtensionManifest(const JsonReader& manifest) {
  const std::string name = manifest.at("name").string();
  const auto isAllowed = [](char letter) { return letter == '-' || (letter != '_' && isWordLetter(letter)); };
  if (name.empty() || !std::ranges::all_of(name, isAllowed)) {
    manifest.at("name").fail("must have only letters, digits and hyphens, or Gemini CLI refuses it");
  }
  if (manifest.stringOr("version").empty()) {
    manifest.fail("must have a version, or Gemini CLI refuses it");
  }
}

void checkTomlCommand(const PluginSubject& subject, const std::string& file) {
  const Json command = parseTomlSettings(subject.read(file), {.file = file});
  if (!command.contains("prompt") || !command.at("prompt").is_string()) {
    throw Error(ExitCode::Refused, file + ": must have a `prompt`, or Gemini CLI does not load the command");
  }
}

void checkExtensionSubagent(const PluginSubject& subject, const std::string& file) {
  const SkillDocument document = parseSkillDocument(subject.read(file));
  const YamlNode* foreign = findIf(document.frontmatter.children, [](const YamlNode& node) {
    return node.key == "tools"
               ? node.kind != YamlNode::Kind::List
               : !isOneOf(node.key, {"kind", "name", "description", "display_name", "model", "mcp_servers",
                                     "temperature", "max_turns", "timeout_mins"});
  });
  const bool isRemote = document.frontmatter.textAt("kind") == "remote";
  if (!isRemote && (foreign != nullptr || document.name().empty() || document.description().empty())) {
    subject.report("H4", FindingLevel::Warning,
                   fmt::format("{}: Gemini CLI does not load this subagent from the extension, as {}", file,
                               foreign == nullptr ? "it lacks a name or a description"
                                                  : "it refuses its " + quote(foreign->key)));
  }
}

void checkExtensionCommands(const PluginSubject& subject, const RelativePath& folder) {
  for (const SourceEntry& entry : subject.tree.list(subject.plugin.root / folder)) {
    const std::string file = (folder / entry.name).text();
    if (entry.kind == SourceEntry::Kind::Folder) {
      checkExtensionCommands(subject, folder / entry.name);
    } else if (file.ends_with(".toml") && subject.hasFile(file)) {
      subject.attempt("H4", FindingLevel::Error, [&] { checkTomlCommand(subject, file); });
    } else if (file.ends_with(".md") && !subject.hasFile(file.substr(0, file.size() - 2) + "toml")) {
      subject.report("H4", FindingLevel::Info,
                     file + ": has no .toml beside it, so `gemini extensions install` gives no such command");
    }
  }
}

}  // namespace

void checkForGemini(const PluginSubject& subject) {
  if (!subject.hasFile(geminiManifestPath)) {
    return;
  }
  subject.checkJson("H4", geminiManifestPath, checkExtensionManifest);
  checkExtensionCommands(subject, RelativePath::require("commands"));
  for (const SourceEntry& entry : subject.tree.list(subject.plugin.root / "agents")) {
    const std::string file = "agents/" + entry.name;
    if (file.ends_with(".md") && !entry.name.starts_with('_') && subject.hasFile(file)) {
      subject.attempt("H4", FindingLevel::Error, [&] { checkExtensionSubagent(subject, file); });
    }
  }
}

}  // namespace skills::audit

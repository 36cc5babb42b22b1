#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/model/part.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/files/file_tree.hpp"

namespace skills {

/// Commands, subagents and rules in each agent's format. A change of their output raises `rendererNumber`.

struct PromptToConvert {
  /// The name of the file or folder that it gets, less any extension.
  std::string name;
  /// The plugin's name where names are qualified. Else empty.
  std::string plugin;
  /// As Claude Code calls it within its plugin: "review", "git:push".
  std::string call;
  std::string text;
  SkillDocument document;
  /// The name of its file, as published.
  std::string file;
  /// Whether a subagent may have more tools than it lists, where the agent cannot limit them.
  bool mayBeWider = false;
};

struct Conversion {
  std::string text;
  /// Why the agent cannot have it. `text` is then empty.
  std::string refusal;
  /// The name by which the agent will list a subagent.
  std::string listedAs;
  /// The keys of its frontmatter whose meaning the text keeps.
  std::vector<std::string> keptKeys;
  /// What the user should know of the result.
  std::string remark;
};

Conversion convertCommand(std::string_view format, const PromptToConvert& command);
/// Never grants more than the subagent had: where a limit cannot be kept, it is refused.
Conversion convertSubagent(std::string_view format, const PromptToConvert& subagent);
Conversion convertRule(std::string_view format, const PromptToConvert& rule);

/// The tool of Claude Code that one of this format stands for, or "".
std::string_view claudesToolFor(std::string_view format, std::string_view tool);
/// Its own, or else its first line.
std::string descriptionOf(const PromptToConvert& prompt);
/// The items of a list, or of text that commas or `separators` divide outside brackets.
std::vector<std::string> itemsOf(const YamlNode& node, std::string_view separators = ",");
/// Keys with their values as YAML, between fences.
std::string frontmatterOf(const std::vector<std::pair<std::string, std::string>>& keys);
std::string yamlList(const std::vector<std::string>& items);
std::string tomlString(const std::string& text);

}  // namespace skills

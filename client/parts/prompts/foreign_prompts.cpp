#include "client/parts/prompts/foreign_prompts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>

#include "client/parts/prompts/prompt_formats.hpp"
#include "client/settings/syntax.hpp"
#include "registry-schema/frontmatter/frontmatter_text.hpp"
#include "registry-schema/skill_edits.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"
#include "support/text/variables.hpp"

namespace skills {
namespace {

/// The tools of Claude Code that a word of Copilot's, VS Code's or OpenCode's grants. A longer word names one
/// of a group.
constexpr std::array<std::pair<std::string_view, std::string_view>, 27> toolWords{{
    {"write", "Write"},
    {"webfetch", "WebFetch"},
    {"task", "Agent"},
    {"read", "Read"},
    {"read/readfile", "Read"},
    {"view", "Read"},
    {"codebase", "Read Grep Glob"},
    {"search", "Grep Glob"},
    {"search/codebase", "Read Grep Glob"},
    {"search/textsearch", "Grep"},
    {"search/filesearch", "Glob"},
    {"grep", "Grep"},
    {"glob", "Glob"},
    {"edit", "Edit Write"},
    {"editfiles", "Edit Write"},
    {"edit/editfiles", "Edit Write"},
    {"edit/createfile", "Write"},
    {"create", "Write"},
    {"execute", "Bash"},
    {"shell", "Bash"},
    {"bash", "Bash"},
    {"runcommands", "Bash"},
    {"execute/runinterminal", "Bash"},
    {"web", "WebFetch WebSearch"},
    {"web/fetch", "WebFetch"},
    {"fetch", "WebFetch"},
    {"agent", "Agent"},
}};

/// Calls `replacement` for the text between `opening` and the brace that closes it.
std::string replaceBraced(std::string text, std::string_view opening,
                          const std::function<std::string(const std::string&)>& replacement) {
  for (std::size_t start = text.find(opening); start != std::string::npos;
       start = text.find(opening, start + 1)) {
    std::size_t end = start + opening.size();
    for (int depth = 1; end < text.size() && (depth += text[end] == '{'   ? 1
                                                       : text[end] == '}' ? -1
                                                                          : 0) > 0;) {
      ++end;
    }
    if (end < text.size()) {
      text.replace(start, end + 1 - start,
                   replacement(text.substr(start + opening.size(), end - start - opening.size())));
    }
  }
  return text;
}

/// Only Claude Code would take these for a command to run, or for an argument.
std::string withoutClaudesTriggers(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool isPosition = text[at] == '$' && at + 1 < text.size() &&
                            std::isdigit(static_cast<unsigned char>(text[at + 1])) != 0;
    result += isPosition ? std::string("\\$") : std::string(1, text[at]);
  }
  return replaceAll(replaceAll(result, "!`", "! `"), "```!", "```");
}

ReadPrompt readGeminisCommand(const RelativePath& name, const std::string& toml) {
  try {
    const Json document = parseTomlSettings(toml, {.file = name.text(), .syntax = Setting::Syntax::Toml});
    const JsonOrigin origin{name.text()};
    const JsonReader keys(document, origin);
    // Gemini CLI asks before it runs such a command, and so will an agent that is asked to run it.
    std::string body = replaceBraced(
        withoutClaudesTriggers(keys.at("prompt").string()), "!{",
        [](const std::string& command) { return "(run `" + command + "`, and use its output here)"; });
    body = replaceBraced(replaceAll(body, "{{args}}", "$ARGUMENTS"), "@{",
                         [](const std::string& path) { return "@" + path; });
    const std::string description = printableLine(keys.stringOr("description"));
    return {"gemini",
            (description.empty() ? "---\n---\n" : frontmatterOf({{"description", yamlScalar(description)}})) +
                body + (body.ends_with('\n') ? "" : "\n")};
  } catch (const Error& error) {
    return {.format = "gemini", .fault = printableLine(error.what())};
  }
}

ReadPrompt readCopilotsCommand(const std::string& text) {
  const SkillDocument document = parseSkillDocument(text);
  const std::string body =
      replaceVariables(withoutClaudesTriggers(document.body), [](const VariableUse& use) {
        return use.name.starts_with("input:") ? fmt::format("<{}>", split(use.name, ':').at(1))
                                              : std::string(use.text);
      });
  const bool hasInputs = document.body.find("${input:") != std::string::npos;
  const std::string description =
      descriptionOf({.document = document.description().empty() ? parseSkillDocument(body) : document});
  return {
      "vscode",
      frontmatterOf({{"description", yamlScalar(description)}}) + body +
          (hasInputs
               ? "\nTake the values in angle brackets from this, and ask for any that it lacks: $ARGUMENTS\n"
               : "")};
}

bool isClaudesTool(const std::string& word) {
  return word == "*" || word.starts_with("mcp__") ||
         std::isupper(static_cast<unsigned char>(word.front())) != 0;
}

std::vector<std::string> inClaudesWords(const std::string& word) {
  const auto* known = findIf(toolWords, [&](const auto& each) { return each.first == lowerAscii(word); });
  if (isClaudesTool(word) || known == nullptr) {
    const std::string_view tool = isClaudesTool(word) ? word : claudesToolFor("gemini", word);
    return tool.empty() ? std::vector<std::string>() : std::vector{std::string(tool)};
  }
  return mapped(split(known->second, ' '), [](std::string_view each) { return std::string(each); });
}

/// OpenCode's subagents list what is taken away, in two maps. An "allow" there overrides the user's own
/// settings, so such a file is not used as it is.
ReadPrompt readOpenCodesSubagent(const YamlNode& keys, std::string text) {
  std::vector<std::string> denied;
  bool widens = false;
  for (const YamlNode* map : {keys.find("tools"), keys.find("permission")}) {
    for (const YamlNode& member : map == nullptr ? std::vector<YamlNode>() : map->children) {
      const std::vector<std::string> values =
          member.children.empty() ? std::vector{member.text} : mapped(member.children, &YamlNode::text);
      widens = widens || contains(values, "allow") || contains(values, "true");
      if (contains(values, "deny") || contains(values, "false")) {
        for (const auto& [word, tools] : toolWords) {
          for (const std::string_view tool : word == member.key || member.key == "*"
                                                 ? split(tools, ' ')
                                                 : std::vector<std::string_view>()) {
            addOnce(denied, std::string(tool));
          }
        }
      }
    }
  }
  for (const char* key : {"tools", "permission", "mode", "model"}) {
    text = withoutFrontmatterKey(text, key);
  }
  return {widens ? "opencode, narrowed" : "opencode",
          denied.empty() ? text : withFrontmatterKey(text, "disallowedTools", yamlList(denied))};
}

ReadPrompt readSubagent(const RelativePath& name, std::string text) {
  const SkillDocument document = parseSkillDocument(text);
  const YamlNode& keys = document.frontmatter;
  const auto isMap = [&](const char* key) {
    return keys.find(key) != nullptr && !keys.find(key)->children.empty() &&
           !keys.find(key)->children.front().key.empty();
  };
  if ((isMap("tools") || isMap("permission")) && keys.style != YamlNode::Style::Flow) {
    const std::string stem(name.fileName().substr(0, name.fileName().find('.')));
    return readOpenCodesSubagent(
        keys, document.name().empty() ? withFrontmatterKey(text, "name", yamlScalar(stem)) : text);
  }
  const std::vector<std::string> listed =
      keys.find("tools") == nullptr ? std::vector<std::string>() : itemsOf(*keys.find("tools"));
  const auto isGeminis = [](const std::string& word) {
    return contains(word, '_') && !claudesToolFor("gemini", word).empty();
  };
  // Copilot names a model as it shows it: "GPT-5", "Claude Sonnet 4.5".
  const std::string model = keys.textAt("model");
  const bool isCopilots = filtered(listed, isClaudesTool).size() * 2 < listed.size() ||
                          model.starts_with("GPT") || contains(model, ' ');
  const std::string format =
      keys.find("readonly") != nullptr || keys.find("is_background") != nullptr || model == "fast" ? "cursor"
      : std::ranges::any_of(listed, isGeminis) || keys.find("max_turns") != nullptr                ? "gemini"
      : isCopilots || name.text().ends_with(".agent.md") || name.text().ends_with(".chatmode.md")  ? "copilot"
                                                                                                   : "";
  if (format.empty() || !document.hasFrontmatter || keys.style == YamlNode::Style::Flow) {
    return {"", std::move(text)};
  }
  const auto lost = filtered(listed, [](const std::string& word) { return inClaudesWords(word).empty(); });
  // A list of which nothing is left stays, since an empty one can mean all tools.
  if (!std::ranges::all_of(listed, isClaudesTool) && lost != listed) {
    std::vector<std::string> tools;
    for (const std::string& word : listed) {
      std::ranges::for_each(inClaudesWords(word), [&](const std::string& tool) { addOnce(tools, tool); });
    }
    text = withFrontmatterKey(text, "tools", yamlList(tools));
  }
  if (lowerAscii(keys.textAt("readonly")) == "true") {
    std::vector<std::string> denied = keys.find("disallowedTools") == nullptr
                                          ? std::vector<std::string>()
                                          : itemsOf(*keys.find("disallowedTools"));
    // No other agent can keep a shell from writing.
    append(denied, std::array{"Write", "Edit", "NotebookEdit", "Bash"});
    text = withFrontmatterKey(text, "disallowedTools", yamlList(denied));
  }
  if (const auto turns = parseUnsigned(keys.textAt("max_turns"))) {
    text = withFrontmatterKey(withoutFrontmatterKey(text, "max_turns"), "maxTurns", std::to_string(*turns));
  }
  if (!contains(std::array{"inherit", "haiku", "sonnet", "opus"}, model)) {
    text = withoutFrontmatterKey(text, "model");
  }
  const std::string_view file = name.fileName();
  if (const auto slug =
          SkillName::shortSlug(document.name().empty() ? file.substr(0, file.find('.')) : document.name())) {
    text = withFrontmatterKey(text, "name", yamlScalar(slug->text()));
  }
  return {format, std::move(text), "", lost};
}

}  // namespace

ReadPrompt readAsClaudes(Part::Kind kind, const RelativePath& name, const TreeFile& file) {
  std::string text = decodeDocument(file.content.bytes()).utf8;
  if (kind == Part::Kind::Subagent) {
    return readSubagent(name, std::move(text));
  }
  if (kind == Part::Kind::Command && name.text().ends_with(".toml")) {
    return readGeminisCommand(name, text);
  }
  return kind == Part::Kind::Command && name.text().ends_with(".prompt.md") ? readCopilotsCommand(text)
                                                                            : ReadPrompt{"", std::move(text)};
}

void putPromptsInClaudesForm(FileTree& files, const LockedPlugin& plugin, const PluginFiles& published) {
  for (const Part& part : plugin.parts) {
    const auto loaded = published.parts.find(part.key());
    if (!part.isPrompt() || loaded == published.parts.end() || !files.contains(loaded->second.path)) {
      continue;
    }
    const RelativePath& path = loaded->second.path;
    const ReadPrompt read = readAsClaudes(part.kind, path, files.at(path));
    if (!read.format.empty() && read.fault.empty()) {
      files.erase(path);
      files[pathInClaudesForm(part, path, published.name)] = {Blob(read.text)};
    }
  }
}

RelativePath pathInClaudesForm(const Part& part, const RelativePath& path, const std::string& pluginName) {
  if (part.kind != Part::Kind::Command ||
      !(path.text().ends_with(".toml") || path.text().ends_with(".prompt.md"))) {
    return path;
  }
  // Claude Code puts the plugin's name in front by itself.
  const std::string name = bareNameOf(part);
  RelativePath folder = path;
  for (std::size_t depth = RelativePath::require(part.name).depth(); depth > 0; --depth) {
    folder = folder.parent();
  }
  return folder / RelativePath::require(
                      name.substr(name.starts_with(pluginName + "/") ? pluginName.size() + 1 : 0) + ".md");
}

std::string bareNameOf(const Part& part) {
  std::string name = part.name.substr(0, part.name.rfind('.'));
  for (const std::string_view ending : {".agent", ".chatmode", ".prompt", ".instructions"}) {
    if (name.ends_with(ending) && Path(name).fileName() != ending) {
      name.resize(name.size() - ending.size());
    }
  }
  return name;
}

}  // namespace skills

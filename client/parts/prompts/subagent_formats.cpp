#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "client/parts/prompts/prompt_formats.hpp"
#include "registry-schema/skill_name.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// A tool of another agent, and the tool of Claude Code that allows all that it does.
struct Tool {
  std::string_view format;
  std::string_view name;
  std::string_view needs;
};

constexpr std::array<Tool, 34> tools{{
    {"copilot", "Read", "Read"},
    {"copilot", "Grep", "Grep"},
    {"copilot", "Glob", "Glob"},
    {"copilot", "Write", "Write"},
    {"copilot", "Edit", "Write"},
    {"copilot", "Bash", "Bash"},
    {"copilot", "WebFetch", "WebFetch"},
    {"copilot", "WebSearch", "WebSearch"},
    {"gemini", "read_file", "Read"},
    {"gemini", "grep_search", "Grep"},
    {"gemini", "glob", "Glob"},
    {"gemini", "list_directory", "Glob"},
    {"gemini", "write_file", "Write"},
    {"gemini", "replace", "Edit"},
    {"gemini", "run_shell_command", "Bash"},
    {"gemini", "web_fetch", "WebFetch"},
    {"gemini", "google_web_search", "WebSearch"},
    {"cline", "read_files", "Read"},
    {"cline", "search_codebase", "Grep"},
    {"cline", "editor", "Write"},
    {"cline", "run_commands", "Bash"},
    {"cline", "fetch_web_content", "WebFetch"},
    {"opencode", "read", "Read"},
    {"opencode", "grep", "Grep"},
    {"opencode", "glob", "Glob"},
    {"opencode", "list", "Glob"},
    {"opencode", "edit", "Write"},
    {"opencode", "bash", "Bash"},
    {"opencode", "webfetch", "WebFetch"},
    {"opencode", "websearch", "WebSearch"},
    {"opencode", "todowrite", "TodoWrite"},
    {"opencode", "skill", "Skill"},
    {"opencode", "task", "Agent"},
    {"opencode", "lsp", "LSP"},
}};

/// Which of Claude Code's tools a subagent may use without restriction.
class Rights {
 public:
  explicit Rights(const YamlNode& keys)
      : allowed_(keys.find("tools")), denied_(keys.find("disallowedTools")) {
    if (allowed_ != nullptr && (allowed_->isNull() || itemsOf(*allowed_) == std::vector<std::string>{"*"})) {
      allowed_ = nullptr;
    }
  }

  bool areLimited() const {
    return allowed_ != nullptr || (denied_ != nullptr && !itemsOf(*denied_).empty());
  }

  /// A pattern such as `Bash(git *)` cannot be carried over, so it allows nothing and denies all.
  bool allow(std::string_view tool) const {
    const auto deniesIt = [&](const std::string& item) {
      const std::string name = item.substr(0, item.find('('));
      // Most agents have one tool for both.
      return name == tool || name == "*" || (name == "Edit" && tool == "Write") ||
             (name == "Write" && tool == "Edit");
    };
    return (allowed_ == nullptr || contains(itemsOf(*allowed_, ", "), tool)) &&
           (denied_ == nullptr || std::ranges::none_of(itemsOf(*denied_, ", "), deniesIt));
  }

  /// A pattern such as `Bash(git commit *)` may write.
  bool onlyRead() const {
    const auto mayWrite = [&](std::string_view tool) {
      return allow(tool) || (allowed_ != nullptr &&
                             std::ranges::any_of(itemsOf(*allowed_, ", "), [&](const std::string& item) {
                               return item.starts_with(std::string(tool) + "(");
                             }));
    };
    return std::ranges::none_of(std::array{"Write", "Edit", "Bash"}, mayWrite);
  }

  std::vector<std::string> toolsOf(std::string_view format, bool allowed) const {
    std::vector<std::string> names;
    for (const Tool& tool : tools) {
      if (tool.format == format && allow(tool.needs) == allowed) {
        names.emplace_back(tool.name);
      }
    }
    return names;
  }

 private:
  const YamlNode* allowed_;
  const YamlNode* denied_;
};

std::string refusalOf(std::string_view format, const PromptToConvert& subagent, const Rights& rights) {
  const SkillDocument& document = subagent.document;
  const YamlNode& keys = document.frontmatter;
  using enum FrontmatterProblem::Kind;
  if (std::ranges::any_of(std::array{Unclosed, TooLarge, NotAMap, InvalidYaml, RepeatedKey},
                          [&](auto problem) { return document.findProblem(problem) != nullptr; })) {
    return "the limits in the frontmatter cannot be read";
  }
  const bool listsTools = format != "codex" && format != "cursor";
  if (rights.areLimited() && !listsTools && !subagent.mayBeWider &&
      !(format == "cursor" && rights.onlyRead())) {
    const std::vector<std::string> gained =
        filtered(std::vector<std::string>{"Write", "Edit", "Bash", "WebFetch"},
                 [&](const std::string& tool) { return !rights.allow(tool); });
    return fmt::format(
        "it cannot limit a subagent's tools, so this would also get {}MCP tools; --wider-subagents accepts "
        "that",
        gained.empty() ? "" : join(gained, ", ") + " and ");
  }
  if (rights.areLimited() && listsTools && rights.toolsOf(format, true).empty() &&
      keys.find("tools") != nullptr && !itemsOf(*keys.find("tools")).empty()) {
    return "it has none of the tools that are allowed";
  }
  if (keys.find("isolation") != nullptr) {
    return "it cannot keep a subagent in a worktree";
  }
  const bool countsTurns =
      (format == "gemini" || format == "opencode") && parseUnsigned(keys.textAt("maxTurns")) > 0U;
  return keys.find("maxTurns") != nullptr && !countsTurns ? "it cannot limit a subagent's turns" : "";
}

/// An `allow` would override the user's own `ask` or `deny`, so only denials are written. The two patterns
/// cover the tools of MCP servers.
std::string openCodePermissions(const Rights& rights) {
  std::string text;
  for (const std::string& tool : rights.toolsOf("opencode", false)) {
    text += fmt::format("\n  {}: deny", tool);
  }
  return text + "\n  \"*_*\": deny\n  \"*-*\": deny";
}

}  // namespace

std::string_view claudesToolFor(std::string_view format, std::string_view tool) {
  const Tool* found =
      findIf(tools, [&](const Tool& each) { return each.format == format && each.name == tool; });
  return found == nullptr ? "" : found->needs;
}

Conversion convertSubagent(std::string_view format, const PromptToConvert& subagent) {
  const SkillDocument& document = subagent.document;
  const Rights rights(document.frontmatter);
  const auto own =
      SkillName::slug(replaceAll(document.name().empty() ? subagent.call : document.name(), ".", "-"));
  if (const std::string refusal = refusalOf(format, subagent, rights); !own || !refusal.empty()) {
    return {.refusal = own ? refusal : "it needs a name of ASCII letters"};
  }
  std::string name = own->text();
  if (!subagent.plugin.empty() && (format == "codex" || format == "opencode")) {
    name = subagent.plugin + ":" + name;
  } else if (!subagent.plugin.empty() || format == "copilot") {
    // Copilot goes by the file's name.
    name = lowerAscii(replaceAll(subagent.name, ".", "-"));
  }
  const std::string description = descriptionOf(subagent);
  const std::string body =
      trim(document.body).empty() ? description + "\n" : replaceAll(document.body, "\r\n", "\n");
  if (format == "codex") {
    return {fmt::format("name = {}\ndescription = {}\ndeveloper_instructions = {}\n", tomlString(name),
                        tomlString(description), tomlString(body)),
            "",
            name,
            {"name", "description"}};
  }
  std::vector<std::pair<std::string, std::string>> keys{{"name", yamlScalar(name)},
                                                        {"description", yamlScalar(description)}};
  if (format == "opencode") {
    keys.emplace_back("mode", "subagent");
  }
  if (format == "cursor" && rights.areLimited() && rights.onlyRead()) {
    keys.emplace_back("readonly", "true");
  } else if (rights.areLimited() && format != "cursor") {
    keys.emplace_back(
        format == "opencode" ? "permission" : "tools",
        format == "opencode" ? openCodePermissions(rights) : yamlList(rights.toolsOf(format, true)));
  }
  if (const auto turns = parseUnsigned(document.frontmatter.textAt("maxTurns"))) {
    keys.emplace_back(format == "opencode" ? "steps" : "max_turns", std::to_string(*turns));
  }
  std::vector<std::string> kept{"name", "description", "maxTurns"};
  if (format != "cursor" || rights.onlyRead()) {
    append(kept, std::array{"tools", "disallowedTools", "readonly"});
  }
  return {frontmatterOf(keys) + body, "", name, kept};
}

}  // namespace skills

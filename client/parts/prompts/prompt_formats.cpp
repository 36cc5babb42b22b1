#include "client/parts/prompts/prompt_formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <functional>

#include "registry-schema/frontmatter/frontmatter_text.hpp"
#include "support/collections.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

/// Claude Code runs these as it loads a command, within the command's `allowed-tools`. Another agent would
/// run them unchecked, or not at all, so the model is asked to, under the agent's own permissions.
std::string withoutInlineCommands(std::string_view body) {
  std::string text;
  for (const std::string_view line : splitLines(body)) {
    if (line.find('!') == std::string_view::npos) {
      text.append(line) += '\n';
      continue;
    }
    std::string rest(line);
    if (trim(line) == "```!") {
      rest = "Run this first, and use its output:\n\n```sh";
    } else if (rest.starts_with("!`")) {
      rest.replace(0, 1, "Run, and use the output of ");
    }
    text += replaceAll(replaceAll(rest, " !`", " run, and use the output of `"), "!`", "! `") + "\n";
  }
  return text;
}

/// Calls `replacement` for each `$2` and `$ARGUMENTS[2]`, which count from 0. What Claude Code leaves as it
/// is, such as `\$5` and `$100`, gets `plainSign` in place of its sign.
std::string replacePositions(std::string_view text, const std::function<std::string(int)>& replacement,
                             std::string_view plainSign = {}) {
  constexpr std::string_view indexed = "$ARGUMENTS[";
  const auto isDigitAt = [&](std::size_t at) {
    return at < text.size() && text[at] >= '0' && text[at] <= '9';
  };
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    // Only a sign matters, with the backslash that it may have.
    const std::size_t sign = text.find('$', at);
    if (sign == std::string_view::npos) {
      return result.append(text.substr(at));
    }
    const std::size_t plainEnd = sign > at && text[sign - 1] == '\\' ? sign - 1 : sign;
    result += text.substr(at, plainEnd - at);
    at = plainEnd;
    const std::size_t digit = at + indexed.size();
    if (text.substr(at).starts_with("\\$") && isDigitAt(at + 2)) {
      result += plainSign.empty() ? "\\$" : plainSign;
      ++at;
    } else if (text[at] == '$' && isDigitAt(at + 1)) {
      result += !isDigitAt(at + 2) ? replacement(text[++at] - '0')
                                   : std::string(plainSign.empty() ? "$" : plainSign);
    } else if (text.substr(at).starts_with(indexed) && isDigitAt(digit) &&
               text.substr(digit + 1).starts_with(']')) {
      result += replacement(text[digit] - '0');
      at = digit + 1;
    } else {
      result += text[at];
    }
  }
  return result;
}

/// `arguments: [ticket]` makes `$ticket` the first.
std::string withNamesAsPositions(std::string text, const YamlNode& keys) {
  const std::vector<std::string> names =
      keys.find("arguments") == nullptr ? std::vector<std::string>() : itemsOf(*keys.find("arguments"), ", ");
  for (std::size_t position = 0; position < std::min<std::size_t>(names.size(), 9); ++position) {
    const std::string word = "$" + names[position];
    for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
      const auto next = static_cast<unsigned char>(text[at + word.size()]);
      if (std::isalnum(next) == 0 && next != '_' && (at == 0 || text[at - 1] != '\\')) {
        text.replace(at, word.size(), fmt::format("${}", position));
      }
    }
  }
  return text;
}

bool usesPositions(std::string_view text) {
  return replacePositions(text, [](int) { return std::string(); }) != text;
}

/// For an agent that only appends what the user typed.
std::string withArgumentsExplained(const std::string& body) {
  if (body.find("$ARGUMENTS") == std::string::npos && !usesPositions(body)) {
    return body;
  }
  return body + "\n`$ARGUMENTS` stands for what the user wrote after the command's name" +
         (usesPositions(body) ? ", and `$0` for its first word.\n" : ".\n");
}

/// For an agent that fills in no positions. A plain sign needs its backslash only beside real ones.
std::string withPlainSigns(const std::string& body) {
  return replacePositions(
      body, [](int position) { return fmt::format("${}", position); }, usesPositions(body) ? "" : "$");
}

std::string forGemini(const std::string& body) {
  const std::string numbered = withPlainSigns(replaceAll(body, "{{args}}", "{{ args }}"));
  const std::string text =
      replaceAll(numbered, "$ARGUMENTS", "{{args}}") +
      (usesPositions(body) ? "\n`$0` stands for the first word, and `$1` for the second, of: {{args}}\n"
                           : "");
  // To Gemini CLI these would run a shell and read a file.
  return replaceAll(replaceAll(text, "!{", "! {"), "@{", "@ {");
}

Conversion writeCommand(std::string_view format, const PromptToConvert& command) {
  if (command.document.frontmatter.find("disallowed-tools") != nullptr) {
    return {.refusal = "it cannot keep a command from tools"};
  }
  if (const auto* unclosed = command.document.findProblem(FrontmatterProblem::Kind::Unclosed)) {
    return {.refusal = unclosed->message};
  }
  const std::string body =
      withNamesAsPositions(withoutInlineCommands(command.document.body), command.document.frontmatter);
  const std::string description = descriptionOf(command);
  if (format == "gemini") {
    if (const std::string fault = encodingFault(command.text); !fault.empty()) {
      return {.refusal = "its commands must be UTF-8, but " + fault};
    }
    return {
        fmt::format("description = {}\nprompt = {}\n", tomlString(description), tomlString(forGemini(body)))};
  }
  if (format == "opencode") {
    const std::string name = command.plugin.empty() || command.call.starts_with(command.plugin + ":")
                                 ? command.call
                                 : command.plugin + ":" + command.call;
    return {frontmatterOf({{"name", yamlScalar(name)}, {"description", yamlScalar(description)}}) +
            replacePositions(
                body, [](int position) { return fmt::format("${}", position + 1); }, "$ ")};
  }
  if (format == "skill") {
    return {frontmatterOf({{"name", yamlScalar(command.name)},
                           {"description", yamlScalar(description)},
                           {"disable-model-invocation", "true"}}) +
            withArgumentsExplained(body)};
  }
  return {
      (format == "workflow" ? frontmatterOf({{"description", yamlScalar(description)}}) : "") +
      (usesPositions(body) ? withArgumentsExplained(body) : withPlainSigns(withArgumentsExplained(body)))};
}

}  // namespace

Conversion convertCommand(std::string_view format, const PromptToConvert& command) {
  Conversion conversion = writeCommand(format, command);
  conversion.keptKeys = {"name", "description", "arguments", "disable-model-invocation"};
  return conversion;
}

std::string descriptionOf(const PromptToConvert& prompt) {
  constexpr std::size_t longest = 1000;
  std::string description = prompt.document.description();
  for (const std::string_view line : splitLines(prompt.document.body)) {
    if (description.empty() && !isFence(line) && line.find('\0') == std::string_view::npos) {
      description = trimPasted(line.substr(std::min(line.size(), line.find_first_not_of("# "))));
    }
  }
  return shorten(printableLine(description.empty() ? prompt.call : description), longest);
}

std::vector<std::string> itemsOf(const YamlNode& node, std::string_view separators) {
  std::vector<std::string> items = mapped(node.children, &YamlNode::text);
  int depth = 0;
  items.emplace_back();
  for (const char letter : node.isNull() ? std::string() : node.text) {
    depth += letter == '(' || letter == '{' ? 1 : letter == ')' || letter == '}' ? -1 : 0;
    if (depth == 0 && contains(separators, letter)) {
      items.emplace_back();
    } else {
      items.back() += letter;
    }
  }
  items = mapped(items, [](const std::string& item) { return printableLine(item); });
  std::erase(items, "");
  return items;
}

std::string frontmatterOf(const std::vector<std::pair<std::string, std::string>>& keys) {
  std::string text = "---\n";
  for (const auto& [key, value] : keys) {
    text += fmt::format("{}:{}{}\n", key, value.empty() || value.starts_with('\n') ? "" : " ", value);
  }
  return text + "---\n";
}

std::string yamlList(const std::vector<std::string>& items) {
  return compactJson(items);
}

std::string tomlString(const std::string& text) {
  const bool isPlain = text.ends_with('\n') && isValidUtf8(text) && text.find("'''") == std::string::npos &&
                       std::ranges::none_of(text, [](unsigned char letter) {
                         return letter == 0x7f || (letter < ' ' && letter != '\n' && letter != '\t');
                       });
  // TOML reads JSON's escapes, and wants one more.
  return isPlain ? "'''\n" + text + "'''" : replaceAll(compactJson(text), "\x7f", "\\u007f");
}

}  // namespace skills

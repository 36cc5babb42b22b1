#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <utility>

#include "client/audit/access/mentions.hpp"
#include "client/audit/audit.hpp"
#include "client/audit/paths.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/limits.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace audit {
namespace {

/// "Bash(git add:*, git push), Read Write" holds three.
void addToolsIn(std::string_view list, std::set<std::string>& tools) {
  std::string tool;
  std::size_t depth = 0;
  for (const char letter : std::string(list) + std::string(",")) {
    depth += letter == '(' ? 1 : 0;
    depth -= letter == ')' && depth > 0 ? 1 : 0;
    if (depth > 0 || std::string_view(", \t\r\n[]\"'").find(letter) == std::string_view::npos) {
      tool += letter;
    } else if (!tool.empty()) {
      tools.insert(printableLine(withoutCredentials(std::exchange(tool, {}))));
    }
  }
  if (!tool.empty()) {
    tools.insert(printableLine(withoutCredentials(tool)));
  }
}

void readTools(std::string_view text, std::set<std::string>& tools) {
  const std::string_view head = text.substr(0, text.find("\n---", text.find("---")));
  if (!containsAny(head, {"allowed-tools", "\\"})) {  // An escape could spell the key.
    return;
  }
  const SkillDocument document = parseSkillDocument(text);
  if (const YamlNode* list = document.frontmatter.find("allowed-tools"); list != nullptr && !list->isNull()) {
    addToolsIn(list->text, tools);
    for (const YamlNode& item : list->children) {
      addToolsIn(item.text, tools);
    }
  }
}

/// Where a URL's "://" or a word of interest starts, in order.
std::vector<std::size_t> offsetsToRead(std::string_view text) {
  std::vector<std::size_t> offsets;
  for (auto at = text.find("://"); at != text.npos; at = text.find("://", at + 1)) {
    offsets.push_back(at);
  }
  static const std::set<std::string_view> words = [] {
    std::set<std::string_view> all = packageManagers();
    all.insert({"curl", "wget"});
    return all;
  }();
  // One look-up a byte, by a space and the two letters before it, stands in for a search for each word.
  const auto slotOf = [](const char* three) {
    return (three[0] & 0x1FU) << 13U | (three[1] & 0x1FU) << 8U | static_cast<unsigned char>(three[2]);
  };
  static const auto endsSomeWord = [&] {
    std::bitset<1U << 18U> table;
    for (const std::string_view word : words) {
      table.set(slotOf((std::string(word.substr(word.size() - 2)) + ' ').c_str()));
    }
    return table;
  }();
  for (std::size_t end = 2; end < text.size(); ++end) {
    if (!endsSomeWord[slotOf(&text[end - 2])]) {
      continue;
    }
    for (const std::string_view word : words) {
      const std::size_t start = end - word.size();
      if (text.substr(0, end).ends_with(word) && (start == 0 || !isWordLetter(text[start - 1]))) {
        offsets.push_back(start);
      }
    }
  }
  std::ranges::sort(offsets);
  return offsets;
}

/// One short line. A digest stands for whatever that line does not show, so that every change shows.
std::string asEntry(std::string_view text) {
  constexpr std::size_t longest = 160;
  const std::string whole = withoutCredentials(text);
  const std::string shown = shorten(printableLine(whole), longest);
  return shown == whole ? whole : fmt::format("{} {:.16}", shown, Digest::of(whole).hex());
}

void readMentions(std::string_view text, bool isScript, bool isDefinition, FileAccess& access) {
  LineReader lines(text, !isScript);
  const TextLine* line = nullptr;
  for (const std::size_t offset : offsetsToRead(text)) {
    while (line == nullptr || line->text.data() + line->text.size() < text.data() + offset) {
      if (line = lines.next(); line == nullptr) {
        return;
      }
    }
    const Mention mention{text, offset, isScript, line->kind != TextLine::Kind::Code, isDefinition};
    // Even a description counts here, since an agent reads it in every session.
    if (const auto url = text[offset] == ':' && !isScript ? instructionsUrlAt(mention) : std::nullopt) {
      access.instructions.insert(asEntry(*url));
    }
    // A comment is not run, and the frontmatter describes.
    if (mention.isInComment() || line->kind == TextLine::Kind::Frontmatter) {
      continue;
    }
    if (text[offset] == ':') {
      readUrlHost(mention, access.hosts);
    } else if (startsWithAny(mention.after(), {"curl ", "wget "})) {
      readBareHost(mention, access.hosts);
    } else {
      readPackages(mention, access.packages);
    }
  }
}

}  // namespace
}  // namespace audit

FileAccess readFileAccess(const RelativePath& path, const TreeFile& file, bool isPrompt) {
  const bool isText = isPrompt || audit::isMarkdown(path) || path.text().ends_with(".txt");
  const bool mayBeScript = file.executable || audit::hasScriptExtension(path) ||
                           audit::endsWithAny(path.text(), {".bat", ".cmd", ".mts", ".go", ".php"});
  const bool isInert =
      !isPrompt && !file.executable &&
      (audit::isTestMaterial(path) || path.text().ends_with(".min.js") ||
       audit::startsWithAny(lowerAscii(path.fileName()), {"changelog.", "license", "contributing."}));
  FileAccess access;
  if ((!isText && !mayBeScript) || isInert || file.content.size() > limits::skillDocumentBytes.value) {
    return access;
  }
  const std::string bytes = file.content.bytes();
  // The same file must read the same in every checkout.
  const std::string text = replaceAll(audit::textToScan(bytes), "\r\n", "\n");
  if (isPrompt) {
    audit::readTools(text, access.tools);
    for (const audit::InlineCommand& command : audit::inlineCommandsIn(text)) {
      access.commands.insert(audit::asEntry(command.text));
    }
  }
  // An executable with NUL bytes is a compiled program, unless its name or its first line says otherwise.
  if (isText || bytes.find('\0') == std::string::npos || audit::hasScriptExtension(path) ||
      text.starts_with("#!")) {
    const bool isDefinition = path.text() == "command.sh" && !text.ends_with('\n');
    audit::readMentions(text, !isText, isDefinition, access);
  }
  return access;
}

}  // namespace skills

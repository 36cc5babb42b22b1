// S1 to S3: what could harm the person who installs a skill.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "client/audit/audit.hpp"
#include "client/audit/paths.hpp"
#include "client/audit/risks/risk_patterns.hpp"
#include "client/audit/text/text.hpp"
#include "registry-schema/skill_document.hpp"
#include "support/collections.hpp"
#include "support/limits.hpp"
#include "support/parallel.hpp"

namespace skills {
namespace audit {
namespace {

/// A file is scanned in windows of this size, which hold any SKILL.md whole.
constexpr std::uint64_t windowBytes = limits::skillDocumentBytes.value;
/// Windows overlap, so that nothing hides on the edge between two.
constexpr std::uint64_t overlapBytes = 1024;

std::vector<RiskMatch> findInlineCommands(std::string_view text) {
  std::vector<RiskMatch> matches;
  for (const InlineCommand& command : inlineCommandsIn(text)) {
    if (matches.size() < mostMatches) {
      matches.push_back(
          {command.offset, fmt::format("runs {} as soon as it is loaded",
                                       command.isBlock ? "a block of commands" : quote(command.text))});
    }
  }
  return matches;
}

/// An agent may take any file for instructions, but for source code and for tests that SKILL.md does not
/// name.
bool isReadAsInstructions(const RelativePath& path, const FileTree& files) {
  if (isSourceCode(path) || !isTestMaterial(path)) {
    return !isSourceCode(path);
  }
  const TreeFile* entry = findFile(files, skillFileName);
  return entry != nullptr && entry->content.size() <= windowBytes &&
         containsAny(entry->content.bytes(), {path.text()});
}

class FileScan {
 public:
  FileScan(const RelativePath& path, std::string_view skill, bool isPrompt, bool isRead)
      : path_(path), skill_(skill), isPrompt_(isPrompt), isRead_(isRead) {}

  std::vector<Finding> run(const TreeFile& file) {
    for (std::uint64_t offset = 0; offset < file.content.size(); offset += windowBytes) {
      const std::uint64_t length = std::min(file.content.size() - offset, windowBytes + overlapBytes);
      std::string gathered;
      file.content.read(offset, length, [&](std::string_view chunk) {
        // A blob in memory arrives whole, and needs no copy.
        const std::string_view window = chunk.size() == length ? chunk : gathered.append(chunk);
        if (window.size() == length) {
          scanWindow(window, offset + length == file.content.size());
        }
      });
    }
    if (file.executable) {
      add("S3", FindingLevel::Info, 0, "is executable");
    }
    return std::move(findings_);
  }

 private:
  void scanWindow(std::string_view bytes, bool isLast) {
    // An agent reads these whatever else they hold, so a stray byte must not excuse them.
    const bool mustBeText = isMarkdown(path_) || hasScriptExtension(path_) || path_.text().ends_with(".txt");
    std::string decoded;
    if (bytes.find('\0') != bytes.npos) {
      if (!mustBeText && !startsWithAny(bytes, {"\xFF\xFE", "\xFE\xFF"})) {
        return;
      }
      decoded = textToScan(bytes);
    }
    const std::string_view text = decoded.empty() ? bytes : decoded;
    const std::vector<RiskMatch> hidden = findHiddenText(text);
    // Compressed data holds every byte sooner or later. The ends are left out, as a window may cut a
    // character.
    if (!hidden.empty() && (mustBeText || isValidUtf8(wholeLinesOf(text)))) {
      addAll("S1", isRead_ ? FindingLevel::Error : FindingLevel::Warning, text, hidden);
    }
    addAll("S2", FindingLevel::Warning, text, findDangerousText(text));
    if (isPrompt_ || isSkillFile(path_) || (isMarkdown(path_) && path_.text().starts_with("commands/"))) {
      addAll("S3", FindingLevel::Info, text, findInlineCommands(text));
      findHooks(text);
    }
    if (!isLast) {
      linesBefore_ += lineNumberAt(text, windowBytes) - 1;
    }
  }

  static std::string_view wholeLinesOf(std::string_view text) {
    const auto first = text.find('\n');
    return text.size() < windowBytes || first == text.npos ? text
                                                           : text.substr(first, text.rfind('\n') - first);
  }

  void findHooks(std::string_view text) {
    const std::string_view head = text.substr(0, text.find("\n---", text.find("---")));
    if (!containsAny(head, {"hooks", "\\"})) {  // An escape could spell the key.
      return;
    }
    const SkillDocument document = parseSkillDocument(text);
    if (const YamlNode* hooks = document.frontmatter.find("hooks")) {
      add("S3", FindingLevel::Info, hooks->line, "declares hooks, which run commands without being asked");
    }
  }

  void addAll(const char* id, FindingLevel level, std::string_view text,
              const std::vector<RiskMatch>& matches) {
    for (const RiskMatch& match : matches) {
      add(id, level, linesBefore_ + lineNumberAt(text, match.offset), match.message);
    }
  }

  void add(const char* id, FindingLevel level, std::size_t line, std::string message) {
    const auto isRepeat = [&](const Finding& earlier) {
      return earlier.id == id && earlier.line == line && (earlier.id == "S1" || earlier.message == message);
    };
    if (std::ranges::none_of(findings_, isRepeat)) {
      findings_.push_back({id, level, std::string(skill_), path_.text(), line, std::move(message)});
    }
  }

  const RelativePath& path_;
  std::string_view skill_;
  bool isPrompt_;
  bool isRead_;
  std::size_t linesBefore_ = 0;
  std::vector<Finding> findings_;
};

}  // namespace
}  // namespace audit

std::vector<Finding> scanForRisks(const FileTree& files, std::string_view skill,
                                  const std::set<RelativePath>& prompts) {
  const auto scan = [&](const FileTree::value_type* entry) {
    const auto& [path, file] = *entry;
    const bool isPrompt = prompts.contains(path);
    std::vector<Finding> found =
        audit::FileScan(path, skill, isPrompt, isPrompt || audit::isReadAsInstructions(path, files))
            .run(file);
    for (const audit::RiskMatch& match : audit::findHiddenText(path.text())) {
      found.push_back({"S1", FindingLevel::Error, std::string(skill), printable(path.text()), 0,
                       match.message + ", in its name"});
    }
    return found;
  };
  std::vector<Finding> findings;
  for (const std::vector<Finding>& found : mappedInParallel(entriesOf(files), 12, scan)) {
    append(findings, found);
  }
  return findings;
}

}  // namespace skills

#include <fmt/format.h>

#include <algorithm>

#include "client/settings/syntax.hpp"
#include "support/error.hpp"
#include "support/json/json.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::string_view blockOpening = "<!-- skills: begin ";
constexpr std::string_view markEnd = " -->";

struct Block {
  std::string name;
  std::size_t start = 0;
  std::size_t textStart = 0;
  std::size_t textEnd = 0;
  std::size_t end = 0;  ///< Past its last line break.
};

std::string closingMark(const std::string& name) {
  return fmt::format("<!-- skills: end {}{}", name, markEnd);
}

std::vector<Block> blocksIn(std::string_view text, const Setting& setting) {
  const auto pastLine = [&](std::size_t position) {
    return std::min(text.find('\n', position), text.size() - 1) + 1;
  };
  std::vector<Block> blocks;
  for (std::size_t start = text.find(blockOpening); start != text.npos;
       start = text.find(blockOpening, start + 1)) {
    const std::string_view line = trim(text.substr(start, pastLine(start) - start));
    const bool startsLine = start == 0 || text[start - 1] == '\n' || text.substr(0, start) == byteOrderMark;
    if (!startsLine || !line.ends_with(markEnd) || line.size() < blockOpening.size() + markEnd.size()) {
      continue;
    }
    const std::string name(
        line.substr(blockOpening.size(), line.size() - blockOpening.size() - markEnd.size()));
    const std::size_t closing = text.find(closingMark(name), pastLine(start));
    if (closing == text.npos) {
      throw Error(ExitCode::Refused,
                  printableLine(fmt::format("{}: the block {} has no end", setting.file.string(), name)),
                  printableLine(fmt::format("put the line `{}` after it; the file was not changed",
                                            closingMark(name))));
    }
    blocks.push_back({name, start, pastLine(start), closing, pastLine(closing)});
  }
  return blocks;
}

std::optional<Block> blockOf(std::string_view text, const Setting& setting) {
  for (const Block& block : blocksIn(text, setting)) {
    if (block.name == setting.keys.front()) {
      return block;
    }
  }
  return std::nullopt;
}

}  // namespace

Json parseMarkdownBlocks(std::string_view text, const Setting& setting) {
  if (text.find('\0') != text.npos) {
    throw Error(ExitCode::Refused, setting.file.string() + " is not UTF-8",
                "save it as UTF-8, then try again");
  }
  Json blocks = Json::object();
  for (const Block& block : blocksIn(text, setting)) {
    blocks.emplace(
        block.name,
        asValidUtf8(replaceAll(text.substr(block.textStart, block.textEnd - block.textStart), "\r\n", "\n")));
  }
  return blocks;
}

std::string putIntoMarkdown(std::string text, const Setting& setting, SettingNote& note) {
  const std::string lineBreak = lineBreakOf(text);
  const std::string content = replaceAll(valueOf(setting).get<std::string>(), "\n", lineBreak);
  if (const auto block = blockOf(text, setting)) {
    return text.replace(block->textStart, block->textEnd - block->textStart, content);
  }
  if (!text.empty() && !text.ends_with('\n')) {
    note.unterminatedSize = text.size();
    text += lineBreak;
  }
  const std::string& name = setting.keys.front();
  return fmt::format("{0}{1}{2}{3}{4}{5}{6}{7}{5}", text, text.empty() ? "" : lineBreak, blockOpening, name,
                     markEnd, lineBreak, content, closingMark(name));
}

std::string eraseFromMarkdown(std::string text, const Setting& setting, const SettingNote& note) {
  const std::string lineBreak = lineBreakOf(text);
  Block block = blockOf(text, setting).value();
  // The blank line that came with it lies before it, or after it once it is the first.
  if (std::string_view(text).substr(0, block.start).ends_with("\n" + lineBreak)) {
    block.start -= lineBreak.size();
  } else if (block.start == 0 &&
             std::string_view(text).substr(block.end).starts_with(lineBreak + std::string(blockOpening))) {
    block.end += lineBreak.size();
  }
  text.erase(block.start, block.end - block.start);
  if (note.unterminatedSize > 0 && text.size() == note.unterminatedSize + lineBreak.size()) {
    text.resize(note.unterminatedSize);
  }
  return text;
}

}  // namespace skills

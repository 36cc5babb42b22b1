#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "registry-schema/skill_document.hpp"

/// Frontmatter as lines of text, for reading what a YAML parser rejects and for edits that keep every other
/// byte.
namespace skills {

/// As `decodeText`, and bare CR line endings become LF.
struct DecodedDocument : DecodedText {
  bool hadBareReturns = false;
};
DecodedDocument decodeDocument(std::string_view bytes);
/// "UTF-16" or "UTF-32".
std::string_view wideEncodingName(Encoding encoding);

/// As `trim`, but also for the blanks that come with text pasted from a page, such as a no-break space.
std::string_view trimPasted(std::string_view text);
/// Whether the line holds `---` and nothing else that can be seen.
bool isFence(std::string_view line);

/// The consecutive parts of a document. Each keeps its line breaks.
struct FencedText {
  std::string_view blankLines;
  std::string_view opening;
  std::string_view block;
  std::string_view closing;  ///< Empty if the block never ends.
  std::string_view body;
};
/// Empty if the text does not start with a fence.
std::optional<FencedText> splitAtFences(std::string_view text);
/// The LF or CRLF that ends `text`, if any.
std::string_view lineEndingOf(std::string_view text);
std::size_t countLineBreaks(std::string_view text);

/// A map's member or a list's item, or text that is neither. The parts are consecutive.
struct KeyLines {
  std::string_view key;      ///< Without quotes. Empty for a list's item or stray text.
  std::string_view lead;     ///< From the line's start through the ':' or '-'. Empty for stray text.
  std::string_view value;    ///< Through its last line break.
  std::string_view trailer;  ///< The blank lines and comments before the next key.

  std::string_view text() const { return {lead.data(), lead.size() + value.size()}; }
};
/// Cuts a block at the keys that are indented as its first line is. The pieces make up the whole block.
std::vector<KeyLines> splitIntoKeys(std::string_view block);

/// As `parseYaml`, but a block that was meant as keys has a fault if YAML reads it otherwise.
YamlResult parseBlock(std::string_view block, std::size_t firstLine,
                      Surrogates surrogates = Surrogates::Join);

struct RecoveredBlock {
  YamlNode map{.kind = YamlNode::Kind::Map, .style = YamlNode::Style::Block};
  std::vector<FrontmatterProblem> problems;
  /// The block, with quotes around each value that lacked them.
  std::string mended;
};
/// Reads each key on its own, after `fault` stopped the parser on the block as a whole.
RecoveredBlock recoverBlock(std::string_view block, std::size_t firstLine, const YamlFault& fault,
                            Surrogates surrogates = Surrogates::Join);

}  // namespace skills

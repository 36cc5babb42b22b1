#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "registry-schema/yaml.hpp"
#include "support/text/text.hpp"

namespace skills {

constexpr std::string_view skillFileName = "SKILL.md";

/// Something that a strict reader would reject, or read otherwise than its author meant.
struct FrontmatterProblem {
  enum class Kind {
    // After one of these there is no frontmatter to read.
    Missing,
    Unclosed,
    TooLarge,
    NotAMap,
    // After these, all keys or all other keys were read.
    Encoding,       ///< A byte order mark, bytes that are not UTF-8, or bare CR line endings.
    BlankLines,     ///< Before the opening fence.
    FenceSpaces,    ///< After either fence.
    UnquotedValue,  ///< Invalid YAML; the key's raw text was taken as a string.
    InvalidYaml,    ///< Invalid YAML that no quoting mends; that key was left out.
    RepeatedKey,    ///< The first value was kept.
    CutByComment,   ///< Valid YAML, but " #" ends the description early.
  };

  Kind kind = Kind::Missing;
  std::size_t line = 1;
  std::string key;
  std::string message;  ///< One printable line, without the file's name or the line.
  /// For `UnquotedValue`: a plain space after the colon is all that it needs.
  bool lacksSpace = false;
};

/// A Markdown file with YAML frontmatter: a SKILL.md, a command or a subagent.
struct SkillDocument {
  Encoding encoding = Encoding::Utf8;
  bool hasFrontmatter = false;
  YamlNode frontmatter{.kind = YamlNode::Kind::Map, .style = YamlNode::Style::Block};
  std::vector<FrontmatterProblem> problems;
  /// As `decodeText` gives it. The whole text if there is no frontmatter.
  std::string body;
  std::size_t bodyLine = 1;

  /// Trimmed, but otherwise as written: use `printableLine` to show them. Empty if absent.
  std::string name() const;
  std::string description() const;
  /// `metadata.internal: true`.
  bool isInternal() const;
  /// The first problem of this kind, or null.
  const FrontmatterProblem* findProblem(FrontmatterProblem::Kind kind) const;
};

/// Reads as much as can be read, and never throws over the content.
SkillDocument parseSkillDocument(std::string_view bytes);

}  // namespace skills

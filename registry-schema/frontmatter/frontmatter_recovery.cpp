#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "registry-schema/frontmatter/frontmatter_text.hpp"
#include "support/limits.hpp"

namespace skills {
namespace {

using ProblemKind = FrontmatterProblem::Kind;

bool isBlockIndicator(std::string_view line) {
  return line.find_first_of("|>") == 0 && line.find_first_not_of("+-123456789", 1) == std::string_view::npos;
}

/// A value's lines as one string, folded as YAML folds them.
std::string rawText(std::string_view value) {
  std::vector<std::string_view> lines = splitLines(value);
  if (!lines.empty() && isBlockIndicator(trim(lines.front()))) {
    lines.erase(lines.begin());
  }
  std::string text;
  for (const std::string_view line : lines) {
    if (trim(line).empty()) {
      text += '\n';
    } else {
      text += text.empty() || text.ends_with('\n') ? "" : " ";
      text += trim(line);
    }
  }
  return std::string(trimPasted(text));
}

/// Quotes the innermost values that fail, so that a nested map or list stays one.
std::string quoteBrokenValues(const KeyLines& piece, std::size_t depth, Surrogates surrogates) {
  const std::string_view firstLine = piece.value.substr(0, piece.value.find('\n') + 1);
  const bool startsBelow = trim(firstLine).empty() || trim(firstLine).starts_with('#');
  const std::vector<KeyLines> children = startsBelow && depth < limits::yamlDepth.value
                                             ? splitIntoKeys(piece.value.substr(firstLine.size()))
                                             : std::vector<KeyLines>{};
  const auto isProse = [](const KeyLines& child) { return child.lead.empty() && !child.value.empty(); };
  if (children.empty() || std::ranges::any_of(children, isProse)) {
    return fmt::format("{} {}{}", piece.lead, yamlScalar(rawText(piece.value)), lineEndingOf(piece.value));
  }
  std::string text = fmt::format("{}{}", piece.lead, firstLine);
  for (const KeyLines& child : children) {
    const bool broken = !child.lead.empty() && parseBlock(child.text(), 1, surrogates).fault;
    text += broken ? quoteBrokenValues(child, depth + 1, surrogates) : std::string(child.text());
    text += child.trailer;
  }
  return text;
}

class BlockRecovery {
 public:
  BlockRecovery(const YamlFault& blockFault, Surrogates surrogates)
      : blockFault_(blockFault), surrogates_(surrogates) {}

  RecoveredBlock recover(std::string_view block, std::size_t line) {
    for (const KeyLines& piece : splitIntoKeys(block)) {
      result_.mended += readPiece(piece, line);
      result_.mended += piece.trailer;
      line += countLineBreaks(piece.text()) + countLineBreaks(piece.trailer);
    }
    if (result_.problems.empty()) {
      report(blockFault_.tooDeep ? ProblemKind::TooLarge : ProblemKind::InvalidYaml, blockFault_.line, {},
             "invalid YAML: " + blockFault_.message);
    }
    return std::move(result_);
  }

 private:
  void report(ProblemKind kind, std::size_t line, std::string_view key, std::string message) {
    result_.problems.push_back({kind, line, std::string(key), std::move(message)});
  }

  /// The piece with a plain space after its colon, if it lacks nothing else. Its value then keeps its type.
  std::optional<std::string> withSpace(const KeyLines& piece) const {
    std::string text = fmt::format("{} {}{}", piece.lead, trimPasted(piece.value), lineEndingOf(piece.value));
    if (piece.value.find_first_of(" \t\r\n") == 0 || piece.value.find('#') != std::string_view::npos ||
        parseBlock(text, 1, surrogates_).fault) {
      return std::nullopt;
    }
    return text;
  }

  /// Returns the piece's text, mended if need be.
  std::string readPiece(const KeyLines& piece, std::size_t line) {
    std::string text(piece.text());
    if (piece.key.empty()) {
      if (!text.empty()) {
        report(ProblemKind::InvalidYaml, line, {},
               fmt::format("`{}` is not of the form `key: value`", shorten(printableLine(text), 40)));
      }
      return text;
    }
    YamlResult parsed = parseBlock(text, line, surrogates_);
    if (const std::optional<YamlFault> fault = parsed.fault) {
      // On its own, a key that uses a sound alias looks like one whose value lacks quotes.
      const bool usesAlias = blockFault_.refused && text.find('*') != std::string::npos;
      const auto spaced = withSpace(piece);
      const std::string quoted = spaced ? *spaced : quoteBrokenValues(piece, 1, surrogates_);
      const std::string label = shorten(printableLine(piece.key), 60);
      parsed = parseBlock(quoted, line, surrogates_);
      if (fault->refused || usesAlias || parsed.fault) {
        const std::string& cause = usesAlias ? blockFault_.message : fault->message;
        report(fault->tooDeep ? ProblemKind::TooLarge : ProblemKind::InvalidYaml, line, piece.key,
               fmt::format("`{}` cannot be read: {}", label, cause));
        return text;
      }
      report(ProblemKind::UnquotedValue, line, piece.key,
             spaced ? fmt::format("`{}:` needs a plain space after it", label)
                    : fmt::format("the value of `{}` is invalid YAML ({}) and needs quotes", label,
                                  fault->message));
      result_.problems.back().lacksSpace = spaced.has_value();
      text = quoted;
    }
    keepMembers(parsed.root);
    return text;
  }

  void keepMembers(YamlNode& map) {
    for (YamlNode& member : map.children) {
      if (keys_.insert(member.key).second) {
        result_.map.children.push_back(std::move(member));
      } else {
        report(
            ProblemKind::RepeatedKey, member.line, member.key,
            fmt::format("`{}` is repeated; its first value counts", shorten(printableLine(member.key), 60)));
      }
    }
  }

  const YamlFault& blockFault_;
  Surrogates surrogates_;
  RecoveredBlock result_;
  std::set<std::string> keys_;
};

}  // namespace

YamlResult parseBlock(std::string_view block, std::size_t firstLine, Surrogates surrogates) {
  YamlResult result = parseYaml(block, firstLine, surrogates);
  // `key:value` is valid YAML too, but one string where its author meant a key.
  const auto hasKey = [](const KeyLines& piece) { return !piece.key.empty(); };
  if (!result.fault && result.root.kind == YamlNode::Kind::Scalar &&
      std::ranges::any_of(splitIntoKeys(block), hasKey)) {
    result.fault = {firstLine, "a space must follow the colon"};
  }
  return result;
}

RecoveredBlock recoverBlock(std::string_view block, std::size_t firstLine, const YamlFault& fault,
                            Surrogates surrogates) {
  return BlockRecovery(fault, surrogates).recover(block, firstLine);
}

}  // namespace skills

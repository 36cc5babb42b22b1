#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace skills {

/// A YAML value. Scalars stay text, so that `1.10` is not `1.1`.
struct YamlNode {
  enum class Kind { Scalar, List, Map };
  enum class Style { Plain, Quoted, Block, Flow };  ///< A list or map is `Block` or `Flow`.

  Kind kind = Kind::Scalar;
  Style style = Style::Plain;
  std::string key;                 ///< For a member of a map.
  std::string text;                ///< For a scalar.
  std::vector<YamlNode> children;  ///< Items or members, as written.
  std::size_t line = 0;            ///< From 1. A member's is that of its key.

  /// A map's member, or null.
  const YamlNode* find(std::string_view name) const;
  /// Follows keys through nested maps: `findPath({"metadata", "hermes"})`.
  const YamlNode* findPath(const std::vector<std::string_view>& names) const;
  /// A scalar member's text. Empty if it is absent, null or no scalar.
  std::string textAt(std::string_view name) const;
  /// An unquoted nothing, `~` or `null`.
  bool isNull() const;
  /// Whether a YAML 1.2 reader sees a string here, and not a null, a boolean or a number.
  bool isString() const;
};

struct YamlFault {
  std::size_t line = 0;
  std::string message;
  /// A limit, an alias or a repeated key, where libyaml itself had no objection.
  bool refused = false;
  bool tooDeep = false;
};

struct YamlResult {
  YamlNode root;
  std::optional<YamlFault> fault;
};

/// Agents' parsers read the escapes "\ud83d\ude80" as one character, as JSON does. libyaml refuses them.
enum class Surrogates { Join, Refuse };

/// One UTF-8 document, whose first line has the number `firstLine`. Aliases, repeated keys and deep nesting
/// are faults.
YamlResult parseYaml(std::string_view text, std::size_t firstLine = 1,
                     Surrogates surrogates = Surrogates::Join);
/// `text` as a scalar on one line: plain where every reader takes that for the same string, else quoted.
std::string yamlScalar(std::string_view text);

}  // namespace skills

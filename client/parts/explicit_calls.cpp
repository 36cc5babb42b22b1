#include <fmt/format.h>

#include "client/parts/extras.hpp"
#include "registry-schema/skill_edits.hpp"
#include "registry-schema/yaml.hpp"
#include "support/error.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::string_view policyFile = "agents/openai.yaml";
constexpr std::string_view implicitKey = "allow_implicit_invocation";

std::string flowText(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::Scalar) {
    return node.isString() ? "'" + replaceAll(printableLine(node.text), "'", "''") + "'" : node.text;
  }
  const bool isMap = node.kind == YamlNode::Kind::Map;
  std::vector<std::string> parts;
  for (const YamlNode& child : node.children) {
    parts.push_back((isMap ? yamlScalar(child.key) + ": " : "") + flowText(child));
  }
  return isMap ? "{" + join(parts, ", ") + "}" : "[" + join(parts, ", ") + "]";
}

/// Codex's file with implicit calls forbidden, and all else that it says kept.
std::string withExplicitPolicy(const std::string& text) {
  const YamlResult parsed = parseYaml(text);
  const YamlNode* policy = parsed.root.find("policy");
  if (policy == nullptr) {
    return fmt::format("{}{}policy:\n  {}: false\n", text, text.empty() || text.ends_with('\n') ? "" : "\n",
                       implicitKey);
  }
  if (policy->textAt(implicitKey) == "false") {
    return text;
  }
  YamlNode changed{.kind = YamlNode::Kind::Map, .children = policy->children};
  std::erase_if(changed.children, [](const YamlNode& child) { return child.key == implicitKey; });
  changed.children.push_back({.key = std::string(implicitKey), .text = "false"});
  // Between fences, the file is frontmatter, whose keys can be set one by one.
  constexpr std::string_view fence = "---\n";
  const std::string_view content = std::string_view(text).substr(text.starts_with(fence) ? fence.size() : 0);
  const std::string fenced =
      withFrontmatterKey(fmt::format("{0}{1}{2}{0}", fence, content, content.ends_with('\n') ? "" : "\n"),
                         "policy", flowText(changed));
  return fenced.substr(fence.size(), fenced.size() - 2 * fence.size());
}

}  // namespace

void keepToExplicitCalls(FileTree& files) {
  setFrontmatterKey(files, "disable-model-invocation", "true");
  TreeFile& file = files[RelativePath::require(policyFile)];
  std::string text = withExplicitPolicy(decodeText(file.content.bytes()).utf8);
  const YamlResult result = parseYaml(text);
  if (result.fault || result.root.findPath({"policy", implicitKey}) == nullptr) {
    throw Error(ExitCode::Refused,
                fmt::format("cannot add a policy to the skill's {}: it is no plain YAML map", policyFile),
                "ask its author to correct the file, or disable the skill without --manual");
  }
  file.content = Blob(std::move(text));
}

}  // namespace skills

#include <fmt/format.h>

#include "client/audit/subject.hpp"
#include "registry-schema/loadability.hpp"

namespace skills::audit {
namespace {

using NodeKind = YamlNode::Kind;

constexpr std::size_t longestName = 64;
constexpr std::size_t longestDescription = 1024;
constexpr std::size_t longestCompatibility = 500;

void checkSyntax(Subject& subject) {
  using Kind = FrontmatterProblem::Kind;
  if (subject.skillFile.text() != skillFileName) {
    subject.report("A1", FindingLevel::Error, 0, "agents only read a file named exactly SKILL.md");
  }
  for (const FrontmatterProblem& problem : subject.document.problems) {
    const bool isValidYaml = problem.kind == Kind::CutByComment || problem.kind == Kind::FenceSpaces;
    subject.report(problem.kind == Kind::CutByComment ? "A3" : "A1",
                   isValidYaml ? FindingLevel::Warning : FindingLevel::Error, problem.line, problem.message);
  }
}

/// Reports a key that is not text of 1 to `longest` characters, and says whether it is text at all.
bool checkText(Subject& subject, const char* id, std::string_view key, std::size_t longest) {
  const YamlNode* node = subject.document.frontmatter.find(key);
  const auto complain = [&](std::string_view problem) {
    subject.report(id, FindingLevel::Error, node == nullptr ? 1 : node->line,
                   fmt::format("`{}` {}", key, problem));
  };
  if (node == nullptr || node->kind != NodeKind::Scalar) {
    complain(node == nullptr ? "is missing" : "must be text, not a list or a map");
    return false;
  }
  const std::size_t length = node->isNull() ? 0 : countCodePoints(trim(node->text));
  if (length == 0) {
    complain("is empty");
  } else if (length > longest) {
    complain(fmt::format("has {} characters, and the limit is {}", length, longest));
  }
  return length > 0;
}

void checkName(Subject& subject) {
  if (!checkText(subject, "A2", "name", longestName)) {
    return;
  }
  const std::string name = subject.document.name();
  const std::size_t line = subject.document.frontmatter.find("name")->line;
  if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos ||
      name.starts_with('-') || name.ends_with('-') || containsAny(name, {"--"})) {
    subject.report(
        "A2", FindingLevel::Error, line,
        fmt::format("the name {} may hold only a-z, 0-9 and single hyphens between them", quote(name)));
  } else if (name != subject.place.name) {
    subject.report(
        "A2", FindingLevel::Error, line,
        fmt::format("the name {} differs from the folder {}", quote(name), quote(subject.place.name)));
  }
}

void checkKeys(Subject& subject) {
  for (const YamlNode& member : subject.document.frontmatter.children) {
    if (isOneOf(member.key,
                {"name", "description", "license", "compatibility", "metadata", "allowed-tools"})) {
      continue;
    }
    const bool forHermes = isOneOf(member.key, {"platforms", "prerequisites", "required_credential_files",
                                                "required_environment_variables"});
    const bool forClaude =
        isOneOf(member.key, {"agent", "argument-hint", "arguments", "context", "disable-model-invocation",
                             "disallowed-tools", "effort", "hooks", "model", "paths", "shell",
                             "user-invocable", "when_to_use"});
    const bool forOpenHands = member.key == "triggers";
    const char* reader = forHermes      ? "Hermes"
                         : forClaude    ? "Claude Code"
                         : forOpenHands ? "OpenHands"
                                        : nullptr;
    subject.report("A4", reader == nullptr ? FindingLevel::Warning : FindingLevel::Info, member.line,
                   fmt::format("the key {} is outside the specification{}", quote(member.key),
                               reader == nullptr ? "; move it under `metadata`"
                                                 : fmt::format(", but {} reads it here", reader)));
  }
}

void checkFlowStyle(Subject& subject, const YamlNode& node, std::string_view key) {
  if (node.kind != NodeKind::Scalar && node.style == YamlNode::Style::Flow) {
    subject.report(
        "A5", FindingLevel::Error, node.line,
        fmt::format("{} is written in {}, which the specification's validator cannot load; write one "
                    "item a line, or quote it",
                    quote(key), node.kind == NodeKind::List ? "[brackets]" : "{braces}"));
    return;
  }
  for (const YamlNode& child : node.children) {
    checkFlowStyle(subject, child, child.key.empty() ? key : child.key);
  }
}

void checkMetadata(Subject& subject) {
  const YamlNode* metadata = subject.document.frontmatter.find("metadata");
  if (metadata == nullptr) {
    return;
  }
  if (metadata->kind != NodeKind::Map) {
    subject.report("A8", FindingLevel::Error, metadata->line, "`metadata` must be a map of keys to text");
    return;
  }
  for (const YamlNode& member : metadata->children) {
    if (member.kind != NodeKind::Scalar && member.key != "hermes") {
      subject.report(
          "A8", FindingLevel::Warning, member.line,
          fmt::format("{} is a {}, where the specification allows only text", quote("metadata." + member.key),
                      member.kind == NodeKind::List ? "list" : "map"));
    }
  }
}

void checkLoading(Subject& subject) {
  std::map<std::string, std::vector<std::string>> agentsByReason;
  for (const LoadRefusal& refusal : loadRefusals(subject.document)) {
    agentsByReason[refusal.reason].push_back(refusal.agent);
  }
  for (const auto& [reason, agents] : agentsByReason) {
    subject.report("P1", FindingLevel::Warning, 1,
                   fmt::format("{} would not load it: {}", join(agents, ", "), reason));
  }
}

}  // namespace

void checkFrontmatter(Subject& subject) {
  checkSyntax(subject);
  checkLoading(subject);
  if (!subject.document.hasFrontmatter) {
    subject.report("A2", FindingLevel::Skip, 0, "A2 to A8 did not run: there is no frontmatter to read");
    return;
  }
  checkName(subject);
  checkText(subject, "A3", "description", longestDescription);
  checkKeys(subject);
  checkFlowStyle(subject, subject.document.frontmatter, "frontmatter");
  if (subject.document.frontmatter.find("compatibility") != nullptr) {
    checkText(subject, "A6", "compatibility", longestCompatibility);
  }
  checkMetadata(subject);
}

}  // namespace skills::audit

#include "registry-schema/loadability.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "registry-schema/frontmatter/frontmatter_text.hpp"
#include "support/collections.hpp"

namespace skills {
namespace {

/// One bit for each of `measuredAgents`.
constexpr unsigned claude = 1;
constexpr unsigned codex = 2;
constexpr unsigned gemini = 4;
constexpr unsigned openCode = 8;
constexpr unsigned copilot = 16;
constexpr unsigned cline = 32;
constexpr std::array<std::string_view, 6> measuredAgents{"claude-code", "codex",          "gemini-cli",
                                                         "opencode",    "github-copilot", "cline"};

constexpr std::size_t longestLoadableName = 64;
constexpr std::size_t longestLoadableDescription = 1024;

struct Flaw {
  unsigned refusedBy;
  std::string reason;
};

using Kind = FrontmatterProblem::Kind;

/// Why agents see no frontmatter, where this program's own reader may have found one.
std::optional<std::string> hiddenFrontmatter(const SkillDocument& document) {
  if (document.findProblem(Kind::BlankLines) != nullptr) {
    return "blank lines come before its frontmatter";
  }
  if (document.findProblem(Kind::Unclosed) != nullptr) {
    return "its frontmatter is never closed";
  }
  if (document.findProblem(Kind::Missing) != nullptr) {
    const std::string fault = encodingFault(document.body);
    return fault.empty() ? "it has no frontmatter" : fault;
  }
  if (document.encoding == Encoding::Utf8 && document.findProblem(Kind::Encoding) != nullptr) {
    return "its lines end in a bare CR";
  }
  return std::nullopt;
}

void addEncodingFlaws(const SkillDocument& document, std::vector<Flaw>& flaws) {
  if (document.encoding == Encoding::Utf16 || document.encoding == Encoding::Utf32) {
    flaws.push_back({claude | codex | openCode | copilot,
                     fmt::format("it is saved as {}", wideEncodingName(document.encoding))});
  } else if (document.encoding == Encoding::Utf8WithBom) {
    flaws.push_back({codex, "it starts with a byte order mark"});
  } else if (document.encoding == Encoding::Unknown) {
    flaws.push_back({codex, "it is not valid UTF-8"});
  }
}

/// Claude Code, Codex and OpenCode each retry bad YAML with some values quoted, but only Codex
/// does so below the top level. Gemini CLI reads by line.
unsigned refusersOfUnquoted(const YamlNode* node) {
  if (node == nullptr || node->kind != YamlNode::Kind::Scalar) {
    return claude | openCode | copilot | cline;
  }
  const std::string_view value = node->text;
  // With no colon and no sign of YAML at its start, the fault is a stray line that was read into the value.
  const bool quotesMendIt =
      value.find(':') != std::string_view::npos || value.find_first_of("[{@`*&!%|>,-?") == 0;
  if (value.starts_with('"') || value.starts_with('\'') || !quotesMendIt) {
    return claude | codex | openCode | copilot | cline;
  }
  return copilot | cline | (value.find(':') == std::string_view::npos ? openCode : 0U);
}

void addYamlFlaws(const SkillDocument& document, std::vector<Flaw>& flaws) {
  for (const FrontmatterProblem& problem : document.problems) {
    const std::string key = printableLine(problem.key);
    if (problem.kind == Kind::UnquotedValue) {
      flaws.push_back({refusersOfUnquoted(document.frontmatter.find(problem.key)),
                       problem.lacksSpace
                           ? problem.message
                           : fmt::format("the value of `{}` needs quotes to be valid YAML", key)});
    } else if (problem.kind == Kind::InvalidYaml) {
      flaws.push_back({claude | codex | openCode | copilot | cline,
                       fmt::format("its frontmatter is invalid YAML at line {}", problem.line)});
    } else if (problem.kind == Kind::RepeatedKey) {
      flaws.push_back({openCode | copilot | cline | (key == "name" || key == "description" ? codex : 0U),
                       fmt::format("its frontmatter repeats `{}`", key)});
    }
  }
}

bool isCopilotName(std::string_view name) {
  const auto alphanumeric = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
  };
  return alphanumeric(name.front()) && std::ranges::all_of(name, [&](char c) {
           return alphanumeric(c) || contains(std::string_view("-_.: "), c);
         });
}

void addTypeFlaws(const YamlNode& frontmatter, std::vector<Flaw>& flaws) {
  for (const std::string_view key : {"name", "description", "argument-hint"}) {
    const YamlNode* value = frontmatter.find(key);
    if (value != nullptr && !value->isNull() && !value->isString()) {
      flaws.push_back({key == "argument-hint" ? copilot : openCode | copilot | cline,
                       fmt::format("its `{}` is not a string", key)});
    }
  }
  const YamlNode* metadata = frontmatter.find("metadata");
  if (metadata != nullptr && !metadata->isNull() && metadata->kind != YamlNode::Kind::Map) {
    flaws.push_back({codex, "its `metadata` is not a map"});
  }
}

void addValueFlaws(const SkillDocument& document, std::vector<Flaw>& flaws) {
  const std::string name = document.name();
  if (name.empty()) {
    flaws.push_back({gemini | openCode, "it has no name"});
  } else if (countCodePoints(name) > longestLoadableName) {
    flaws.push_back({codex | copilot, fmt::format("its name is over {} characters", longestLoadableName)});
  } else if (!isCopilotName(name)) {
    flaws.push_back(
        {copilot, "its name is not made of ASCII letters, digits and `-_.:`, or starts with a sign"});
  }
  const std::string description = document.description();
  if (description.empty()) {
    const bool absent = document.frontmatter.find("description") == nullptr;
    flaws.push_back({claude | codex | (absent ? gemini : 0U), "it has no description"});
  } else if (countCodePoints(description) > longestLoadableDescription) {
    flaws.push_back(
        {copilot, fmt::format("its description is over {} characters", longestLoadableDescription)});
  }
}

std::vector<Flaw> flawsOf(const SkillDocument& document) {
  std::vector<Flaw> flaws;
  addEncodingFlaws(document, flaws);
  if (auto reason = hiddenFrontmatter(document)) {
    // Cline takes the whole file for the instructions.
    flaws.push_back({claude | codex | gemini | openCode | copilot, std::move(*reason)});
  } else {
    addYamlFlaws(document, flaws);
    addTypeFlaws(document.frontmatter, flaws);
    addValueFlaws(document, flaws);
  }
  if (trim(document.body).empty()) {
    flaws.push_back({cline, "it has no instructions below the frontmatter"});
  }
  return flaws;
}

}  // namespace

std::vector<LoadRefusal> loadRefusals(const SkillDocument& document) {
  const std::vector<Flaw> flaws = flawsOf(document);
  std::vector<LoadRefusal> refusals;
  unsigned bit = 1;
  for (const std::string_view agent : measuredAgents) {
    if (const Flaw* flaw = findIf(flaws, [&](const Flaw& each) { return (each.refusedBy & bit) != 0; })) {
      refusals.push_back({std::string(agent), flaw->reason});
    }
    bit <<= 1U;
  }
  return refusals;
}

bool agentsSeeFrontmatter(const SkillDocument& document) {
  return !hiddenFrontmatter(document);
}

}  // namespace skills

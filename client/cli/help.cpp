#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "client/cli/manual.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t widestLabel = 26;

struct Section {
  std::string heading;
  Definitions entries;
};

std::vector<Section> sectionsOf(const Command& command) {
  std::vector<Section> sections;
  for (const auto& subcommand : command.subcommands) {
    const std::string heading = subcommand.section.empty() ? "Commands" : subcommand.section;
    if (sections.empty() || sections.back().heading != heading) {
      sections.push_back({heading, {}});
    }
    sections.back().entries.push_back({subcommand.name, subcommand.summary});
  }
  if (!command.positionals.empty()) {
    sections.push_back({"Arguments", definitionsOf(command.positionals)});
  }
  sections.push_back({"Options", definitionsOf(command.options)});
  append(sections.back().entries, definitionsOf(commonOptions()));
  return sections;
}

void addSections(std::vector<StyledText>& lines, const std::vector<Section>& sections, std::size_t columns) {
  std::size_t labelColumns = 0;
  for (const auto& section : sections) {
    for (const auto& entry : section.entries) {
      labelColumns = std::max(labelColumns, entry.term.size() <= widestLabel ? entry.term.size() : 0);
    }
  }
  const std::size_t indent = labelColumns + 4;
  for (const auto& section : sections) {
    append(lines, std::vector<StyledText>{{}, styled(Style::Strong, section.heading + ":")});
    for (const auto& entry : section.entries) {
      StyledText label = "  " + styled(Style::Accent, entry.term);
      if (entry.term.size() > labelColumns) {
        lines.push_back(std::exchange(label, {}));
      }
      for (const auto& line : StyledText(entry.meaning).wrapped(columns - indent)) {
        lines.push_back(std::exchange(label, {}).padded(indent) + line);
      }
    }
  }
}

void addExamples(std::vector<StyledText>& lines, const std::vector<Example>& examples, std::size_t columns) {
  if (!examples.empty()) {
    append(lines, std::vector<StyledText>{{}, styled(Style::Strong, "Examples:")});
  }
  for (const auto& example : examples) {
    lines.push_back("  " + styled(Style::Accent, example.command));
    for (const auto& line : StyledText(example.explanation).wrapped(columns - 6)) {
      lines.push_back("      " + line);
    }
  }
}

}  // namespace

std::vector<StyledText> helpOf(const Command& command, std::size_t columns) {
  columns = std::clamp<std::size_t>(columns, 60, 100);
  std::vector<StyledText> lines{command.summary, {}, styled(Style::Strong, "Usage: ") + usageOf(command)};
  if (!command.aliases.empty()) {
    lines.push_back(styled(Style::Strong, "Aliases: ") + join(command.aliases, ", "));
  }
  if (!command.description.empty()) {
    lines.emplace_back();
    append(lines, StyledText(command.description).wrapped(columns));
  }
  addSections(lines, sectionsOf(command), columns);
  addExamples(lines, command.examples, columns);
  if (!command.subcommands.empty()) {
    lines.emplace_back();
    lines.emplace_back(
        fmt::format("Run `{} COMMAND --help` for a command's options and examples.", command.path));
  }
  return lines;
}

}  // namespace skills

#include "client/cli/help.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t widestLabel = 26;

struct Entry {
  std::string label;
  std::string text;
};

struct Section {
  std::string heading;
  std::vector<Entry> entries;
};

std::vector<Section> sectionsOf(const CommandTree& command) {
  std::vector<Section> sections;
  const auto add = [&](const std::string& heading, Entry entry) {
    if (sections.empty() || sections.back().heading != heading) {
      sections.push_back({heading, {}});
    }
    sections.back().entries.push_back(std::move(entry));
  };
  for (const auto& subcommand : command.subcommands) {
    add(subcommand.section.empty() ? "Commands" : subcommand.section,
        {subcommand.spec.name, subcommand.spec.summary});
  }
  for (const auto& positional : command.spec.positionals) {
    add("Arguments", {labelOf(positional), explanationOf(positional)});
  }
  auto options = command.spec.options;
  append(options, commonOptions());
  for (const auto& option : options) {
    add("Options", {labelOf(option), explanationOf(option)});
  }
  return sections;
}

void addSections(std::vector<StyledText>& lines, const std::vector<Section>& sections, std::size_t columns) {
  std::size_t labelColumns = 0;
  for (const auto& section : sections) {
    for (const auto& entry : section.entries) {
      labelColumns = std::max(labelColumns, entry.label.size() <= widestLabel ? entry.label.size() : 0);
    }
  }
  const std::size_t indent = labelColumns + 4;
  for (const auto& section : sections) {
    append(lines, std::vector<StyledText>{{}, styled(Style::Strong, section.heading + ":")});
    for (const auto& entry : section.entries) {
      StyledText label = "  " + styled(Style::Accent, entry.label);
      if (entry.label.size() > labelColumns) {
        lines.push_back(std::exchange(label, {}));
      }
      for (const auto& line : StyledText(entry.text).wrapped(columns - indent)) {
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

std::vector<StyledText> helpOf(const CommandTree& command, std::size_t columns) {
  columns = std::clamp<std::size_t>(columns, 60, 100);
  const CommandSpec& spec = command.spec;
  std::vector<StyledText> lines{spec.summary, {}, styled(Style::Strong, "Usage: ") + usageOf(command)};
  if (!spec.aliases.empty()) {
    lines.push_back(styled(Style::Strong, "Aliases: ") + join(spec.aliases, ", "));
  }
  if (!spec.description.empty()) {
    lines.emplace_back();
    append(lines, StyledText(spec.description).wrapped(columns));
  }
  addSections(lines, sectionsOf(command), columns);
  addExamples(lines, spec.examples, columns);
  if (!command.subcommands.empty()) {
    lines.emplace_back();
    lines.emplace_back(
        fmt::format("Run `{} COMMAND --help` for a command's options and examples.", command.path));
  }
  return lines;
}

}  // namespace skills

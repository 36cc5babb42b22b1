#include "client/ui/picker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t mostRows = 12;
constexpr std::size_t mostLabelsInSummary = 5;

bool holdsEveryWord(const Choice& choice, std::string_view filter) {
  const std::string text = lowerAscii(choice.label + ' ' + choice.detail);
  // Someone who types the key "claude-code" should find "Claude Code".
  const std::string words = replaceAll(filter, "-", " ");
  return std::ranges::all_of(split(words, ' '),
                             [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

}  // namespace

StyledText questionText(std::string_view question) {
  return styled(Style::Accent, "? ") + styled(Style::Strong, question) + " ";
}

Error cancellation() {
  return {ExitCode::Failed, "cancelled; nothing was changed"};
}

Picker::Picker(std::string question, std::vector<Choice> choices, Mode mode)
    : question_(std::move(question)), choices_(std::move(choices)), mode_(mode) {
  applyFilter();
  if (mode_ == Mode::One) {
    const auto preset = chosen();
    cursor_ = preset.empty() ? 0 : preset.front();
    for (auto& choice : choices_) {
      choice.selected = false;
    }
  }
}

void Picker::applyFilter() {
  const std::string filter = lowerAscii(filter_);
  matches_.clear();
  for (std::size_t index = 0; index < choices_.size(); ++index) {
    if (holdsEveryWord(choices_[index], filter)) {
      matches_.push_back(index);
    }
  }
  // Someone who types a name means that row, not one whose description mentions it.
  std::ranges::stable_partition(
      matches_, [&](std::size_t index) { return lowerAscii(choices_[index].label).starts_with(filter); });
  cursor_ = 0;
}

void Picker::press(const Key& key) {
  using enum Key::Kind;
  const bool many = mode_ == Mode::Many;
  if (key.kind == Interrupt || (key.kind == Escape && filter_.empty())) {
    throw cancellation();
  }
  if (key.kind == Enter) {
    accept();
  } else if (many && (key.text == " " || key.kind == Tab)) {
    if (!matches_.empty()) {
      choices_[matches_[cursor_]].selected ^= true;
    }
  } else if (many && key.kind == SelectAll) {
    toggleAllShown();
  } else if (editLine(filter_, key.kind == Escape ? Key{EraseLine} : key)) {
    applyFilter();
  } else {
    moveCursor(cursor_, key, matches_.size(), mostRows);
  }
}

void Picker::toggleAllShown() {
  const bool allTicked =
      std::ranges::all_of(matches_, [&](std::size_t index) { return choices_[index].selected; });
  for (const std::size_t index : matches_) {
    choices_[index].selected = !allTicked;
  }
}

void Picker::accept() {
  if (chosen().empty() && !matches_.empty()) {
    choices_[matches_[cursor_]].selected = true;
  }
  done_ = !chosen().empty();
}

std::vector<std::size_t> Picker::chosen() const {
  std::vector<std::size_t> positions;
  for (std::size_t index = 0; index < choices_.size(); ++index) {
    if (choices_[index].selected) {
      positions.push_back(index);
    }
  }
  return positions;
}

StyledText Picker::row(std::size_t position, std::size_t labelColumns) const {
  const Choice& choice = choices_[matches_[position]];
  const bool current = position == cursor_;
  StyledText line = styled(Style::Accent, current ? "> " : "  ");
  if (mode_ == Mode::Many) {
    line += choice.selected ? styled(Style::Good, "[x] ") : styled(Style::Faint, "[ ] ");
  }
  line += styled(current ? Style::Accent : Style::Plain, choice.label).padded(labelColumns);
  return line + "  " + styled(Style::Faint, choice.detail);
}

StyledText Picker::footer() const {
  const std::string place = fmt::format("{}/{}", matches_.empty() ? 0 : cursor_ + 1, matches_.size());
  if (mode_ == Mode::One) {
    return styled(Style::Faint, fmt::format("  {} · type to filter · enter: choose · esc: cancel", place));
  }
  return styled(Style::Faint,
                fmt::format("  {}, {} ticked · space: tick · ctrl-a: all · enter: accept · esc: cancel",
                            place, chosen().size()));
}

std::vector<StyledText> Picker::lines(ConsoleSize size) {
  const std::size_t shown = std::clamp<std::size_t>(size.rows, 4, mostRows + 3) - 3;
  firstShown_ = scrollToShow(firstShown_, cursor_, shown);
  std::size_t labelColumns = 0;
  for (const std::size_t index : matches_) {
    labelColumns =
        std::max(labelColumns, std::min(StyledText(choices_[index].label).width(), size.columns / 2));
  }

  const bool invitesTyping = filter_.empty() && choices_.size() > shown;
  const StyledText typed = invitesTyping ? styled(Style::Faint, "type to filter") : filter_;
  // A long question gives way to what is being typed.
  const std::size_t questionColumns = size.columns - std::min(size.columns / 2, typed.width() + 4);
  std::vector<StyledText> lines{questionText(StyledText(question_).clipped(questionColumns).plain()) + typed};
  for (std::size_t position = firstShown_; position < std::min(matches_.size(), firstShown_ + shown);
       ++position) {
    lines.push_back(row(position, labelColumns));
  }
  if (matches_.empty()) {
    lines.push_back(styled(Style::Warning, "  Nothing matches."));
  }
  lines.push_back(footer());
  for (auto& line : lines) {
    line = line.oneLine().clipped(size.columns - 1);
  }
  return lines;
}

StyledText Picker::summary() const {
  auto labels = mapped(chosen(), [&](std::size_t index) { return choices_[index].label; });
  std::string rest;
  if (labels.size() > mostLabelsInSummary) {
    rest = fmt::format(" and {} more", labels.size() - mostLabelsInSummary);
    labels.resize(mostLabelsInSummary);
  }
  return questionText(question_) + styled(Style::Accent, join(labels, ", ") + rest);
}

}  // namespace skills

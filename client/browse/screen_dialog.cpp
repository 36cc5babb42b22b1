#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "client/browse/screen.hpp"
#include "client/browse/view.hpp"
#include "support/collections.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

constexpr std::size_t toTheEnd = std::numeric_limits<std::size_t>::max();

/// Keeps a line's indent on the lines that continue it.
std::vector<StyledText> wrapIndented(const StyledText& line, std::size_t columns) {
  const std::size_t indent = std::min(line.plain().find_first_not_of(' '), columns / 2) + 2;
  if (line.width() <= columns) {
    return line.wrapped(columns);
  }
  auto lines = line.wrapped(columns - indent);
  for (std::size_t index = 1; index < lines.size(); ++index) {
    lines[index] = StyledText().padded(indent) + lines[index];
  }
  return lines;
}

Frame titledFrame(const std::string& title, std::size_t columns) {
  Frame frame;
  frame.fill({{}, {columns, 2}},
             {" " + styled(Style::Selected, fmt::format(" {} ", title)), horizontalRule(columns)});
  return frame;
}

}  // namespace

ScreenDialog::ScreenDialog(Screen& screen, Terminal& terminal,
                           std::function<void(const StyledText&)> onStatus)
    : screen_(screen), terminal_(terminal), onStatus_(std::move(onStatus)) {
  terminal_.flush();
  terminal_.divert(this);
}

ScreenDialog::~ScreenDialog() {
  terminal_.divert(nullptr);
}

void ScreenDialog::openSheet(std::string title) {
  title_ = std::move(title);
  scroll_ = 0;
  showStatus({});
}

void ScreenDialog::closeSheet() {
  scroll_ = toTheEnd;
  const StyledText prompt = styled(Style::Accent, "enter") + styled(Style::Faint, " back to the list");
  while (readAnswer(prompt).kind == Key::Kind::Other) {
  }
  title_.clear();
}

std::vector<StyledText> ScreenDialog::takeLines() {
  return std::exchange(lines_, {});
}

std::size_t ScreenDialog::drawSheet(const StyledText& prompt) {
  const ConsoleSize size = screen_.size();
  const std::size_t columns = std::max<std::size_t>(size.columns, 12) - 2;
  const auto promptLines = prompt.wrapped(columns);
  const std::size_t rows = std::max(size.rows, promptLines.size() + 4) - promptLines.size() - 3;
  std::vector<StyledText> body;
  for (const auto& line : lines_) {
    append(body, wrapIndented(line, columns));
  }
  const std::size_t hidden = body.size() - std::min(body.size(), rows);
  scroll_ = std::min(scroll_, hidden);

  Frame frame = titledFrame(title_, size.columns);
  frame.fill({{2, 1}, {columns, rows}}, body, scroll_);
  frame.pieces.push_back({{rows + 2, 0}, horizontalRule(size.columns)});
  if (scroll_ < hidden) {
    frame.fill({{rows + 2, 1}, {columns, 1}},
               {styled(Style::Warning, fmt::format(" ↓ {} below ", countOf(hidden - scroll_, "more line")))});
  }
  frame.fill({{rows + 3, 1}, {columns, promptLines.size()}}, promptLines);
  screen_.draw(frame);
  return hidden;
}

Key ScreenDialog::readAnswer(const StyledText& prompt) {
  while (true) {
    const std::size_t hidden = drawSheet(prompt);
    Key key = screen_.readKey().value_or(Key{});
    if (!moveCursor(scroll_, key, hidden + 1, screen_.size().rows / 2)) {
      return key;
    }
  }
}

void ScreenDialog::show(const StyledText& line) {
  lines_.push_back(line);
}

void ScreenDialog::showStatus(const StyledText& line) {
  if (title_.empty()) {
    onStatus_(line);
  } else {
    drawSheet(line.empty() ? styled(Style::Faint, "Working…") : line);
  }
}

std::optional<bool> ScreenDialog::confirm(std::string_view question, bool byDefault, bool offersLook) {
  using enum Key::Kind;
  const StyledText prompt = questionText(question) + styled(Style::Faint, answersText(byDefault, offersLook));
  while (true) {
    const Key key = readAnswer(prompt);
    const std::string letter = key.kind == Text ? lowerAscii(key.text) : "";
    if (offersLook && letter == "s") {
      return std::nullopt;
    }
    if (key.kind == Enter || key.kind == Escape || key.kind == Interrupt || letter == "y" || letter == "n") {
      showStatus({});
      return key.kind == Enter ? byDefault : letter == "y";
    }
  }
}

void ScreenDialog::run(Picker& picker) {
  while (!picker.done()) {
    const ConsoleSize size = screen_.size();
    const Area area{{2, 1},
                    {std::max<std::size_t>(size.columns, 3) - 1, std::max<std::size_t>(size.rows, 3) - 2}};
    Frame frame = titledFrame(title_.empty() ? "Filter" : title_, size.columns);
    frame.fill(area, picker.lines(area.size));
    screen_.draw(frame);
    picker.press(screen_.readKey().value_or(Key{}));
  }
}

}  // namespace skills

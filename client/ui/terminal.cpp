#include "client/ui/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdio>
#include <utility>

#include "support/files/system_calls.hpp"
#include "support/json/json.hpp"
#include "support/process/console.hpp"
#include "support/text/text.hpp"

namespace skills {
namespace {

using namespace std::chrono_literals;

/// Quick work shows no bar at all.
constexpr auto delayBeforeProgress = 150ms;
constexpr auto pauseBetweenProgress = 60ms;
constexpr std::size_t outputBufferBytes = 32 << 10;

bool understandsEscapes(Stream stream, const Environment& environment) {
  return isTerminal(stream) && environment.get("TERM") != "dumb";
}

bool wantsColour(Stream stream, const Environment& environment) {
  return understandsEscapes(stream, environment) && !environment.get("NO_COLOR");
}

StyledText progressLine(std::string_view task, std::uint64_t done, std::uint64_t total) {
  if (total == 0) {
    return styled(Style::Faint, fmt::format("{}…", task));
  }
  constexpr int cells = 20;
  const double share = static_cast<double>(done) / static_cast<double>(total);
  const int filled = static_cast<int>(share * cells);
  return styled(Style::Accent, fmt::format("{:━<{}}", "", filled)) +
         styled(Style::Faint, fmt::format("{:─<{}}", "", cells - filled)) +
         fmt::format(" {:3}% {}", static_cast<int>(share * 100), task);
}

/// JSON leaves C1 controls and direction overrides as they are, and a terminal would act on them.
std::string escapeUnprintable(std::string_view json) {
  if (std::ranges::all_of(json, [](unsigned char byte) { return byte < 0x7f; })) {
    return std::string(json);
  }
  std::string escaped;
  for (std::size_t position = 0; position < json.size();) {
    const std::size_t start = position;
    const char32_t codePoint = nextCodePoint(json, position);
    const auto bytes = json.substr(start, position - start);
    if (codePoint < 0x7f || codePoint > 0xffff || printable(bytes) == bytes) {
      escaped += bytes;
    } else {
      escaped += fmt::format("\\u{:04x}", static_cast<unsigned>(codePoint));
    }
  }
  return escaped;
}

/// Whether a line would be taken for a message of this program, whatever blanks or signs come first.
bool readsAsMessage(std::string_view line) {
  const auto word = std::ranges::find_if(line, [](unsigned char byte) { return std::isalnum(byte) != 0; });
  const std::string start = lowerAscii(std::string_view(word, line.end()).substr(0, 8));
  return start.starts_with("error:") || start.starts_with("hint:") || start.starts_with("warning:");
}

/// A message may have several lines, and outside text in it may hold a line feed too. One that would start a
/// message of its own becomes a space.
StyledText withoutForgedLines(const StyledText& text) {
  std::string plain = text.plain();
  if (plain.find('\n') == std::string::npos) {
    return text;
  }
  for (std::size_t end = plain.find('\n'); end != std::string::npos;) {
    const std::size_t nextEnd = plain.find('\n', end + 1);
    if (readsAsMessage(std::string_view(plain).substr(end + 1, nextEnd - end - 1))) {
      plain[end] = ' ';
    }
    end = nextEnd;
  }
  StyledText safe;
  std::size_t start = 0;
  for (const StyledText::Span& span : text.spans()) {
    safe += styled(span.style, std::string_view(plain).substr(start, span.text.size()));
    start += span.text.size();
  }
  return safe;
}

}  // namespace

Terminal::Terminal(const Environment& environment)
    : outputIsTerminal_(isTerminal(Stream::Output)),
      interactive_(isTerminal(Stream::Input) && isTerminal(Stream::Errors)),
      outputHasColour_(wantsColour(Stream::Output, environment)),
      lineDialog_({.colour = wantsColour(Stream::Errors, environment),
                   .redraw = understandsEscapes(Stream::Errors, environment)}) {}

Terminal::~Terminal() {
  try {
    flush();
  } catch (const Error& failure) {
    error(failure);
  }
}

void Terminal::writeOutput(std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  pendingOutput_ += bytes;
  if (outputIsTerminal_ || pendingOutput_.size() >= outputBufferBytes) {
    flush();
  }
}

void Terminal::flush() {
  const std::scoped_lock lock(mutex_);
  lineDialog_.showStatus({});
  writeStream(Stream::Output, std::exchange(pendingOutput_, {}));
}

void Terminal::print(const StyledText& line) {
  if (outputReserved_ || diverted_ != nullptr) {
    say(line);
  } else {
    writeOutput(withoutForgedLines(line).render(outputHasColour_) + '\n');
  }
}

void Terminal::print(const Table& table) {
  for (const auto& line : layOut(table, columns())) {
    print(line);
  }
}

void Terminal::json(const Json& value) {
  writeOutput(escapeUnprintable(prettyJson(value)));
}

void Terminal::jsonIfWanted(const Json& value) {
  if (wantsJson()) {
    json(value);
  }
}

void Terminal::raw(std::string_view bytes) {
  writeOutput(outputIsTerminal_ ? printable(bytes) : std::string(bytes));
}

void Terminal::say(const StyledText& line) {
  const std::scoped_lock lock(mutex_);
  flush();
  dialog().show(withoutForgedLines(line));
}

void Terminal::warn(std::string_view message) {
  say((styled(Style::Warning, "warning: ") + message).oneLine());
}

void Terminal::error(const Error& failure) {
  const std::scoped_lock lock(mutex_);
  try {
    flush();
  } catch (const Error& outputFailure) {
    dialog().show(styled(Style::Bad, "error: ") + outputFailure.what());
  }
  dialog().show(withoutForgedLines(styled(Style::Bad, "error: ") + failure.what()));
  if (!failure.hint().empty()) {
    dialog().show((styled(Style::Accent, "hint: ") + failure.hint()).oneLine());
  }
}

void Terminal::progress(std::string_view task, std::uint64_t done, std::uint64_t total) {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (total != 0 && done >= total) {
    nextProgress_.reset();
    dialog().showStatus({});
  } else if (!nextProgress_ && total != 0) {
    nextProgress_ = now + delayBeforeProgress;
  } else if (!nextProgress_ || now >= *nextProgress_) {
    nextProgress_ = now + pauseBetweenProgress;
    dialog().showStatus(progressLine(task, done, total));
  }
}

std::optional<std::size_t> Terminal::columns() const {
  return outputIsTerminal_ ? std::optional(consoleSize(Stream::Output).columns) : std::nullopt;
}

void Terminal::divert(Dialog* dialog) {
  const std::scoped_lock lock(mutex_);
  diverted_ = dialog;
}

void Terminal::requireSomeoneToAsk(std::string_view question) {
  if (!interactive_) {
    throw Error(ExitCode::Usage, fmt::format("there is no terminal on which to ask \"{}\"", question),
                "run the command in a terminal, or give the answer as an option (see --help)");
  }
  flush();
}

std::string Terminal::readInput() {
  std::string text;
  std::array<char, 1 << 16> buffer{};
  while (std::feof(stdin) == 0 && std::ferror(stdin) == 0) {
    text.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), stdin));
  }
  return text;
}

bool Terminal::ask(std::string_view question, bool byDefault, const Look& look) {
  requireSomeoneToAsk(question);
  for (;;) {
    if (const std::optional<bool> answer = dialog().confirm(question, byDefault, look != nullptr)) {
      return *answer;
    }
    const std::string text = look();
    for (const std::string_view line : splitLines(text)) {
      say("  " + std::string(line));
    }
  }
}

std::string Terminal::askSecret(std::string_view prompt) {
  requireSomeoneToAsk(prompt);
  return lineDialog_.askSecret(prompt);
}

std::size_t Terminal::pickOne(std::string_view question, const std::vector<Choice>& choices) {
  return pick(question, choices, Picker::Mode::One).front();
}

std::vector<std::size_t> Terminal::pickMany(std::string_view question, const std::vector<Choice>& choices) {
  return pick(question, choices, Picker::Mode::Many);
}

std::vector<std::size_t> Terminal::pick(std::string_view question, const std::vector<Choice>& choices,
                                        Picker::Mode mode) {
  requireSomeoneToAsk(question);
  Picker picker(std::string(question), choices, mode);
  dialog().run(picker);
  say(picker.summary());
  return picker.chosen();
}

}  // namespace skills

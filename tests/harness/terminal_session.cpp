#include "tests/harness/terminal_session.hpp"

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <stdexcept>
#include <thread>

#include "support/collections.hpp"
#include "support/process/process.hpp"
#include "support/text/text.hpp"
#include "tests/harness/locations.hpp"

namespace skills::test {
namespace {

using namespace std::chrono_literals;

/// Leaves notes in the folder "$0". The title changes once the terminal has taken in all the output. The
/// pause keeps the screen readable, and lets the server end by itself if the test is killed.
constexpr const char* supervisor = R"(
trap : INT
stty -g > "$0/modes-before"
sh -c 'echo $$ > "$0/pid"; exec "$@"' "$0" "$@"
echo $? > "$0/status"
stty -g > "$0/modes-after"
printf '\033]2;finished\007'
sleep 120
)";

int numberIn(const Path& file) {
  return std::stoi(readFile(file));
}

TerminalSession::OtherProgram ourProgramWith(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), builtProgram("skills"));
  return TerminalSession::OtherProgram(arguments);
}

}  // namespace

bool TerminalSession::available() {
  return findProgram("tmux", Environment::ofThisProcess()).has_value();
}

TerminalSession::TerminalSession(const Sandbox& sandbox, const std::vector<std::string>& arguments,
                                 ConsoleSize size)
    : TerminalSession(sandbox, ourProgramWith(arguments), size) {}

TerminalSession::TerminalSession(const Sandbox& sandbox, const OtherProgram& program, ConsoleSize size)
    : sandbox_(sandbox), folder_(sandbox.root, "terminal-") {
  replaceFile(folder_.path() / "tmux.conf", "set -g status off\nset -g default-terminal screen-256color\n");
  std::vector<std::string> command{"-f", "tmux.conf", "new-session", "-d", "-c", sandbox.project};
  append(command,
         std::array<std::string, 4>{"-x", std::to_string(size.columns), "-y", std::to_string(size.rows)});
  append(command, std::array<std::string, 4>{"sh", "-c", supervisor, folder_.path()});
  append(command, program.command);
  tmux(command);
}

TerminalSession::~TerminalSession() {
  try {
    tmux({"kill-server"});
  } catch (const std::exception& failure) {
    ADD_FAILURE() << failure.what();
  }
}

std::string TerminalSession::tmux(const std::vector<std::string>& arguments) const {
  // The socket's path is relative because a long one is refused.
  std::vector<std::string> command{"tmux", "-u", "-S", "socket"};
  append(command, arguments);
  const Outcome outcome = sandbox_.execute(folder_.path(), command);
  if (outcome.exitCode != 0) {
    throw std::runtime_error(fmt::format("tmux {} failed: {}", arguments.front(), outcome.err));
  }
  return outcome.out;
}

void TerminalSession::type(const std::string& text) const {
  tmux({"send-keys", "-l", "--", text});
}

void TerminalSession::press(const std::vector<std::string>& keys) const {
  std::vector<std::string> command{"send-keys"};
  append(command, keys);
  tmux(command);
}

void TerminalSession::resize(ConsoleSize size) const {
  tmux({"resize-window", "-x", std::to_string(size.columns), "-y", std::to_string(size.rows)});
}

void TerminalSession::sendSignal(int signalNumber) const {
  sandbox_.execute(folder_.path(),
                   {"sh", "-c", fmt::format("kill -{} {}", signalNumber, numberIn(folder_.path() / "pid"))});
}

std::string TerminalSession::screen() const {
  return tmux({"capture-pane", "-p"});
}

std::string TerminalSession::colouredScreen() const {
  return tmux({"capture-pane", "-p", "-e"});
}

std::string TerminalSession::waitUntil(const std::string& goal,
                                       const std::function<bool(const std::string&)>& reached) const {
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (true) {
    const bool finished = trim(tmux({"display-message", "-p", "#{pane_title}"})) == "finished";
    std::string shown = screen();
    if (goal.empty() ? finished : reached(shown)) {
      return shown;
    }
    if (finished || std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error(
          fmt::format("waited in vain for {}; the screen is:\n{}", goal.empty() ? "the end" : goal, shown));
    }
    std::this_thread::sleep_for(20ms);
  }
}

std::string TerminalSession::waitFor(const std::string& text) const {
  return waitUntil(fmt::format("\"{}\"", text),
                   [&](const std::string& shown) { return shown.find(text) != std::string::npos; });
}

std::string TerminalSession::waitUntilGone(const std::string& text) const {
  return waitUntil(fmt::format("\"{}\" to go", text),
                   [&](const std::string& shown) { return shown.find(text) == std::string::npos; });
}

Outcome TerminalSession::finish() const {
  waitUntil({}, {});
  return {.exitCode = numberIn(folder_.path() / "status"),
          .out = tmux({"capture-pane", "-p", "-J", "-S", "-"})};
}

bool TerminalSession::restored() const {
  return readFile(folder_.path() / "modes-before") == readFile(folder_.path() / "modes-after") &&
         trim(tmux({"display-message", "-p", "#{cursor_flag} #{alternate_on} #{keypad_cursor_flag}"})) ==
             "1 0 0";
}

}  // namespace skills::test

#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "support/process/console.hpp"
#include "tests/harness/sandbox.hpp"

namespace skills::test {

/// The real program in a real terminal: a tmux server of its own, in the sandbox's project.
/// A wait that runs out throws, with the screen in the message.
class TerminalSession {
 public:
  /// False without tmux, when a test should skip itself.
  static bool available();

  TerminalSession(const Sandbox& sandbox, const std::vector<std::string>& arguments,
                  ConsoleSize size = {100, 30});
  /// Such as a shell that will call ours.
  struct OtherProgram {
    explicit OtherProgram(std::vector<std::string> words) : command(std::move(words)) {}
    std::vector<std::string> command;
  };
  TerminalSession(const Sandbox& sandbox, const OtherProgram& program, ConsoleSize size = {100, 30});
  TerminalSession(const TerminalSession&) = delete;
  TerminalSession& operator=(const TerminalSession&) = delete;
  ~TerminalSession();

  void type(const std::string& text) const;
  /// Keys by tmux's names: "Enter", "Down", "Escape", "Space", "Tab", "C-c".
  void press(const std::vector<std::string>& keys) const;
  void resize(ConsoleSize size) const;
  void sendSignal(int signalNumber) const;

  /// What is on the screen now.
  std::string screen() const;
  /// The same, with the escape sequences of its colours.
  std::string colouredScreen() const;
  /// These return the screen that satisfied them.
  std::string waitFor(const std::string& text) const;
  std::string waitUntilGone(const std::string& text) const;
  /// Waits for the program to end. `out` is all that the terminal shows, with what has scrolled away.
  Outcome finish() const;
  /// After `finish`: the terminal has its first modes, its cursor and its main screen.
  bool restored() const;

 private:
  std::string tmux(const std::vector<std::string>& arguments) const;
  std::string waitUntil(const std::string& goal,
                        const std::function<bool(const std::string&)>& reached) const;

  const Sandbox& sandbox_;
  TemporaryFolder folder_;
};

}  // namespace skills::test

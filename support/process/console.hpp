#pragma once

#include <chrono>
#include <optional>
#include <string_view>

/// The standard streams, and the terminal behind them.
namespace skills {

enum class Stream { Input, Output, Errors };

struct ConsoleSize {
  std::size_t columns = 80;
  std::size_t rows = 24;
};

bool isTerminal(Stream stream);
/// 80 by 24 if the terminal does not say.
ConsoleSize consoleSize(Stream stream);

/// Keeps a closed pipe or a file size limit from ending the process half way through its work, and a closed
/// standard stream from being reused for a file. Child processes are not affected.
void protectStandardStreams();
/// Drops the bytes if the reader has gone. Throws for any other failure, such as a full disk.
void writeStream(Stream stream, std::string_view bytes);

/// Puts the terminal's modes back on destruction, and also if a signal ends the process first. `farewell`,
/// which must be a string literal, is written to `stream` in that second case. One may exist at a time.
class TerminalGuard {
 public:
  TerminalGuard(Stream stream, std::string_view farewell);
  TerminalGuard(const TerminalGuard&) = delete;
  TerminalGuard& operator=(const TerminalGuard&) = delete;
  ~TerminalGuard();
};

/// Keys as they are typed, with no echo. Ctrl-C arrives as a byte.
class RawInput {
 public:
  RawInput();

  /// Empty when the time is up or the window changed size. Throws if the terminal has gone.
  std::optional<char> read(std::optional<std::chrono::milliseconds> timeout = std::nullopt);

 private:
  TerminalGuard guard_;
};

/// Whether the terminal on standard input was closed under us.
bool inputHasHungUp();

}  // namespace skills

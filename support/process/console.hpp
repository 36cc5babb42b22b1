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

/// Makes a Windows console understand escape sequences. Elsewhere, keeps a closed pipe or a file size limit
/// from ending the process half way through its work, and a closed standard stream from being reused for a
/// file. Child processes are not affected.
void prepareStandardStreams();
/// Drops the bytes if the reader has gone. Throws for any other failure, such as a full disk.
void writeStream(Stream stream, std::string_view bytes);

/// Keys as they are typed, with no echo. The terminal is put back on destruction, and also if a signal ends
/// the process first. One may exist at a time.
class RawInput {
 public:
  /// Each text must be a string literal.
  struct Use {
    Stream stream = Stream::Errors;
    /// Written at the start, and when the process is continued after Ctrl-Z.
    std::string_view greeting;
    /// Written if a signal ends or stops the process.
    std::string_view farewell = "\x1b[?25h\n";
    /// Otherwise Ctrl-C arrives as a byte.
    bool keepsSignals = false;
  };

  explicit RawInput(const Use& use);
  RawInput(const RawInput&) = delete;
  RawInput& operator=(const RawInput&) = delete;
  ~RawInput();

  /// Empty when the time is up or the window changed size. Throws if the terminal has gone.
  std::optional<char> read(std::optional<std::chrono::milliseconds> timeout = std::nullopt);
};

}  // namespace skills

#include "support/process/console.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "support/error.hpp"
#include "support/windows/win32.hpp"

namespace skills {
namespace {

HANDLE handleOf(Stream stream) {
  constexpr std::array<DWORD, 3> numbers{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
  return ::GetStdHandle(numbers.at(static_cast<std::size_t>(stream)));
}

/// The handler of Ctrl-C can reach nothing but static data.
struct GuardedConsole {
  DWORD mode = 0;
  RawInput::Use use;
  /// The rest of the last key's bytes.
  std::string typed;
  std::wstring halfOfAPair;
} guarded;

BOOL WINAPI leaveConsole(DWORD /*event*/) {
  DWORD written = 0;
  ::WriteConsoleA(handleOf(guarded.use.stream), guarded.use.farewell.data(),
                  static_cast<DWORD>(guarded.use.farewell.size()), &written, nullptr);
  ::SetConsoleMode(handleOf(Stream::Input), guarded.mode);
  return FALSE;
}

void takeIn(const KEY_EVENT_RECORD& key) {
  if (key.bKeyDown != FALSE && key.uChar.UnicodeChar != 0) {
    guarded.halfOfAPair += key.uChar.UnicodeChar;
    if (!IS_HIGH_SURROGATE(key.uChar.UnicodeChar)) {
      guarded.typed += os::narrow(std::exchange(guarded.halfOfAPair, {}));
    }
  }
}

}  // namespace

bool isTerminal(Stream stream) {
  DWORD mode = 0;
  return ::GetConsoleMode(handleOf(stream), &mode) != FALSE;
}

ConsoleSize consoleSize(Stream stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (::GetConsoleScreenBufferInfo(handleOf(stream), &screen) == FALSE) {
    return {};
  }
  return {.columns = static_cast<std::size_t>(screen.srWindow.Right - screen.srWindow.Left + 1),
          .rows = static_cast<std::size_t>(screen.srWindow.Bottom - screen.srWindow.Top + 1)};
}

void prepareStandardStreams() {
  for (const Stream stream : {Stream::Output, Stream::Errors}) {
    if (DWORD mode = 0; ::GetConsoleMode(handleOf(stream), &mode) != FALSE) {
      ::SetConsoleMode(handleOf(stream), mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
  }
}

void writeStream(Stream stream, std::string_view bytes) {
  DWORD written = 0;
  if (isTerminal(stream)) {
    // As UTF-16, the text does not depend on the console's code page.
    const std::wstring text = os::widen(bytes);
    ::WriteConsoleW(handleOf(stream), text.data(), static_cast<DWORD>(text.size()), &written, nullptr);
    return;
  }
  for (; !bytes.empty(); bytes.remove_prefix(written)) {
    if (::WriteFile(handleOf(stream), bytes.data(), static_cast<DWORD>(bytes.size()), &written, nullptr) ==
        FALSE) {
      const DWORD code = ::GetLastError();
      if (code == ERROR_NO_DATA || code == ERROR_BROKEN_PIPE || code == ERROR_INVALID_HANDLE ||
          stream == Stream::Errors) {
        return;
      }
      throw systemError("write to", "standard output", os::failureOfCode(code));
    }
  }
}

RawInput::RawInput(const Use& use) {
  if (::GetConsoleMode(handleOf(Stream::Input), &guarded.mode) == FALSE) {
    throw systemError("use", "the terminal", os::failureUnless(FALSE));
  }
  guarded.use = use;
  ::SetConsoleMode(handleOf(Stream::Input), ENABLE_VIRTUAL_TERMINAL_INPUT | ENABLE_WINDOW_INPUT |
                                                (use.keepsSignals ? ENABLE_PROCESSED_INPUT : 0));
  ::SetConsoleCtrlHandler(leaveConsole, TRUE);
  writeStream(use.stream, use.greeting);
}

RawInput::~RawInput() {
  ::SetConsoleCtrlHandler(leaveConsole, FALSE);
  ::SetConsoleMode(handleOf(Stream::Input), guarded.mode);
}

std::optional<char> RawInput::read(std::optional<std::chrono::milliseconds> timeout) {
  HANDLE input = handleOf(Stream::Input);
  while (guarded.typed.empty()) {
    if (::WaitForSingleObject(input, timeout ? static_cast<DWORD>(timeout->count()) : INFINITE) ==
        WAIT_TIMEOUT) {
      return std::nullopt;
    }
    INPUT_RECORD record{};
    if (DWORD count = 0; ::ReadConsoleInputW(input, &record, 1, &count) == FALSE) {
      throw Error(ExitCode::Failed, "the terminal was closed", "run the command again");
    }
    if (record.EventType == WINDOW_BUFFER_SIZE_EVENT) {
      return std::nullopt;
    }
    if (record.EventType == KEY_EVENT) {
      takeIn(record.Event.KeyEvent);
    }
  }
  const char byte = guarded.typed.front();
  guarded.typed.erase(0, 1);
  return byte;
}

}  // namespace skills

#include "support/process/console.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "support/error.hpp"

namespace skills {
namespace {

int descriptorOf(Stream stream) {
  return static_cast<int>(stream);
}

constexpr std::array guardedSignals{SIGHUP,  SIGINT, SIGQUIT, SIGTERM, SIGABRT,
                                    SIGSEGV, SIGBUS, SIGFPE,  SIGTSTP};

/// A signal handler can reach nothing but static data.
struct GuardedTerminal {
  termios modes{};
  termios rawModes{};
  RawInput::Use use;
  std::array<struct sigaction, guardedSignals.size()> previous{};
} guarded;

void handle(int signalNumber, void (*handler)(int), int flags) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(signalNumber, &action, nullptr);
}

void doNothing(int /*signalNumber*/) {}

void switchTo(const termios& modes, std::string_view text) {
  [[maybe_unused]] const auto written = write(descriptorOf(guarded.use.stream), text.data(), text.size());
  tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}

void leaveTerminal(int signalNumber) {
  switchTo(guarded.modes, guarded.use.farewell);
  if (signalNumber == SIGTSTP) {
    raise(SIGSTOP);
    switchTo(guarded.rawModes, guarded.use.greeting);
  } else {
    handle(signalNumber, SIG_DFL, 0);
    raise(signalNumber);
  }
}

}  // namespace

bool isTerminal(Stream stream) {
  return isatty(descriptorOf(stream)) == 1;
}

ConsoleSize consoleSize(Stream stream) {
  winsize size{};
  if (ioctl(descriptorOf(stream), TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) {
    return {};
  }
  return {.columns = size.ws_col, .rows = size.ws_row};
}

void prepareStandardStreams() {
  // An ignored signal would stay ignored in children; a handled one does not.
  handle(SIGPIPE, doNothing, SA_RESTART);
  handle(SIGXFSZ, doNothing, SA_RESTART);
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) == -1) {
      open("/dev/null", O_RDWR);
    }
  }
}

void writeStream(Stream stream, std::string_view bytes) {
  const int descriptor = descriptorOf(stream);
  while (!bytes.empty()) {
    const auto written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd writable{.fd = descriptor, .events = POLLOUT};
      poll(&writable, 1, -1);
    } else if (errno == EPIPE || (errno != EINTR && stream == Stream::Errors)) {
      return;
    } else if (errno != EINTR) {
      throw systemError("write to", "standard output", errno);
    }
  }
}

RawInput::RawInput(const Use& use) {
  if (tcgetattr(STDIN_FILENO, &guarded.modes) != 0) {
    throw systemError("use", "the terminal", errno);
  }
  guarded.use = use;
  termios& raw = guarded.rawModes = guarded.modes;
  raw.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO | IEXTEN | (use.keepsSignals ? 0 : ISIG));
  raw.c_iflag &= ~static_cast<tcflag_t>(IXON);
  raw.c_cc[VMIN] = 1;
  raw.c_cc[VTIME] = 0;
  for (std::size_t index = 0; index < guardedSignals.size(); ++index) {
    sigaction(guardedSignals[index], nullptr, &guarded.previous[index]);
    if (guarded.previous[index].sa_handler != SIG_IGN) {
      handle(guardedSignals[index], leaveTerminal, SA_RESTART);
    }
  }
  // With any handler, a change of size interrupts the wait for a key.
  handle(SIGWINCH, doNothing, SA_RESTART);
  switchTo(raw, use.greeting);
}

RawInput::~RawInput() {
  tcsetattr(STDIN_FILENO, TCSANOW, &guarded.modes);
  for (std::size_t index = 0; index < guardedSignals.size(); ++index) {
    sigaction(guardedSignals[index], &guarded.previous[index], nullptr);
  }
}

std::optional<char> RawInput::read(std::optional<std::chrono::milliseconds> timeout) {
  pollfd readable{.fd = STDIN_FILENO, .events = POLLIN};
  if (poll(&readable, 1, timeout ? static_cast<int>(timeout->count()) : -1) <= 0) {
    return std::nullopt;
  }
  char byte = 0;
  if (::read(STDIN_FILENO, &byte, 1) != 1) {
    throw Error(ExitCode::Failed, "the terminal was closed", "run the command again");
  }
  return byte;
}

}  // namespace skills

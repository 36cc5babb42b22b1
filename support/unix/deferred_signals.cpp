#include "support/process/deferred_signals.hpp"

#include <algorithm>
#include <array>
#include <csignal>

#include "support/error.hpp"

namespace skills {
namespace {

constexpr std::array deferred{SIGINT, SIGHUP, SIGTERM};

bool isIgnored(int number) {
  struct sigaction action {};
  return sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

struct DeferredSignals::State {
  sigset_t previous{};
};

DeferredSignals::DeferredSignals() : state_(std::make_unique<State>()) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : deferred) {
    sigaddset(&signals, number);
  }
  ::pthread_sigmask(SIG_BLOCK, &signals, &state_->previous);
}

DeferredSignals::~DeferredSignals() {
  ::pthread_sigmask(SIG_SETMASK, &state_->previous, nullptr);
}

void DeferredSignals::throwIfPending() const {
  sigset_t waiting;
  ::sigpending(&waiting);
  const bool pending = std::ranges::any_of(deferred, [&](int number) {
    return sigismember(&waiting, number) == 1 && sigismember(&state_->previous, number) == 0 &&
           !isIgnored(number);
  });
  if (pending) {
    throw Error(ExitCode::Failed, "interrupted before anything changed", "run the command again");
  }
}

}  // namespace skills

#include "support/process/deferred_signals.hpp"

#include <atomic>
#include <mutex>

#include "support/error.hpp"
#include "support/windows/win32.hpp"

namespace skills {
namespace {

std::atomic<bool> interrupted = false;
std::recursive_mutex deferring;

/// Windows calls this on a thread of its own, and goes on to end the process when it returns.
BOOL WINAPI waitForTheWork(DWORD /*event*/) {
  interrupted = true;
  deferring.lock();
  return FALSE;
}

}  // namespace

struct DeferredSignals::State {
  std::scoped_lock<std::recursive_mutex> lock{deferring};
};

DeferredSignals::DeferredSignals() : state_(std::make_unique<State>()) {
  ::SetConsoleCtrlHandler(waitForTheWork, TRUE);
}

DeferredSignals::~DeferredSignals() {
  state_.reset();
  ::SetConsoleCtrlHandler(waitForTheWork, FALSE);
}

void DeferredSignals::throwIfPending() const {
  if (interrupted) {
    throw Error(ExitCode::Failed, "interrupted before anything changed", "run the command again");
  }
}

}  // namespace skills

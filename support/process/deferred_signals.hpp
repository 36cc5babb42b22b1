#pragma once

#include <memory>

namespace skills {

/// Holds back Ctrl-C, hang-up and termination while it lives. One that arrived takes effect on destruction.
class DeferredSignals {
 public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals();

  /// Lets work that can still be taken back end early, if a signal waits that the process does not ignore.
  void throwIfPending() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace skills

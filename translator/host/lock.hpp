// A mutex for threads that the translator's C library does not know of. That library believes that
// there is one thread, so its own mutexes would not lock.
#pragma once

#include <linux/futex.h>

#include <atomic>

#include "translator/host/system.hpp"

namespace counters::translator {

class Lock {
 public:
  void lock() {
    State expected = kFree;
    if (state_.compare_exchange_strong(expected, kHeld)) return;
    while (state_.exchange(kAwaited) != kFree)
      system_call(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, kAwaited, nullptr);
  }

  void unlock() {
    if (state_.exchange(kFree) == kAwaited) system_call(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, 1);
  }

 private:
  enum State : int { kFree, kHeld, kAwaited };
  std::atomic<State> state_ = kFree;
};

}  // namespace counters::translator

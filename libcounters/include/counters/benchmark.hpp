// Adds counters to a Google Benchmark:  for (auto _ : counters::counted(state)) { ... }
#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "counters/counters.hpp"

namespace counters {

/// Wraps a benchmark's loop and counts it. When the loop ends, each event that has a value becomes
/// a per-iteration benchmark counter. An inexact value says so in its name: `cycles(estimated)`.
class CountedLoop {
 public:
  class Iterator {
   public:
    auto operator*() const { return *position_; }
    void operator++() { ++position_; }
    bool operator!=(const Iterator& end) const {
      if (position_ != end.position_) return true;
      loop_->finish();
      return false;
    }

   private:
    friend class CountedLoop;
    Iterator(benchmark::State::StateIterator position, CountedLoop* loop)
        : position_(position), loop_(loop) {}
    benchmark::State::StateIterator position_;
    CountedLoop* loop_;
  };

  CountedLoop(benchmark::State& state, std::string_view events, Flags flags)
      : CountedLoop(state, Group(events, flags)) {}
  /// `group` must have been opened by the calling thread.
  CountedLoop(benchmark::State& state, Group group) : state_(state), group_(std::move(group)) {}

  Iterator begin() { return {state_.begin(), this}; }
  Iterator end() {
    const Iterator last(state_.end(), this);  // State::end() is what starts the timers.
    group_.start();
    return last;
  }

  /// Use these instead of State::PauseTiming() and ResumeTiming(), which do not pause the counting.
  void pause() {
    group_.pause();
    state_.PauseTiming();
  }
  void resume() {
    state_.ResumeTiming();
    group_.resume();
  }

  /// This thread's totals, once the loop has ended. Includes the reason for each event that did not
  /// become a benchmark counter.
  Reading reading() const { return group_.reading(); }

 private:
  static std::string counter_name(const Value& value) {
    std::string name = value.event == "ipc" ? "IPC" : value.name;
    if (value.source == Source::kScaled) name += "(scaled)";
    if (value.source == Source::kEstimated) name += "(estimated)";
    if (value.source == Source::kSimulated) name += "(simulated)";
    return name;
  }

  void finish() {
    group_.stop();
    const Reading reading = group_.reading();
    for (std::size_t i = 0; i < reading.size(); ++i) {
      const Value& value = reading[i];
      // Google Benchmark adds up the threads' counters, so flag a thread that lost its count, which
      // would otherwise go unnoticed.
      if (!value.value && value.enabled.count() > 0) {
        state_.counters[value.name + "(uncounted threads)"] = 1;
      }
      if (!value.value || value.event == "wall-time") continue;
      const auto average = value.event == "ipc" ? benchmark::Counter::kAvgThreads
                                                : benchmark::Counter::kAvgIterations;
      state_.counters[counter_name(value)] = benchmark::Counter(*value.value, average);
    }
  }

  benchmark::State& state_;
  Group group_;
};

inline CountedLoop counted(benchmark::State& state,
                           std::string_view events = "cycles,instructions,page-faults",
                           Flags flags = Flags::kNone) {
  return {state, events, flags};
}

}  // namespace counters

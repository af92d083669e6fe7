// Counting another process with its threads and children: from its exec to its exit, or while it
// runs already. Starting it and waiting for it are the caller's job.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "counters/export.h"
#include "counters/group.hpp"
#include "counters/reading.hpp"

namespace counters {

/// The resource usage of the ended process and its descendants, as from wait4(2). It is the
/// fallback for software events that could not be counted.
struct ProcessUsage {
  std::chrono::nanoseconds wall_time{}, cpu_time{};
  std::uint64_t minor_faults = 0, major_faults = 0, context_switches = 0;
  std::uint64_t max_rss_bytes = 0;  ///< Of the largest process.
};

/// Counts one process after another. Not thread-safe.
class COUNTERS_API ProcessCounter {
 public:
  /// Tries the events on the calling thread, so first pin that thread to the CPUs on which the
  /// processes will run. Throws Error for an unknown event name.
  explicit ProcessCounter(std::string_view events = kDefaultEvents);
  ProcessCounter(ProcessCounter&&) noexcept;
  ProcessCounter& operator=(ProcessCounter&&) noexcept;
  ~ProcessCounter();

  /// How many executions (passes) it takes to count every event without multiplexing.
  std::size_t passes() const noexcept;

  /// Opens the events of `pass` on a process that has not yet called exec. Software events are in
  /// every pass.
  void attach(int pid, std::size_t pass = 0);
  /// Reads and closes the events. Call it once the process and all its descendants have ended. The
  /// events of other passes have no value.
  Reading detach(const ProcessUsage& usage);
  /// Whether the counters missed much of the work in the last reading. The kernel removes counters
  /// from a set-uid program, and from one whose file is not readable. The reading then takes no
  /// value from those counters.
  bool lost_counters() const noexcept;

 private:
  friend struct detail::Access;
  struct Impl;
  explicit ProcessCounter(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl_;
};

/// Counts threads that are running already, without stopping them. Events that do not fit on the
/// counters together are multiplexed. Not thread-safe.
class COUNTERS_API ThreadObserver {
 public:
  /// Throws Error for an unknown event name.
  explicit ThreadObserver(std::string_view events = kDefaultEvents);
  ThreadObserver(ThreadObserver&&) noexcept;
  ThreadObserver& operator=(ThreadObserver&&) noexcept;
  ~ThreadObserver();

  /// Opens the events on a thread. The threads and processes that it starts from now on are counted
  /// with it, so do not add those. Returns 0 or an errno value.
  int add(int thread);
  /// Forgets all threads.
  void clear();
  /// Begins counting. Call it once, after the last add().
  void start();
  /// The counts of all threads since the last call, or since the start.
  Reading lap();
  /// The counts from the start up to the last lap().
  Reading total() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace counters

// The perf events that sample threads on the CPU clock and as they start to wait.
#pragma once

#include <span>

#include "profile/sampling/ring.hpp"

namespace counters::profile {

struct Periods {
  std::uint64_t cpu_ns = 0;
  std::uint64_t waits = 1;  ///< Every so many waits, one gives its stack.
};

class Sampler {
 public:
  /// Takes as much of the permitted locked memory as helps, most of it for the `busy` CPUs. Throws
  /// Failure if the kernel refuses to sample.
  explicit Sampler(const std::vector<int>& busy);

  /// Whether time in the kernel is sampled, and whether waits have stacks.
  bool sees_kernel() const { return sees_kernel_; }
  std::span<Ring> rings() { return rings_; }
  /// How many samples the ring of a busy CPU holds.
  std::size_t ring_samples() const { return ring_bytes_ / kStackBytes; }

  enum class Start { kAtExec, kOnEnable };
  /// Samples the thread, and the threads and processes that it starts. Returns 0 or errno.
  int attach(pid_t thread, const Periods& periods, Start start);
  void set_enabled(bool is_enabled);
  /// Closes all events, and returns what they have lost of the samples on the CPU clock. The rings
  /// keep their records.
  Losses detach();

 private:
  bool open_rings(const std::vector<int>& busy, std::size_t bytes);

  bool sees_kernel_, counts_losses_;
  std::size_t ring_bytes_ = 0;
  std::vector<Ring> rings_;
  std::vector<Descriptor> clock_events_, wait_events_;
};

/// Throws the Failure for an errno of perf_event_open.
[[noreturn]] void report_refused_sampling(int error);

}  // namespace counters::profile

// One run's cores and time limit: its place in the queue, its timeout, and widening, which trades
// its single core for the "wide" CPUs that a parallel command gets.
#pragma once

#include <optional>
#include <vector>

#include "daemon/context.hpp"

namespace counters::service {

class RunLease {
 public:
  /// `run` must outlive this object.
  RunLease(Context& context, const v1::Run& run)
      : context_(context), run_(run), timeout_(context.loop) {}

  void enqueue(CorePool::Request request);
  /// Instead of enqueue(), for an enclosed run: it may widen only to the enclosing run's CPUs.
  void confine_to(const RunLease& enclosing);

  /// Records the granted cores and starts the timeout, or resumes it after widen(). Returns the
  /// lease for the process that executes the run.
  v1::Lease begin(const Grant& grant, std::function<void(const v1::Error&)> on_timeout);
  /// Empty while the run waits for cores, and after end().
  const std::optional<Grant>& grant() const { return grant_; }

  bool can_widen() const;
  std::size_t wide_cpu_count() const { return wide_cpus_.size(); }
  /// Pauses the timeout and asks for the wide CPUs. `on_grant` is called once they are free, which
  /// for an enclosed run is at once. Requires can_widen().
  void widen(const std::function<void(const Grant&)>& on_grant);

  /// Leaves the queue or frees the cores, and cancels the timeout.
  void end();

 private:
  Nanoseconds time_limit() const;

  Context& context_;
  const v1::Run& run_;
  std::optional<CorePool::Claim> claim_;  ///< An enclosed run has none.
  std::optional<Grant> grant_;
  std::vector<int> wide_cpus_;  ///< Empty once the run has widened.
  std::chrono::steady_clock::time_point began_;
  Nanoseconds time_used_{};  ///< Before the run widened.
  Timer timeout_;
};

}  // namespace counters::service

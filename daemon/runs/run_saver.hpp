// Keeps the stored copy of one run up to date, and retries a failed save of its result.
#pragma once

#include <optional>

#include "daemon/context.hpp"

namespace counters::service {

class RunSaver {
 public:
  /// `run` must outlive this object. Each save writes the run as it is at that moment.
  RunSaver(Context& context, const v1::Run& run, User owner)
      : context_(context), run_(run), owner_(owner), timer_(context.loop) {}

  /// Whether the next daemon may start the run if this service ends while the run is queued.
  bool is_resumable() const { return !context_.options.embedded && run_.spec().has_sum(); }
  /// Why the last save failed; empty if it succeeded.
  const std::optional<v1::Error>& error() const { return error_; }
  /// Whether the last save failed only because another program was writing to the store.
  bool is_store_busy() const { return is_store_busy_; }

  /// Tries once, and returns error().
  const std::optional<v1::Error>& save();
  /// Tries now, and then from the loop until it succeeds. It gives up only on a run that was never
  /// stored, and only if the store is not merely busy. Calls `after_attempt` after each attempt,
  /// and `on_done` on the loop's next turn after the last one.
  void save_with_retries(const Callback& after_attempt, const Callback& on_done);
  /// For a service that is stopping: repeats a failed save, and blocks while the store is busy.
  void retry_until(std::chrono::steady_clock::time_point deadline);

 private:
  Context& context_;
  const v1::Run& run_;
  User owner_;
  std::optional<v1::Error> error_;
  bool was_saved_ = false, is_store_busy_ = false;
  Timer timer_;
};

}  // namespace counters::service

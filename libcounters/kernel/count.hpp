// Pure counter arithmetic: differences between snapshots, and their scaling into values.
#pragma once

#include <cstdint>

#include "counters/reading.hpp"

namespace counters::detail {

/// An event's count and times at one moment. Events are never reset, because a reset would leave
/// their times untouched.
struct Position {
  std::uint64_t value = 0, enabled = 0, running = 0;
  /// False if `enabled` and `running` are from an earlier moment. Their difference is up to date
  /// even then.
  bool times_current = true;
  int error = 0;
};

/// An event over one or more spans. Times are in nanoseconds.
struct Count {
  std::uint64_t raw = 0;
  std::uint64_t running = 0;  ///< On a counter.
  std::uint64_t missed = 0;   ///< Enabled, but not on a counter.
  bool times_known = true;
  int error = 0;

  void add(const Position& begin, const Position& end) noexcept;
};

enum class Coverage {
  kExact,
  kScaled,
  kNeverRan,
  kTimesUnknown,  ///< Some time was missed, but its share of the span is unknown.
  kOtherCores,    ///< Some time was missed, perhaps on another kind of core.
  kReadFailed,
};

struct Outcome {
  Coverage coverage = Coverage::kExact;
  double value = 0;  ///< For kExact and kScaled.
  Count count;
};

/// Evaluates an event on a PMU that the thread never left, so that any missed time is due to
/// multiplexing and can be scaled for.
inline Outcome evaluate(const Count& count) noexcept {
  if (count.error != 0) return {Coverage::kReadFailed, 0, count};
  const auto raw = static_cast<double>(count.raw);
  if (count.missed == 0) return {Coverage::kExact, raw, count};
  if (!count.times_known) return {Coverage::kTimesUnknown, 0, count};
  if (count.running == 0) return {Coverage::kNeverRan, 0, count};
  const double share_missed =
      static_cast<double>(count.missed) / static_cast<double>(count.running);
  return {Coverage::kScaled, raw + raw * share_missed, count};
}

/// One event on the PMUs of a hybrid CPU. Time on another kind of core looks just like
/// multiplexing, so the parts are added unscaled, and only if together they cover the span.
class HybridCount {
 public:
  void add(const Count& part) noexcept;
  Outcome evaluate() const noexcept;

 private:
  Count sum_;
  std::uint64_t enabled_ = UINT64_MAX;
  bool one_part_covers_ = false;
};

}  // namespace counters::detail

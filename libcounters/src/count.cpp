#include "count.hpp"

#include <algorithm>

namespace counters::detail {
namespace {

/// Times from the mapped page and from read() can disagree by a few nanoseconds.
std::uint64_t advance(std::uint64_t from, std::uint64_t to) noexcept {
  return static_cast<std::uint64_t>(
      std::max<std::int64_t>(0, static_cast<std::int64_t>(to - from)));
}

}  // namespace

void Count::add(const Position& begin, const Position& end) noexcept {
  if (begin.error != 0 || end.error != 0) {
    error = begin.error != 0 ? begin.error : end.error;
    return;
  }
  raw += end.value - begin.value;
  missed += advance(begin.enabled - begin.running, end.enabled - end.running);
  running += advance(begin.running, end.running);
  times_known = times_known && begin.times_current && end.times_current;
}

Outcome evaluate(const Count& count) noexcept {
  if (count.error != 0) return {Coverage::kReadFailed, 0, count};
  const auto raw = static_cast<double>(count.raw);
  if (count.missed == 0) return {Coverage::kExact, raw, count};
  if (!count.times_known) return {Coverage::kTimesUnknown, 0, count};
  if (count.running == 0) return {Coverage::kNeverRan, 0, count};
  const double share_missed =
      static_cast<double>(count.missed) / static_cast<double>(count.running);
  return {Coverage::kScaled, raw + raw * share_missed, count};
}

Outcome evaluate_hybrid(std::span<const Count> parts) noexcept {
  Count sum;
  std::uint64_t enabled = UINT64_MAX;
  bool one_part_covers = false;
  for (const Count& part : parts) {
    sum.raw += part.raw;
    sum.running += part.running;
    sum.times_known = sum.times_known && part.times_known;
    if (part.error != 0) sum.error = part.error;
    enabled = std::min(enabled, part.running + part.missed);
    one_part_covers = one_part_covers || part.missed == 0;
  }
  if (sum.error != 0) return {Coverage::kReadFailed, 0, sum};
  sum.missed = one_part_covers ? 0 : advance(sum.running, enabled);
  // The parts are read one after another, so their times never match exactly.
  constexpr std::uint64_t kSkewDivisor = 1000;
  if (one_part_covers || (sum.times_known && sum.missed <= enabled / kSkewDivisor)) {
    return {Coverage::kExact, static_cast<double>(sum.raw), sum};
  }
  return {Coverage::kOtherCores, 0, sum};
}

}  // namespace counters::detail

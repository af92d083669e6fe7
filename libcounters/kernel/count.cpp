#include "libcounters/kernel/count.hpp"

#include <algorithm>

namespace counters::detail {
namespace {

/// `to` minus `from`, but at least 0: times from the mapped page and from read() can disagree by a
/// few nanoseconds.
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

void HybridCount::add(const Count& part) noexcept {
  sum_.raw += part.raw;
  sum_.running += part.running;
  sum_.times_known = sum_.times_known && part.times_known;
  if (part.error != 0) sum_.error = part.error;
  enabled_ = std::min(enabled_, part.running + part.missed);
  one_part_covers_ = one_part_covers_ || part.missed == 0;
}

Outcome HybridCount::evaluate() const noexcept {
  Count sum = sum_;
  if (sum.error != 0) return {Coverage::kReadFailed, 0, sum};
  sum.missed = one_part_covers_ ? 0 : advance(sum.running, enabled_);
  // The parts are read one after another, so their times never match exactly.
  constexpr std::uint64_t kSkewDivisor = 1000;
  if (one_part_covers_ || (sum.times_known && sum.missed <= enabled_ / kSkewDivisor)) {
    return {Coverage::kExact, static_cast<double>(sum.raw), sum};
  }
  return {Coverage::kOtherCores, 0, sum};
}

}  // namespace counters::detail

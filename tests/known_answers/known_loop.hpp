// Spans around work whose instruction count is known.
#pragma once

#include <cstdint>

#include "counters/counters.hpp"
#include "engine/doctor/known_loops.hpp"

namespace known_answers {

using counters::engine::instructions_of;
using counters::engine::known_loop;
using counters::engine::known_strides;
using counters::engine::kTurnsPerStride;

/// A span around the loop. Every call runs the same instructions outside the loop, so two spans
/// differ by their turns alone.
counters::Reading count_loop(counters::Group& group, std::uint64_t turns);

/// The most that the loop's call and the library's own code may add to a span of one group.
inline constexpr double kSpanCost = 200;

}  // namespace known_answers

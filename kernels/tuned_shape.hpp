// The shape of the tuned loop, on which its error bound rests.
#pragma once

#include <cstddef>

namespace counters::kernels {

/// Independent vector totals: enough to cover an add's latency at two loads a cycle.
inline constexpr std::size_t kAccumulators = 8;

/// The number of steps for which an f32 lane accumulates before it is added to a double.
inline constexpr std::size_t kF32BlockSteps = 32;

/// The most f32 roundings that an element goes through, within its block plus in the tree that adds
/// up the accumulators. That is 31 + 4 in an accumulator that starts at 0, and 33 + 2 in the last
/// accumulator, which takes vectors in pairs.
inline constexpr std::size_t kF32Roundings = kF32BlockSteps + 3;

}  // namespace counters::kernels

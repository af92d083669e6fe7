// The shape of the tuned loop, on which its error bound rests.
#pragma once

#include <cstddef>

namespace counters::kernels {

/// Independent vector totals: enough to cover an add's latency at two loads a cycle.
inline constexpr std::size_t kAccumulators = 8;

/// The adds that an f32 lane takes before it moves into a double.
inline constexpr std::size_t kF32BlockSteps = 32;

/// The most f32 roundings that an element meets in its block and in the tree over the accumulators:
/// 31 and 4 where the accumulator starts at 0, and 33 and 2 in the last, which takes vectors in
/// pairs.
inline constexpr std::size_t kF32Roundings = kF32BlockSteps + 3;

}  // namespace counters::kernels

// Work whose instruction count is known from its machine code.
#pragma once

#include <cstdint>

#include "counters/counters.hpp"

namespace known_answers {

/// Executes two instructions a turn, and returns. Requires `turns > 0`.
extern "C" void known_loop(std::uint64_t turns) noexcept;

/// As many instructions as known_loop(turns), but mostly no-ops, which an emulator runs far
/// faster. Requires a positive multiple of kTurnsPerStride.
extern "C" void known_strides(std::uint64_t turns) noexcept;
inline constexpr std::uint64_t kTurnsPerStride = 128;

constexpr double instructions_of(std::uint64_t turns) { return 2 * static_cast<double>(turns); }

/// A span around the loop. Every call runs the same instructions outside the loop, so two spans
/// differ by their turns alone.
counters::Reading count_loop(counters::Group& group, std::uint64_t turns);

/// The most that the loop's call and the library's own code may add to a span of one group.
inline constexpr double kSpanCost = 200;

}  // namespace known_answers

// Work whose instruction count is known from its machine code, on x86-64 and arm64.
#pragma once

#include <cstdint>

namespace counters::engine {

/// Executes two instructions a turn, one of them a branch, and returns. Requires `turns > 0`.
extern "C" void known_loop(std::uint64_t turns) noexcept;

/// As many instructions as known_loop(turns), but mostly no-ops, which an emulator runs far
/// faster. Requires a positive multiple of kTurnsPerStride.
extern "C" void known_strides(std::uint64_t turns) noexcept;
inline constexpr std::uint64_t kTurnsPerStride = 128;

constexpr double instructions_of(std::uint64_t turns) { return 2 * static_cast<double>(turns); }

}  // namespace counters::engine
